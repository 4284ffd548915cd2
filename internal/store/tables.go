package store

import (
	"cmp"
	"database/sql"
	"reflect"
	"slices"
	"strings"

	"github.com/storey/storey/internal/forum"
)

// ColumnKind says what a column's values mean. In a Row they are int64 but for Text (string) and Bytes ([]byte or nil).
type ColumnKind string

// The kinds.
const (
	Text   ColumnKind = ""
	Number ColumnKind = "int"
	Flag   ColumnKind = "bool"
	AnID   ColumnKind = "id"
	ATime  ColumnKind = "time"
	Bytes  ColumnKind = "bytes"
)

// Column is one of a Table's.
type Column struct {
	Name string
	Kind ColumnKind
}

// Row holds a value for each of its table's columns.
type Row []any

// Table describes rows that are copied whole, to a cold table or to another database.
type Table struct {
	// Type is what an export calls one of its rows.
	Type    string
	Columns []Column

	name     string
	key      int      // how many of the columns give a row its place in the order
	ofSite   bool     // a column site comes before them; otherwise the first is the owner
	zeros    []string // columns that a copy starts afresh
	only     string   // a condition on the rows
	onlyArgs []any
	names    []string
}

// table takes columns as name:kind, with a | after those of the key.
func table(rowType, name, columns string) *Table {
	t := &Table{Type: rowType, name: name}
	for word := range strings.FieldsSeq(columns) {
		switch name, kind, _ := strings.Cut(word, ":"); {
		case word == "|":
			t.key = len(t.Columns)
		case word == "site":
			t.ofSite = true
		case kind == "zero":
			t.zeros = append(t.zeros, name)
		default:
			t.Columns, t.names = append(t.Columns, Column{name, ColumnKind(kind)}), append(t.names, name)
		}
	}
	return t
}

// Name is the table's in the database.
func (t *Table) Name() string { return t.name }

func (t *Table) where(condition string) *Table {
	t.only = condition
	return t
}

// Value returns the named column of a row.
func Value[T any](t *Table, row Row, column string) T { return row[slices.Index(t.names, column)].(T) }

func (t *Table) owner(row Row) forum.ID {
	if t.ofSite {
		return site
	}
	return forum.ID(row[0].(int64))
}

func (t *Table) scan(rows *sql.Rows, row *Row) error {
	*row = make(Row, len(t.Columns))
	into := make([]any, len(t.Columns))
	for i, c := range t.Columns {
		switch c.Kind {
		case Text:
			into[i] = new(string)
		case Bytes:
			into[i] = new([]byte)
		default:
			into[i] = new(int64)
		}
	}
	err := rows.Scan(into...)
	for i, value := range into {
		if raw, isBytes := value.(*[]byte); !isBytes || *raw != nil {
			(*row)[i] = reflect.ValueOf(value).Elem().Interface()
		}
	}
	return err
}

func (t *Table) selectAll() string {
	return `SELECT ` + strings.Join(t.names, ", ") + ` FROM ` + t.name
}

// rowsAtOnce keeps a transaction on whole rows short, and a result small.
const rowsAtOnce = 250

// after returns the rows that follow one in the order of the key: those of an owner or, with none, all.
func (t *Table) after(db *session, owner forum.ID, last Row) ([]Row, error) {
	query, key := t.selectAll(), t.names[:t.key]
	conditions, args := []string{cmp.Or(t.only, "1 = 1")}, slices.Clone(t.onlyArgs)
	if t.ofSite {
		conditions, args = append(conditions, "site = ?"), append(args, site)
	} else if owner != 0 {
		conditions, args, key, last = append(conditions, key[0]+" = ?"), append(args, owner), key[1:], last[min(1, len(last)):]
	}
	if t == hotComments || t == coldComments {
		query += " " + db.using(t.name+string(inOrder))
	}
	if len(last) > 0 {
		beyond, values := db.beyond(key, ">", last)
		conditions, args = append(conditions, beyond), append(args, values...)
	}
	if query += ` WHERE ` + strings.Join(conditions, " AND "); len(key) > 0 {
		query += ` ORDER BY ` + strings.Join(key, ", ")
	}
	return list(db, t.scan, query+limitTo(rowsAtOnce), args...)
}

// inBatches gives next the last row that it returned, until it returns less than a full batch.
func inBatches(next func(last Row) ([]Row, error)) error {
	for last := Row(nil); ; {
		rows, err := next(last)
		if err != nil || len(rows) < rowsAtOnce {
			return err
		}
		last = rows[rowsAtOnce-1]
	}
}

func (t *Table) each(db *session, owner forum.ID, fn func(*Table, Row) error) error {
	return inBatches(func(last Row) ([]Row, error) {
		rows, err := t.after(db, owner, last)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = fn(t, rows[i])
		}
		return rows, err
	})
}

// add inserts those of the rows that are missing. Unlike INSERT IGNORE, it lets no server cut a value short.
func (t *Table) add(db *session, rows []Row) error {
	names, fixed := slices.Concat(t.names, t.zeros), slices.Repeat([]any{0}, len(t.zeros))
	if t.ofSite {
		names, fixed = append(names, "site"), append(fixed, site)
	}
	whole := make([][]any, len(rows))
	for i, row := range rows {
		whole[i] = slices.Concat([]any(row), fixed)
	}
	last := t.names[len(t.names)-1]
	return db.upsert(t.name+` (`+strings.Join(names, ", ")+`)`, whole, last+` = `+last)
}
