package transfer

import (
	"html"
	"regexp"
	"strings"
)

var (
	codeShortcode    = regexp.MustCompile(`(?s)\[(?:source)?code(?:\s[^\]]*)?\]\n?(.*?)\n?\[/(?:source)?code\]`)
	captionShortcode = regexp.MustCompile(`(?s)\[caption(?:\s[^\]]*)?\](.*?)\[/caption\]`)
)

// expandShortcodes turns WordPress's code and caption shortcodes into HTML. Without that, the
// sanitiser would take the angle brackets in code for tags. Other shortcodes stay as text.
func expandShortcodes(body string) string {
	if !strings.Contains(body, "[/") {
		return body
	}
	body = codeShortcode.ReplaceAllStringFunc(body, func(match string) string {
		// Some versions of WordPress store this code escaped, and some as typed.
		return "<pre><code>" + html.EscapeString(html.UnescapeString(codeShortcode.FindStringSubmatch(match)[1])) + "</code></pre>"
	})
	return captionShortcode.ReplaceAllString(body, "<figure>$1</figure>")
}
