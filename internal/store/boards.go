package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

const selectBoards = `SELECT slug, title, created_at FROM boards WHERE site = ?`

func scanBoard(rows *sql.Rows, b *forum.Board) error {
	return rows.Scan(&b.Slug, &b.Title, &b.CreatedAt)
}

// Boards returns the boards whose slugs sort after the given one.
func (s *Store) Boards(ctx context.Context, after string, limit int) ([]forum.Board, error) {
	return list(s.reader(ctx), scanBoard, selectBoards+` AND slug > ? ORDER BY slug`+limitTo(limit), site, after)
}

// Board returns a board, and whether it exists.
func (s *Store) Board(ctx context.Context, slug string) (forum.Board, bool, error) {
	return one(s.reader(ctx), scanBoard, selectBoards+` AND slug = ?`, site, slug)
}

// CountBoards returns how many boards there are.
func (s *Store) CountBoards(ctx context.Context) (int64, error) {
	count, _, err := one(s.reader(ctx), scanInt, `SELECT COUNT(*) FROM boards WHERE site = ?`, site)
	return count, err
}

// OpenBoard creates a board named after its slug, unless it exists.
func (s *Store) OpenBoard(ctx context.Context, slug string) error {
	return s.write(ctx, site, func(db *session) error {
		return db.exec(db.insertIgnore+` INTO boards (site, slug, title, created_at) VALUES (?, ?, ?, ?)`, site, slug, slug, forum.Now())
	})
}

// SaveBoard creates a board or changes its title.
func (s *Store) SaveBoard(ctx context.Context, slug, title string) error {
	return s.write(ctx, site, func(db *session) error {
		return db.exec(`INSERT INTO boards (site, slug, title, created_at) VALUES (?, ?, ?, ?) `+db.onConflict+` title = ?`,
			site, slug, title, forum.Now(), title)
	})
}
