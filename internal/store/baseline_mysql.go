package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

// TransactionEach adds comments to a post the plain way: an insert and a counter update in a
// transaction each, on the same tables, with a connection for each client. It writes no log and no
// events, and leaves the post's version and floors wrong, so the post must be a scratch one.
func (s *Store) TransactionEach(post forum.ID, clients int) (Baseline, error) {
	config, err := MySQLConfig(s.options.URL)
	if err != nil {
		return Baseline{}, err
	}
	pool, err := mysqlPool(config, clients, writerSettings...)
	if err != nil {
		return Baseline{}, err
	}
	return Baseline{Close: pool.Close, Write: func(ctx context.Context, text string) error { return s.insertAndCount(ctx, pool, post, text) }}, nil
}

func (s *Store) insertAndCount(ctx context.Context, pool *sql.DB, post forum.ID, text string) error {
	id, err := s.NewID()
	if err != nil {
		return err
	}
	now := forum.Now()
	c := heldComment{text: &forum.Text{Source: text, HTML: text}, Comment: forum.Comment{
		PostID: post, ID: id, AuthorID: site, Path: forum.Path("").Child(now, id), Status: forum.Published, CreatedAt: now,
	}}
	return s.transact(context.WithoutCancel(ctx), pool, s.dialect.beginWrite, func(db *session) error {
		if err := db.insert(commentsTable, [][]any{c.values()}); err != nil {
			return err
		}
		return db.exec(`UPDATE posts SET comment_count = comment_count + 1 WHERE id = ?`, post)
	})
}
