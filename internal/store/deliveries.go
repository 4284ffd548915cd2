package store

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"slices"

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
	// Pass and NextPass are the passes over all the owner's rows that events have asked for.
	Pass, NextPass Pass
	SweptTo        string
	dueAt          forum.Time
	holder         int64
}

// Pass says whether there is one to make, and why.
type Pass int

// The passes. They are stored.
const (
	NoPass Pass = iota
	LivePass
	RebuildPass
	passKinds
)

func scanDelivery(rows *sql.Rows, d *Delivery) error {
	err := rows.Scan(&d.Owner, &d.Consumer, &d.Done, &d.Last, &d.Failures, &d.Parked, &d.LastError, &d.dueAt, &d.holder, &d.Pass, &d.SweptTo)
	d.Pass, d.NextPass = d.Pass%passKinds, d.Pass/passKinds
	return err
}

// ClaimDeliveries leases some of a consumer's due work, longest waiting first, until the given time: that of
// up to limit owners, with about so many events between them. It also reports whether more is due.
func (s *Store) ClaimDeliveries(ctx context.Context, consumer string, until forum.Time, limit int, events int64) (claimed []Delivery, more bool, err error) {
	due, err := list(s.reader(ctx), scanDelivery, selectDueDeliveries+limitTo(limit), consumer, forum.Now())
	if err != nil {
		return nil, false, err
	}
	more = len(due) == limit
	for i, d := range due {
		if events <= 0 {
			due, more = due[:i], true
			break
		}
		events -= d.Last - d.Done + ItemsPerStep*int64(min(d.Pass, 1))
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
	return claimed, more, nil
}

// FinishDelivery records that the events up to done were handled and how far d's pass has come, and deletes those that every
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
		if all[i].Last <= done && d.Pass == NoPass {
			err = db.exec(`DELETE FROM deliveries WHERE owner_id = ? AND consumer = ?`, d.Owner, d.Consumer)
		} else {
			err = db.exec(`UPDATE deliveries SET done_seq = ?, due_at = ?, holder = 0, failures = 0, last_error = '', sweep = ?, swept_to = ?
				WHERE owner_id = ? AND consumer = ?`, done, forum.Now(), int64(d.Pass+d.NextPass*passKinds), d.SweptTo, d.Owner, d.Consumer)
		}
		if err != nil {
			return err
		}
		passed := done
		for _, other := range slices.Delete(all, i, i+1) {
			// The last to pass an event deletes it, so that one must not stop short of those that it had no interest in.
			if passed = min(passed, other.Done); other.Last < done {
				if err := db.exec(`UPDATE deliveries SET last_seq = ? WHERE owner_id = ? AND consumer = ?`, done, d.Owner, other.Consumer); err != nil {
					return err
				}
			}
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

// DeliveriesOf returns a consumer's progress with those of the owners that it is behind on.
func (s *Store) DeliveriesOf(ctx context.Context, consumer string, owners ...forum.ID) ([]Delivery, error) {
	return listIn(s.reader(ctx), scanDelivery, owners, selectDeliveries+` WHERE consumer = ? AND owner_id IN`, consumer)
}

// ParkedDeliveries returns a consumer's that have been given up.
func (s *Store) ParkedDeliveries(ctx context.Context, consumer string) ([]Delivery, error) {
	return listAll(s.reader(ctx), scanDelivery, func(d Delivery) forum.ID { return d.Owner }, 0, selectParkedDeliveries, consumer)
}
