package store

import (
	"context"
	"database/sql"
	"math/rand/v2"

	"github.com/storey/storey/internal/forum"
)

const actionColumns = `created_at, owner_id, seq, moderator_id, kind, post_id, comment_id, user_id, detail`

func logAction(db *session, a forum.Action) error {
	return db.exec(db.insertIgnore+` INTO moderation_log (site, `+actionColumns+`) VALUES (`+marks(10)+`)`,
		site, a.CreatedAt, a.Owner, a.Seq, a.Moderator, a.Kind, a.Post, a.Comment, a.User, a.Detail)
}

// writeLogged commits a change to the site's own tables together with its line in the moderation log.
func (s *Store) writeLogged(ctx context.Context, action forum.Action, change func(*session) error) error {
	action.CreatedAt, action.Owner, action.Seq = forum.Now(), site, rand.Int64()
	return s.write(ctx, site, func(db *session) error {
		if err := change(db); err != nil {
			return err
		}
		return logAction(db, action)
	})
}

// LogAction adds a line for something that changed another owner and left no event.
func (s *Store) LogAction(ctx context.Context, action forum.Action) error {
	return s.writeLogged(ctx, action, func(*session) error { return nil })
}

// LogActions adds those of the actions that the moderation log lacks.
func (s *Store) LogActions(ctx context.Context, actions []forum.Action) error {
	jobs := make([]*job, len(actions))
	for i, a := range actions {
		jobs[i] = &job{owner: site, plain: func(db *session) error { return logAction(db, a) }}
	}
	return s.submitPaced(ctx, jobs)
}

// PlaceOfAction is the cursor that follows an action.
func PlaceOfAction(a forum.Action) forum.Cursor {
	return placeOfEvent(a.CreatedAt, a.Owner, a.Seq)
}

// Actions returns the moderation log after a cursor, newest first: one moderator's part, or with none, all.
func (s *Store) Actions(ctx context.Context, moderator forum.ID, after forum.Cursor, limit int) ([]forum.Action, error) {
	query, args := `SELECT `+actionColumns+` FROM moderation_log WHERE site = ?`, []any{site}
	if moderator != 0 {
		query, args = query+` AND moderator_id = ?`, append(args, moderator)
	}
	past, values := pastEvent(after)
	return list(s.reader(ctx), func(rows *sql.Rows, a *forum.Action) error {
		return rows.Scan(&a.CreatedAt, &a.Owner, &a.Seq, &a.Moderator, &a.Kind, &a.Post, &a.Comment, &a.User, &a.Detail)
	}, query+past+limitTo(limit), append(args, values...)...)
}
