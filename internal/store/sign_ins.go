package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

const (
	signInColumns = `user_id, id, secret, origin, agent, created_at, expires_at`
	selectSignIns = `SELECT ` + signInColumns + ` FROM sign_ins WHERE user_id = ? AND expires_at > ?`
	// MaxSignIns is how many a user keeps. A new one ends the oldest.
	MaxSignIns = 100
)

func scanSignIn(rows *sql.Rows, in *forum.SignIn) error {
	return rows.Scan(&in.User, &in.ID, (*digestColumn)(&in.Secret), &in.Origin, &in.Agent, &in.CreatedAt, &in.ExpiresAt)
}

// AddSignIn reports whether it stored the sign-in, which it does not if the account's password is no longer the given one.
func (s *Store) AddSignIn(ctx context.Context, in forum.SignIn, password string) (added bool, err error) {
	err = s.write(ctx, in.User, func(db *session) error {
		current, found, err := one(db, scanString, `SELECT password FROM accounts WHERE user_id = ?`+db.forUpdate, in.User)
		if added = found && current == password; !added {
			return err
		}
		err = db.exec(db.insertIgnore+` INTO sign_ins (`+signInColumns+`) VALUES (`+marks(7)+`)`, in.User, in.ID, in.Secret, in.Origin, in.Agent, in.CreatedAt, in.ExpiresAt)
		if err != nil {
			return err
		}
		ids, err := list(db, scanID, `SELECT id FROM sign_ins WHERE user_id = ? ORDER BY id DESC`, in.User)
		if err != nil || len(ids) <= MaxSignIns {
			return err
		}
		return db.exec(`DELETE FROM sign_ins WHERE user_id = ? AND id <= ?`, in.User, ids[MaxSignIns])
	})
	return added, err
}

// SignIn returns one that has not run out, and whether there is one.
func (s *Store) SignIn(ctx context.Context, user, id forum.ID) (forum.SignIn, bool, error) {
	return one(s.reader(ctx), scanSignIn, selectSignIns+` AND id = ?`, user, forum.Now(), id)
}

// SignIns returns a user's, newest first.
func (s *Store) SignIns(ctx context.Context, user forum.ID) ([]forum.SignIn, error) {
	return list(s.reader(ctx), scanSignIn, selectSignIns+` ORDER BY id DESC`, user, forum.Now())
}

// EndSignIn deletes one, if it is there.
func (s *Store) EndSignIn(ctx context.Context, user, id forum.ID) error {
	return s.write(ctx, user, func(db *session) error {
		return db.exec(`DELETE FROM sign_ins WHERE user_id = ? AND id = ?`, user, id)
	})
}

// ExpireSignIns deletes some of those that ran out before a time, and returns how many.
func (s *Store) ExpireSignIns(ctx context.Context, before forum.Time) (int, error) {
	return s.expireOfUsers(ctx, selectOldSignIns, `DELETE FROM sign_ins WHERE user_id = ? AND expires_at < ?`, before)
}
