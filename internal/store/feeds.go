package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

const feedColumns = `feed_id, post_id, shelf, posted_at, active_at, version`

// Feed returns the places that follow a cursor on one shelf of a feed. The index trails the posts,
// so the caller checks each post before showing it.
func (s *Store) Feed(ctx context.Context, feed forum.ID, shelf forum.Status, sort forum.PostSort, after forum.Cursor, limit int) ([]forum.Cursor, error) {
	db, column := s.reader(ctx), "posted_at"
	if sort == forum.ActivePosts {
		column = "active_at"
	}
	query := `SELECT ` + column + `, post_id FROM feed_entries ` + db.using("feed_entries_"+column) + ` WHERE feed_id = ? AND shelf = ?`
	args := []any{feed, shelf}
	if !after.IsZero() {
		past, values := db.past(column, "post_id", "<", after.Rank, after.ID)
		query, args = query+` AND `+past, append(args, values...)
	}
	return list(db, func(rows *sql.Rows, c *forum.Cursor) error { return rows.Scan(&c.Rank, (*int64)(&c.ID)) },
		query+` ORDER BY `+column+` DESC, post_id DESC`+limitTo(limit), args...)
}

// SyncFeeds makes the feeds and the list of boards agree with the posts as they are now. Doing it twice, or late, is harmless.
func (s *Store) SyncFeeds(ctx context.Context, ids ...forum.ID) error {
	posts, err := s.Posts(ctx, ids)
	if err != nil {
		return err
	}
	var jobs []*job
	for _, post := range posts {
		if post.Shelf() == forum.Published {
			if err := s.OpenBoard(ctx, post.Board); err != nil {
				return err
			}
		}
		for _, e := range post.FeedEntries() {
			jobs = append(jobs, &job{owner: e.Feed, plain: func(db *session) error {
				// MySQL applies assignments in order, so version comes last.
				return db.exec(`INSERT INTO feed_entries (`+feedColumns+`) VALUES (?, ?, ?, ?, ?, ?) `+db.onConflict+`
					shelf = CASE WHEN version <= ? THEN ? ELSE shelf END,
					posted_at = CASE WHEN version <= ? THEN ? ELSE posted_at END,
					active_at = CASE WHEN version <= ? THEN ? ELSE active_at END,
					version = CASE WHEN version <= ? THEN ? ELSE version END`,
					e.Feed, e.Post, e.Shelf, e.PostedAt, e.ActiveAt, e.Version,
					e.Version, e.Shelf, e.Version, e.PostedAt, e.Version, e.ActiveAt, e.Version, e.Version)
			}})
		}
	}
	defer s.changed(Change{})
	return s.submitPaced(ctx, jobs)
}

// FeedEntries returns what the given feeds hold for a post.
func (s *Store) FeedEntries(ctx context.Context, post forum.ID, feeds []forum.ID) ([]forum.FeedEntry, error) {
	return listIn(s.reader(ctx), func(rows *sql.Rows, e *forum.FeedEntry) error {
		return rows.Scan(&e.Feed, &e.Post, &e.Shelf, &e.PostedAt, &e.ActiveAt, &e.Version)
	}, feeds, `SELECT `+feedColumns+` FROM feed_entries WHERE post_id = ? AND feed_id IN`, post)
}
