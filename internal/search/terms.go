package search

import (
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/storey/storey/internal/words"
)

// terms are what a user typed between spaces. A text must hold each, as a run of units.
type terms []term

type term struct {
	units []words.Unit
	signs string // those that follow it and tell C++ and C# from C
}

func termsOf(query string) (all terms) {
	for field := range strings.FieldsSeq(query) {
		if units := words.Units(field); len(units) > 0 {
			after := field[units[len(units)-1].End:]
			all = append(all, term{units, strings.TrimSuffix(after, strings.TrimLeft(after, "+#"))})
		}
	}
	return all
}

// maxTokens is more than it takes to narrow any search.
const maxTokens = 24

// tokens returns some that every text with the terms is indexed under.
func (ts terms) tokens() (tokens []string) {
	for _, term := range ts {
		units := term.units
		for i, unit := range units {
			if unit.Joined {
				tokens = append(tokens, token(units[i-1].Text, unit.Text))
			} else if i+1 == len(units) || !units[i+1].Joined {
				tokens = append(tokens, token(unit.Text))
			}
		}
	}
	slices.Sort(tokens)
	tokens = slices.Compact(tokens)
	return tokens[:min(len(tokens), maxTokens)]
}

// span is some bytes of a text.
type span struct{ start, end int }

// find returns where the terms are in a text, in order, and marks in found those that are there.
func (ts terms) find(text string, found []bool) (spans []span) {
	units := words.Units(text)
	for at := range units {
		for i, term := range ts {
			end := at + len(term.units)
			if end > len(units) || !slices.EqualFunc(units[at:end], term.units, func(a, b words.Unit) bool { return a.Text == b.Text }) ||
				!strings.HasPrefix(text[units[end-1].End:], term.signs) {
				continue
			}
			found[i] = true
			if last := len(spans) - 1; last >= 0 && spans[last].end >= units[at].Start {
				spans[last].end = max(spans[last].end, units[end-1].End+len(term.signs))
			} else {
				spans = append(spans, span{units[at].Start, units[end-1].End + len(term.signs)})
			}
		}
	}
	return spans
}

// In characters.
const excerptLength, excerptLead = 160, 30

// excerpt returns, as HTML, the part of a text around its first span.
func excerpt(text string, spans []span) string {
	start, end := 0, len(text)
	if len(spans) > 0 && utf8.RuneCountInString(text) > excerptLength {
		start = spans[0].start
		for range excerptLead {
			_, size := utf8.DecodeLastRuneInString(text[:start])
			start -= size
		}
	}
	count := 0
	for at := range text[start:] {
		if count++; count > excerptLength {
			end = start + at
			break
		}
	}
	ellipsis := map[bool]string{true: "…"}
	return ellipsis[start > 0] + highlight(text, span{start, end}, spans) + ellipsis[end < len(text)]
}

func highlight(text string, part span, spans []span) string {
	var marked strings.Builder
	for _, s := range spans {
		if s.end = min(s.end, part.end); s.start < s.end {
			marked.WriteString(html.EscapeString(text[part.start:s.start]) + "<mark>" + html.EscapeString(text[s.start:s.end]) + "</mark>")
			part.start = s.end
		}
	}
	return marked.String() + html.EscapeString(text[part.start:part.end])
}
