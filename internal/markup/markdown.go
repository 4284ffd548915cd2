// Package markup turns what people write into HTML that is safe to show.
package markup

import (
	"bytes"
	"errors"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
	tree "golang.org/x/net/html"

	"github.com/storey/storey/internal/forum"
)

// The parser has no rule for raw HTML, so "List<String>" is shown as typed instead of being dropped.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(wideEmphasis{parser.NewEmphasisParser()}, 500),
		),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
	goldmark.WithExtensions(
		extension.Strikethrough,
		extension.Linkify,
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
	),
	goldmark.WithRendererOptions(html.WithHardWraps()),
)

// mixed is for imports from systems whose Markdown takes HTML. The sanitiser comes after it.
var mixed = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithHardWraps(), html.WithUnsafe()))

// Link references and tables can multiply a text; honest Markdown stays far below this bound.
const (
	maxGrowth   = 30
	growthSlack = 4096
)

var errOverflow = errors.New("the HTML is too long")

type boundedBuffer struct {
	buf   bytes.Buffer
	limit int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.buf.Len()+len(p) > b.limit {
		return 0, errOverflow
	}
	return b.buf.Write(p)
}

// Markdown checks a body against limit, then renders and sanitises it.
func Markdown(source string, limit int) (forum.Text, error) {
	if err := forum.CheckText("body", source, limit); err != nil {
		return forum.Text{}, err
	}
	out := boundedBuffer{limit: len(source)*maxGrowth + growthSlack}
	if err := markdown.Convert([]byte(source), &out); err != nil {
		return forum.Text{}, forum.Refuse(forum.Invalid, "text_too_complex", "body would be over %d times as long as HTML", maxGrowth)
	}
	safe := strings.TrimSpace(policy.Sanitize(out.buf.String()))
	if safe == "" {
		return forum.Text{}, forum.Refuse(forum.Invalid, "blank_text", "body shows nothing when read as Markdown")
	}
	if strings.Contains(safe, "://") { // Markdown links an address only after a space
		safe = rework(safe, func(root *tree.Node) { link(root, nil) })
	}
	return forum.Text{Source: source, HTML: safe}, nil
}

// ImportedMarkdown renders and sanitises a text of any length, as HTML does. It reports false for one that is too complex.
func ImportedMarkdown(source, page string, withHTML bool) (string, bool) {
	out, converter := boundedBuffer{limit: len(source)*maxGrowth + growthSlack}, markdown
	if withHTML {
		converter = mixed
	}
	err := converter.Convert([]byte(source), &out)
	return HTML(out.buf.String(), page), err == nil
}
