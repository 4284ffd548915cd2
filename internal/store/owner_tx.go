package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

// OwnerTx is any owner's rows but a post's own, locked inside a transaction. Its tallies move only
// when a row did, so that doing a thing twice counts it once.
type OwnerTx struct {
	store   *Store
	db      *session
	id      forum.ID
	request string

	row, stored *ownerRow // nil until it is needed
	anyCold     *bool     // whether the user has archived entries; nil until it is needed
	shifts      Tallies
	events      []forum.Event
	indexed     [][]any // new rows of MySQL's search index
}

type ownerRow struct {
	lastEvent int64
	readUntil forum.Time
}

func (s *Store) ownerJob(owner forum.ID, ops ...func(*OwnerTx) error) *job {
	j := &job{owner: owner, weight: len(ops), apart: true}
	j.plain = func(db *session) error {
		tx := &OwnerTx{store: s, db: db, id: owner, request: forum.RequestOf(j.ctx), shifts: Tallies{}}
		if !db.oneWriter {
			if err := tx.load(); err != nil {
				return err
			}
		}
		for _, op := range ops {
			if err := op(tx); err != nil {
				return err
			}
		}
		return tx.flush()
	}
	return j
}

func (s *Store) writeOwner(ctx context.Context, owner forum.ID, fn func(*OwnerTx) error) error {
	return s.submit(ctx, s.ownerJob(owner, fn))
}

// load takes the lock, which on SQLite the transaction has from its start.
func (tx *OwnerTx) load() error {
	if tx.row != nil {
		return nil
	}
	row, found, err := one(tx.db, func(rows *sql.Rows, r *ownerRow) error { return rows.Scan(&r.lastEvent, (*int64)(&r.readUntil)) },
		`SELECT last_event, read_until FROM owners WHERE id = ?`+tx.db.forUpdate, tx.id)
	if tx.row, tx.stored = &row, new(row); err != nil || found {
		return err
	}
	return tx.db.exec(`INSERT INTO owners (id, last_event, read_until) VALUES (?, 0, 0)`, tx.id)
}

// turn takes the owner's next number.
func (tx *OwnerTx) turn() (int64, error) {
	err := tx.load()
	tx.row.lastEvent++
	return tx.row.lastEvent, err
}

// emit drops an event that no consumer wants.
func (tx *OwnerTx) emit(event forum.Event) (err error) {
	if len(tx.store.subscribers([]forum.Event{event})) > 0 {
		event.Seq, err = tx.turn()
		event.Owner, event.At, event.Request = tx.id, forum.Now(), tx.request
		tx.events = append(tx.events, event)
	}
	return err
}

func (tx *OwnerTx) flush() error {
	if tx.row != nil && *tx.row != *tx.stored {
		if err := tx.db.exec(`UPDATE owners SET last_event = ?, read_until = ? WHERE id = ?`, tx.row.lastEvent, tx.row.readUntil, tx.id); err != nil {
			return err
		}
	}
	if err := tx.db.upsert(`search_entries (`+indexedColumns+`, tokens)`, tx.indexed, `place = place`); err != nil {
		return err
	}
	if err := tx.flushTallies(); err != nil {
		return err
	}
	return tx.store.flushEvents(tx.db, tx.events)
}
