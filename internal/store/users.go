package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/storey/storey/internal/forum"
)

const selectUsers = `SELECT id, name, url, guest FROM users`

func scanUser(rows *sql.Rows, u *forum.User) error {
	return rows.Scan((*int64)(&u.ID), &u.Name, &u.URL, &u.Guest)
}

// FindUsers returns the users that came before one, newest first: all, or those with the given name.
func (s *Store) FindUsers(ctx context.Context, name string, before forum.ID, limit int) ([]forum.User, error) {
	query, args := selectAnyUsers, []any{before}
	if name != "" {
		query, args = query+` AND name_key = ?`, append(args, forum.NameKey(name))
	}
	return list(s.reader(ctx), scanUser, query+` ORDER BY id DESC`+limitTo(limit), args...)
}

func saveUser(db *session, u forum.User) error {
	key := forum.NameKey(u.Name)
	return db.exec(`INSERT INTO users (id, name, url, guest, name_key, created_at) VALUES (?, ?, ?, ?, ?, ?) `+db.onConflict+` name = ?, name_key = ?`,
		u.ID, u.Name, u.URL, u.Guest, key, forum.Now(), u.Name, key)
}

// Users returns those of the users that exist.
func (s *Store) Users(ctx context.Context, ids []forum.ID) (map[forum.ID]forum.User, error) {
	found, err := listIn(s.reader(ctx), scanUser, slices.Compact(slices.Sorted(slices.Values(ids))), selectUsers+` WHERE id IN`)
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
		jobs = append(jobs, &job{owner: u.ID, plain: func(db *session) error { return saveUser(db, u) }})
	}
	return s.submitPaced(ctx, jobs)
}
