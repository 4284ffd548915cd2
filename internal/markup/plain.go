package markup

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/storey/storey/internal/forum"
)

// PlainText returns the text of some HTML on one line.
func PlainText(markup string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return forum.OneLine(text.String())
		case html.TextToken:
			text.Write(tokens.Text())
		default:
			if name, _ := tokens.TagName(); string(name) == "br" || slices.Contains(blockElements, string(name)) {
				text.WriteByte(' ')
			}
		}
	}
}

// Excerpt returns the start of a body as plain text.
func Excerpt(markup string) string { return forum.Shorten(PlainText(markup), forum.ExcerptLength) }
