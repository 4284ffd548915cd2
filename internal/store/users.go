package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/storey/storey/internal/forum"
)

// Users returns those of the users that exist.
func (s *Store) Users(ctx context.Context, ids []forum.ID) (map[forum.ID]forum.User, error) {
	found, err := listIn(s.reader(ctx), func(rows *sql.Rows, u *forum.User) error {
		return rows.Scan((*int64)(&u.ID), &u.Name, &u.URL)
	}, slices.Compact(slices.Sorted(slices.Values(ids))), `SELECT id, name, url FROM users WHERE id IN`)
	users := make(map[forum.ID]forum.User, len(found))
	for _, u := range found {
		users[u.ID] = u
	}
	return users, err
}

// SaveUsers creates each user, or renames them. It writes nothing for those that are unchanged.
func (s *Store) SaveUsers(ctx context.Context, users ...forum.User) error {
	ids := make([]forum.ID, len(users))
	for i, u := range users {
		ids[i] = u.ID
	}
	stored, err := s.Users(ctx, ids)
	if err != nil {
		return err
	}
	var jobs []*job
	for _, u := range users {
		if old, exists := stored[u.ID]; exists && old.Name == u.Name {
			continue
		}
		jobs = append(jobs, &job{owner: u.ID, plain: func(db *session) error {
			return db.exec(`INSERT INTO users (id, name, url, created_at) VALUES (?, ?, ?, ?) `+db.onConflict+` name = ?`,
				u.ID, u.Name, u.URL, forum.Now(), u.Name)
		}})
	}
	return s.submitPaced(ctx, jobs)
}
