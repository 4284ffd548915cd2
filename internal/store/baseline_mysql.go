package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/storey/storey/internal/forum"
)

// TransactionEach adds comments to a post the plain way: an insert and a counter update in a
// transaction each, on the same tables, with a connection for each client. It writes no log and no
// events, so Close takes its rows out again.
func (s *Store) TransactionEach(post forum.ID, clients int) (Baseline, error) {
	config, err := MySQLConfig(s.options.URL)
	if err != nil {
		return Baseline{}, err
	}
	pool, err := mysqlPool(config, clients, writerSettings...)
	if err != nil {
		return Baseline{}, err
	}
	undo := func() error { return errors.Join(pool.Close(), s.removeBaseline(post)) }
	return Baseline{Close: undo, Write: func(ctx context.Context, text string) error { return s.insertAndCount(ctx, pool, post, text) }}, nil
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
		if err := db.insert(hotComments.name+wholeComment, [][]any{c.values()}); err != nil {
			return err
		}
		return db.exec(`UPDATE posts SET comment_count = comment_count + 1 WHERE id = ?`, post)
	})
}

func (s *Store) removeBaseline(post forum.ID) (err error) {
	for removed := int64(1); removed > 0 && err == nil; {
		err = s.write(context.Background(), post, func(db *session) (err error) {
			if removed, err = db.affect(`DELETE FROM comments WHERE post_id = ? AND author_id = ?`+limitTo(maxRows), post, site); err != nil {
				return err
			}
			return db.exec(`UPDATE posts SET comment_count = comment_count - ? WHERE id = ?`, removed, post)
		})
	}
	return err
}
