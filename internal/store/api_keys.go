package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/storey/storey/internal/forum"
)

const (
	keyColumns = `id, secret, name, user_id, scopes, created_at`
	selectKeys = `SELECT ` + keyColumns + ` FROM api_keys WHERE site = ?`
)

func scanKey(rows *sql.Rows, k *forum.APIKey) error {
	var scopes []byte
	if err := rows.Scan(&k.ID, (*digestColumn)(&k.Secret), &k.Name, &k.User, &scopes, &k.CreatedAt); err != nil {
		return err
	}
	return json.Unmarshal(scopes, &k.Scopes)
}

// APIKey returns a key, and whether it exists.
func (s *Store) APIKey(ctx context.Context, id forum.ID) (forum.APIKey, bool, error) {
	return one(s.reader(ctx), scanKey, selectKeys+` AND id = ?`, site, id)
}

// APIKeys returns them all, newest first.
func (s *Store) APIKeys(ctx context.Context) ([]forum.APIKey, error) {
	return list(s.reader(ctx), scanKey, selectKeys+` ORDER BY id DESC`, site)
}

// AddAPIKey stores a key.
func (s *Store) AddAPIKey(ctx context.Context, k forum.APIKey, action forum.Action) error {
	scopes, err := json.Marshal(k.Scopes)
	if err != nil {
		return err
	}
	return s.writeLogged(ctx, action, func(db *session) error {
		return db.exec(db.insertIgnore+` INTO api_keys (site, `+keyColumns+`) VALUES (`+marks(7)+`)`, site, k.ID, k.Secret, k.Name, k.User, string(scopes), k.CreatedAt)
	})
}

// DeleteAPIKey deletes a key.
func (s *Store) DeleteAPIKey(ctx context.Context, id forum.ID, action forum.Action) error {
	return s.writeLogged(ctx, action, func(db *session) error { return db.exec(`DELETE FROM api_keys WHERE site = ? AND id = ?`, site, id) })
}

// DeleteAPIKeysOf deletes those that act as a user.
func (s *Store) DeleteAPIKeysOf(ctx context.Context, user forum.ID) error {
	return s.write(ctx, site, func(db *session) error {
		return db.exec(`DELETE FROM api_keys WHERE site = ? AND user_id = ?`, site, user)
	})
}
