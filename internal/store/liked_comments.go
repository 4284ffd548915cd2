package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

// LikedComment is a comment's place among the most liked. With no likes it has none.
type LikedComment struct {
	Ref
	Day       forum.Day
	LikeCount int64
}

const selectLiked = `SELECT post_id, id, day, like_count FROM liked_comments `

func scanLiked(rows *sql.Rows, c *LikedComment) error {
	return rows.Scan(&c.Post, &c.Subject, &c.Day, &c.LikeCount)
}

// CompareLiked adds the places that differ.
func (p *Patch) CompareLiked(ctx context.Context, wanted []LikedComment) error {
	ids := make([]forum.ID, len(wanted))
	for i, c := range wanted {
		ids[i] = c.Subject
	}
	rows, err := listIn(p.store.reader(ctx), scanLiked, ids, selectLiked+`WHERE site = ? AND id IN`, site)
	stored := map[forum.ID]int64{}
	for _, row := range rows {
		stored[row.Subject] = row.LikeCount
	}
	for _, c := range wanted {
		if stored[c.Subject] == c.LikeCount {
			continue
		}
		p.add(site, func(tx *OwnerTx) error {
			if c.LikeCount == 0 {
				return tx.db.exec(`DELETE FROM liked_comments WHERE site = ? AND id = ?`, site, c.Subject)
			}
			return tx.db.upsert(`liked_comments (site, post_id, id, day, like_count)`, [][]any{{site, c.Post, c.Subject, int64(c.Day), c.LikeCount}},
				tx.db.overwrite("like_count"))
		})
	}
	return err
}

// LikedOn returns the most liked comments of a day that follow a cursor.
func (s *Store) LikedOn(ctx context.Context, day forum.Day, after forum.Cursor, limit int) ([]LikedComment, error) {
	db := s.reader(ctx)
	past, values := db.after("like_count", "id", after)
	return list(db, scanLiked, selectLiked+db.using("liked_comments_order")+` WHERE site = ? AND day = ?`+past+` ORDER BY like_count DESC, id DESC`+limitTo(limit),
		append([]any{site, int64(day)}, values...)...)
}

// ExpireLiked deletes some of those that were written before a time, and returns how many.
func (s *Store) ExpireLiked(ctx context.Context, before forum.Time) (int, error) {
	ids, err := list(s.reader(ctx), scanID, `SELECT id FROM liked_comments WHERE site = ? AND day < ? LIMIT 500`, site, int64(before.Day()))
	if len(ids) == 0 {
		return 0, err
	}
	return len(ids), s.write(ctx, site, func(db *session) error {
		return execIn(db, ids, `DELETE FROM liked_comments WHERE site = ? AND id IN`, site)
	})
}
