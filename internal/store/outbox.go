package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/storey/storey/internal/forum"
)

// Delivery is one consumer's progress through one owner's events.
// Its row exists only while the consumer is behind, so looking for work reads nothing else.
type Delivery struct {
	Owner     forum.ID
	Consumer  string
	Done      int64 // the last event handled
	Last      int64 // the last event emitted
	Failures  int
	Parked    bool
	LastError string
	dueAt     forum.Time
	holder    int64
}

const (
	deliveryColumns  = `owner_id, consumer, done_seq, last_seq, failures, parked, last_error, due_at, holder`
	selectDeliveries = `SELECT ` + deliveryColumns + ` FROM deliveries`
)

func scanDelivery(rows *sql.Rows, d *Delivery) error {
	return rows.Scan(&d.Owner, &d.Consumer, &d.Done, &d.Last, &d.Failures, &d.Parked, &d.LastError, &d.dueAt, &d.holder)
}

func (tx *PostTx) flushEvents() error {
	if len(tx.events) == 0 || len(tx.store.options.Consumers) == 0 {
		return nil
	}
	// Deliveries come first, in the order that a worker locks them, or the two would deadlock.
	consumers := tx.store.options.Consumers
	var args []any
	for _, consumer := range consumers {
		args = append(args, tx.id, consumer, tx.events[0].Seq-1, tx.post.lastEvent, tx.now)
	}
	values := strings.Repeat(`, (?, ?, ?, ?, 0, 0, '', ?, 0)`, len(consumers))[1:]
	err := tx.db.exec(`INSERT INTO deliveries (`+deliveryColumns+`) VALUES`+values+` `+tx.db.onConflict+` last_seq = ?`, append(args, tx.post.lastEvent)...)
	if err != nil {
		return err
	}
	var rows [][]any
	for events := range slices.Chunk(tx.events, eventsPerRow) {
		packed, err := json.Marshal(events)
		if err != nil {
			return err
		}
		rows = append(rows, []any{tx.id, events[len(events)-1].Seq, string(packed)})
	}
	return tx.db.insert(`outbox (owner_id, seq, events)`, rows)
}

// Emitted receives a value after this process has committed events.
func (s *Store) Emitted() <-chan struct{} { return s.emitted }

// ClaimDeliveries leases some of a consumer's due work, longest waiting first, until the given time.
// It also reports whether more is due.
func (s *Store) ClaimDeliveries(ctx context.Context, consumer string, until forum.Time, limit int) (claimed []Delivery, more bool, err error) {
	due, err := list(s.reader(ctx), scanDelivery, selectDueDeliveries+limitTo(limit), consumer, forum.Now())
	if err != nil {
		return nil, false, err
	}
	holder, won, jobs := rand.Int64(), make([]int64, len(due)), make([]*job, len(due))
	for i, d := range due {
		jobs[i] = &job{owner: d.Owner, plain: func(db *session) (err error) {
			won[i], err = db.affect(`UPDATE deliveries SET holder = ?, due_at = ? WHERE owner_id = ? AND consumer = ? AND due_at = ? AND done_seq = ?`,
				holder, until, d.Owner, consumer, d.dueAt, d.Done)
			return err
		}}
	}
	if err := s.submit(ctx, jobs...); err != nil {
		return nil, false, err
	}
	for i, d := range due {
		if d.holder = holder; won[i] > 0 {
			claimed = append(claimed, d)
		}
	}
	return claimed, len(due) == limit, nil
}

const eventsPerRow, rowsAtOnce = 100, 50

// Events returns the next events of a delivery, in order: those of up to 50 commits.
func (s *Store) Events(ctx context.Context, d Delivery) ([]forum.Event, error) {
	rows, err := list(s.reader(ctx), func(rows *sql.Rows, events *[]forum.Event) error {
		var packed sql.RawBytes
		if err := rows.Scan(&packed); err != nil {
			return err
		}
		return json.Unmarshal(packed, events)
	}, `SELECT events FROM outbox WHERE owner_id = ? AND seq > ? ORDER BY seq`+limitTo(rowsAtOnce), d.Owner, d.Done)
	events := slices.Concat(rows...)
	for i := range events {
		events[i].Owner = d.Owner
	}
	return events, err
}

// FinishDelivery records that the events up to done were handled, and deletes those that every
// consumer has now passed. It does nothing when the lease has gone to another worker.
func (s *Store) FinishDelivery(ctx context.Context, d Delivery, done int64) error {
	return s.write(ctx, d.Owner, func(db *session) error {
		all, err := list(db, scanDelivery, selectDeliveries+` WHERE owner_id = ?`+db.forUpdate, d.Owner)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(all, func(row Delivery) bool { return row.Consumer == d.Consumer && row.holder == d.holder })
		if i < 0 {
			return nil
		}
		if all[i].Last <= done {
			err = db.exec(`DELETE FROM deliveries WHERE owner_id = ? AND consumer = ?`, d.Owner, d.Consumer)
		} else {
			err = db.exec(`UPDATE deliveries SET done_seq = ?, due_at = ?, holder = 0, failures = 0, last_error = '' WHERE owner_id = ? AND consumer = ?`,
				done, forum.Now(), d.Owner, d.Consumer)
		}
		if err != nil {
			return err
		}
		passed := done
		for _, other := range slices.Delete(all, i, i+1) {
			passed = min(passed, other.Done)
		}
		return db.exec(`DELETE FROM outbox WHERE owner_id = ? AND seq > ? AND seq <= ?`, d.Owner, d.Done, passed)
	})
}

// PostponeDelivery gives up a lease, storing d's failures, error and whether it is parked.
func (s *Store) PostponeDelivery(ctx context.Context, d Delivery, until forum.Time) error {
	return s.write(ctx, d.Owner, func(db *session) error {
		return db.exec(`UPDATE deliveries SET due_at = ?, holder = 0, failures = ?, parked = ?, last_error = ? WHERE owner_id = ? AND consumer = ? AND holder = ?`,
			until, d.Failures, d.Parked, forum.Shorten(d.LastError, 500), d.Owner, d.Consumer, d.holder)
	})
}

// ResumeDelivery makes a parked delivery due again.
func (s *Store) ResumeDelivery(ctx context.Context, d Delivery) error {
	return s.write(ctx, d.Owner, func(db *session) error {
		return db.exec(`UPDATE deliveries SET due_at = ?, failures = 0, parked = 0 WHERE owner_id = ? AND consumer = ? AND parked = 1`,
			forum.Now(), d.Owner, d.Consumer)
	})
}

// Deliveries returns the progress of the consumers that are behind on the post.
func (snap *Snapshot) Deliveries() ([]Delivery, error) {
	return list(snap.db, scanDelivery, selectDeliveries+` WHERE owner_id = ?`, snap.row.ID)
}
