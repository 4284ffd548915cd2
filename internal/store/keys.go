package store

import (
	"math/bits"
	"slices"
	"strings"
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
