package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// The members of an export that hold rows.
const (
	siteMember     = "site.jsonl"
	activityMember = "activity.jsonl"
	postsMember    = "posts.jsonl"
)

// maxLine holds the longest post or word list with every character escaped.
const maxLine = 256 << 20

// Times outside the years of RFC 3339 stay numbers.
var firstTime, lastTime = forum.TimeOf(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), forum.TimeOf(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)) - 1

// lineOf returns a row as JSON has it. A value that is zero or empty is left out.
func lineOf(t *store.Table, row store.Row) map[string]any {
	line := map[string]any{"type": t.Type}
	for i, c := range t.Columns {
		value := row[i]
		switch n, _ := value.(int64); {
		case value == nil || value == "" || value == int64(0):
			continue
		case c.Kind == store.Flag:
			value = true
		case c.Kind == store.AnID:
			value = forum.ID(n)
		case c.Kind == store.ATime && forum.Time(n) >= firstTime && forum.Time(n) <= lastTime:
			value = forum.Time(n)
		}
		line[c.Name] = value
	}
	return line
}

// tables has the table that each type of row goes to: of two, the hot one.
var tables = func() map[string]*store.Table {
	all := map[string]*store.Table{}
	for _, t := range slices.Concat(store.ActivityTables, store.SiteTables, store.PostTables, []*store.Table{store.PostTable, store.CommentTable}) {
		all[t.Type] = cmp.Or(all[t.Type], t)
	}
	return all
}()

func rowOf(text []byte) (*store.Table, store.Row, error) {
	var line map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&line); err != nil {
		return nil, nil, err
	}
	kind, _ := line["type"].(string)
	t := tables[kind]
	if delete(line, "type"); t == nil {
		return nil, nil, fmt.Errorf("no row has the type %.40q", kind)
	}
	row := make(store.Row, len(t.Columns))
	for i, c := range t.Columns {
		var err error
		if row[i], err = valueOf(c.Kind, line[c.Name]); err != nil {
			return nil, nil, fmt.Errorf("%s: %.200w", c.Name, err)
		}
		delete(line, c.Name)
	}
	for name := range line {
		return nil, nil, fmt.Errorf("no %s has the field %.40q", kind, name)
	}
	return t, row, nil
}

func valueOf(kind store.ColumnKind, value any) (any, error) {
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	switch {
	case kind == store.Text && (isText || value == nil):
		return text, nil
	case kind == store.Bytes && value == nil:
		return nil, nil
	case kind == store.Bytes && isText:
		return base64.StdEncoding.DecodeString(text)
	case value == nil, kind == store.Flag && value == false:
		return int64(0), nil
	case kind == store.Flag && value == true:
		return int64(1), nil
	case kind == store.AnID && isText:
		var id forum.ID
		err := id.UnmarshalText([]byte(text))
		return int64(id), err
	case kind == store.ATime && isText:
		var at forum.Time
		err := at.UnmarshalText([]byte(text))
		return int64(at), err
	case (kind == store.Number || kind == store.ATime) && isNumber:
		return number.Int64()
	default:
		return nil, errors.New("the value is of the wrong kind")
	}
}

// eachRow calls fn with every row of a member, and the length of its line.
func (f *File) eachRow(ctx context.Context, name string, fn func(t *store.Table, row store.Row, size int) error) error {
	member, err := f.Open(name)
	if err != nil {
		return err
	}
	defer member.Close()
	lines := bufio.NewScanner(member)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	for number := 1; lines.Scan() && ctx.Err() == nil; number++ {
		t, row, err := rowOf(lines.Bytes())
		if err != nil {
			return fmt.Errorf("%s line %d: %w", name, number, err)
		}
		if err := fn(t, row, len(lines.Bytes())); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return ctx.Err()
}
