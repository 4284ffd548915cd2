package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

// SaveSender records where a user has just written from.
func (s *Store) SaveSender(ctx context.Context, user forum.ID, from forum.Sender) error {
	return s.write(ctx, user, func(db *session) error {
		return db.upsert(`senders (user_id, address, agent, seen_at)`, [][]any{{user, from.Address, from.Agent, from.SeenAt}}, db.overwrite("address", "agent", "seen_at"))
	})
}

// Sender returns where a user last wrote from, and whether that is known.
func (s *Store) Sender(ctx context.Context, user forum.ID) (forum.Sender, bool, error) {
	return one(s.reader(ctx), func(rows *sql.Rows, from *forum.Sender) error {
		return rows.Scan(&from.Address, &from.Agent, &from.SeenAt)
	},
		`SELECT address, agent, seen_at FROM senders WHERE user_id = ?`, user)
}

// ExpireSenders deletes some of the addresses last seen before a time, and returns how many.
func (s *Store) ExpireSenders(ctx context.Context, before forum.Time) (int, error) {
	return s.expireOfUsers(ctx, selectOldSenders, `DELETE FROM senders WHERE user_id = ? AND seen_at < ?`, before)
}

func (s *Store) expireOfUsers(ctx context.Context, find, remove string, before forum.Time) (int, error) {
	users, err := list(s.reader(ctx), scanID, find+limitTo(500), before)
	if err != nil {
		return 0, err
	}
	jobs := make([]*job, len(users))
	for i, user := range users {
		jobs[i] = &job{owner: user, plain: func(db *session) error { return db.exec(remove, user, before) }}
	}
	return len(users), s.submitPaced(ctx, jobs)
}
