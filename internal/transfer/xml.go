package transfer

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxElementBytes bounds one element's text, and with it the memory that a file can take.
const maxElementBytes = 32 << 20

var errHugeElement = fmt.Errorf("an element holds over %d MiB of text", maxElementBytes>>20)

// document streams an XML file element by element.
type document struct {
	name    string
	decoder *xml.Decoder
	budget  *budgetReader
	buffer  []byte
}

func newDocument(name string, content io.Reader) *document {
	budget := &budgetReader{source: transform.NewReader(content, transform.Chain(unicode.BOMOverride(transform.Nop), controlFilter{}))}
	decoder := xml.NewDecoder(budget)
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // decoded by its BOM already
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return &document{name: name, decoder: decoder, budget: budget}
}

func (d *document) line() int {
	line, _ := d.decoder.InputPos()
	return line
}

// where locates the element that is being read.
func (d *document) where() string { return d.name + " line " + strconv.Itoa(d.line()) }

// each calls visit for every root element. Its errors name their line.
func (d *document) each(visit func(xml.StartElement) error) error {
	err := d.children(visit)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return fmt.Errorf("line %d: the XML is broken: %.200s", syntax.Line, syntax.Msg)
	}
	if err != io.EOF { //nolint:errorlint // only a bare EOF is the end of a whole document
		return fmt.Errorf("line %d: %w", d.line(), err)
	}
	return nil
}

// children calls visit for each child of the open element. visit must read the child to its end.
func (d *document) children(visit func(xml.StartElement) error) error {
	for {
		d.budget.left = maxElementBytes
		token, err := d.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = visit(token)
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// text reads the open element to its end and returns all the text in it.
func (d *document) text() (string, error) {
	d.buffer = d.buffer[:0]
	for depth := 1; depth > 0; {
		token, err := d.decoder.Token()
		switch token := token.(type) {
		case nil:
			return "", err
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		case xml.CharData:
			d.buffer = append(d.buffer, token...)
		}
	}
	return string(d.buffer), nil
}

type budgetReader struct {
	source io.Reader
	left   int
}

func (r *budgetReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, errHugeElement
	}
	n, err := r.source.Read(p)
	r.left -= n
	return n, err
}

// controlFilter replaces with spaces the characters that XML forbids and exporters write anyway,
// whether as they are or as references. It works on bytes, which leaves a wrong encoding to be noticed.
type controlFilter struct{ transform.NopResetter }

var forbidden = regexp.MustCompile(`^(?:&#0{0,3}(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]);|&#[xX](?i:0{0,3}(?:[0-8bcef]|1[\da-f])|fff[ef]);|[\x{fffe}\x{ffff}])`)

func (controlFilter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const longest = len("&#00065535;")
	for ; read < len(src); read, written = read+1, written+1 {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		b, rest := src[read], src[read:]
		switch {
		case b < ' ' && b != '\t' && b != '\n' && b != '\r':
			b = ' '
		case b != '&' && b != 0xef:
		case len(rest) < longest && !atEOF:
			return written, read, transform.ErrShortSrc
		case len(rest) > 1 && (rest[1] == '#' || rest[1] == 0xbf):
			if match := forbidden.Find(rest[:min(len(rest), longest)]); match != nil {
				b, read = ' ', read+len(match)-1
			}
		}
		dst[written] = b
	}
	return written, read, nil
}
