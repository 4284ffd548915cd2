package store

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/storey/storey/internal/forum"
)

// lookUp returns the rows of a query, which has no WHERE yet, whose columns equal any of the keys. The first column is the owner.
func lookUp[T any](s *session, scan scanner[T], query, columns string, keys [][]any) (all []T, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	tuple := "(" + marks(len(keys[0])) + ")"
	for chunk := range slices.Chunk(keys, 128) {
		// Padded as in inChunks.
		padded := 1 << bits.Len(uint(len(chunk)-1))
		args := make([]any, 0, padded*len(keys[0]))
		for i := range padded {
			args = append(args, chunk[min(i, len(chunk)-1)]...)
		}
		where := equals(columns)
		if padded > 1 {
			where = "(" + columns + ") IN " + s.tuples(tuple+strings.Repeat(", "+tuple, padded-1))
		}
		some, err := list(s, scan, query+" WHERE "+where, args...)
		if all = append(all, some...); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// equals turns "a, b" into "a = ? AND b = ?".
func equals(columns string) string { return strings.ReplaceAll(columns, ",", " = ? AND") + " = ?" }

func keysOf[T any](rows []T, key func(*T) []any) [][]any {
	keys := make([][]any, len(rows))
	for i := range rows {
		keys[i] = key(&rows[i])
	}
	return keys
}

func anyOf[T any](values []T) []any {
	all := make([]any, len(values))
	for i, value := range values {
		all[i] = value
	}
	return all
}

func setOf[K comparable](keys []K) map[K]bool {
	set := make(map[K]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// past compares (first, second) with a cursor's values.
func (d *dialect) past(first, second, operator string, a, b any) (string, []any) {
	return d.beyond([]string{first, second}, operator, []any{a, b})
}

// after is the condition for the rows that follow a cursor, in descending order of two columns.
func (d *dialect) after(first, second string, c forum.Cursor) (string, []any) {
	if c.IsZero() {
		return "", nil
	}
	past, values := d.past(first, second, "<", c.Rank, c.ID)
	return ` AND ` + past, values
}

// pastEvent is the same, with the order, for a log whose rows copy events. The cursor's Path holds the event's number.
func pastEvent(c forum.Cursor) (string, []any) {
	const order = ` ORDER BY created_at DESC, owner_id DESC, seq DESC`
	if c.IsZero() {
		return order, nil
	}
	seq, _ := binary.Varint([]byte(c.Path))
	return ` AND created_at <= ? AND (created_at < ? OR owner_id < ? OR (owner_id = ? AND seq < ?))` + order, []any{c.Rank, c.Rank, c.ID, c.ID, seq}
}

// overwrite is the assignments that give a row's columns the values of the one that it conflicts with.
func (d *dialect) overwrite(columns ...string) string {
	assignments := make([]string, len(columns))
	for i, column := range columns {
		assignments[i] = column + " = " + d.inserted(column)
	}
	return strings.Join(assignments, ", ")
}

// overwriteIfNewer is the same unless that one's version is lower. MySQL applies assignments in order, so version comes last.
func (d *dialect) overwriteIfNewer(columns ...string) string {
	var assignments []string
	for _, column := range append(columns, "version") {
		assignments = append(assignments, column+" = CASE WHEN version <= "+d.inserted("version")+" THEN "+d.inserted(column)+" ELSE "+column+" END")
	}
	return strings.Join(assignments, ", ")
}
