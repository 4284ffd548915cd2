package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

const wordListColumns = `name, action, substrings, entry_count, updated_at`

func scanWordList(rows *sql.Rows, l *forum.WordList) error {
	return rows.Scan(&l.Name, &l.Action, &l.Substrings, &l.EntryCount, &l.UpdatedAt, &l.Text)
}

// WordLists returns the lists without their text, in order of name.
func (s *Store) WordLists(ctx context.Context) ([]forum.WordList, error) {
	return list(s.reader(ctx), scanWordList, `SELECT `+wordListColumns+`, '' FROM word_lists WHERE site = ? ORDER BY name`, site)
}

// WordList returns a list with its text, and whether it exists.
func (s *Store) WordList(ctx context.Context, name string) (forum.WordList, bool, error) {
	return one(s.reader(ctx), scanWordList, `SELECT `+wordListColumns+`, entries FROM word_lists WHERE site = ? AND name = ?`, site, name)
}

const deleteWordList = `DELETE FROM word_lists WHERE site = ? AND name = ?`

// SaveWordList creates or replaces a list.
func (s *Store) SaveWordList(ctx context.Context, l forum.WordList, action forum.Action) error {
	return s.changeSetting(ctx, WordSettings, action, func(db *session) error {
		if err := db.exec(deleteWordList, site, l.Name); err != nil {
			return err
		}
		return db.insert(`word_lists (site, `+wordListColumns+`, entries)`, [][]any{{site, l.Name, l.Action, l.Substrings, l.EntryCount, l.UpdatedAt, l.Text}})
	})
}

// DeleteWordList deletes a list.
func (s *Store) DeleteWordList(ctx context.Context, name string, action forum.Action) error {
	return s.changeSetting(ctx, WordSettings, action, func(db *session) error { return db.exec(deleteWordList, site, name) })
}
