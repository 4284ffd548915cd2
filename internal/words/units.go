package words

import (
	"unicode/utf8"

	"github.com/storey/storey/internal/markup"
)

// Unit is what a search compares: a word or, in a script such as Chinese, one character. Case, width,
// accents and traditional forms are taken off.
type Unit struct {
	Text       string
	Start, End int // in bytes of the source
	// Unspaced is true of such a character, and Joined if it directly follows another.
	Unspaced, Joined bool
}

// Units cuts plain text.
func Units(text string) (units []Unit) {
	letters := theAlphabet().loosely(make([]letter, 0, len(text)), text, markup.Whole(text))
	var spelling []byte
	for i, first := 0, 0; i < len(letters); i++ {
		if spelling = utf8.AppendRune(spelling, letters[i].value); edgeBefore(letters, i+1) && startsCharacter(letters, i+1) {
			unit := Unit{Text: string(spelling), Start: int(letters[first].start), End: int(letters[i].end), Unspaced: letters[first].class == unspaced}
			unit.Joined = unit.Unspaced && letters[first].gap == invisible && len(units) > 0 && units[len(units)-1].Unspaced
			units, spelling, first = append(units, unit), spelling[:0], i+1
		}
	}
	return units
}
