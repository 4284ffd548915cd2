package store

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/storey/storey/internal/forum"
)

// LeaseLength is how long a node can be cut off from the database and still mint ids when it is back.
const LeaseLength = time.Minute

// Lease is a process's hold on a node number. Its holder mints only ids stamped before the stored
// expiry and the next holder only ids stamped after it, so no agreement between clocks is needed.
type Lease struct {
	store   *Store
	length  time.Duration
	holder  int64
	node    int
	expires forum.Time // zero while no number is held
}

// LeaseNode takes a free node number, which lets the store mint ids. Call Renew every second or so.
func (s *Store) LeaseNode(ctx context.Context, length time.Duration) (*Lease, error) {
	if err := s.checkWritable(ctx); err != nil {
		return nil, err
	}
	lease := &Lease{store: s, length: length, holder: rand.Int64()}
	return lease, lease.Renew(ctx)
}

// Renew extends the lease when that is due. If the number has gone to another process, it stops
// minting and takes a new one.
func (l *Lease) Renew(ctx context.Context) error {
	from := max(forum.Now(), l.store.minter.Reached())
	until := from.Add(l.length)
	if err := l.store.expectMinting(ctx, forum.FirstID(from), forum.FirstID(until)); err != nil {
		return err
	}
	if until < l.expires.Add(l.length/6) {
		return nil
	}
	if l.expires != 0 {
		held, err := l.setExpiry(ctx, until)
		if err != nil {
			return err
		}
		if held {
			l.expires = until
			l.store.minter.Extend(until)
			return nil
		}
		l.expires = 0
		l.store.minter.Revoke()
	}
	return l.acquire(ctx, until)
}

// Release frees the number at once.
func (l *Lease) Release(ctx context.Context) error {
	l.store.minter.Revoke()
	_, err := l.setExpiry(ctx, l.store.minter.Reached())
	return err
}

func (l *Lease) setExpiry(ctx context.Context, until forum.Time) (held bool, err error) {
	err = l.store.write(ctx, site, func(db *session) error {
		changed, err := db.affect(`UPDATE node_leases SET expires_at = ? WHERE site = ? AND node = ? AND holder = ?`, until, site, l.node, l.holder)
		held = changed > 0
		return err
	})
	return held, err
}

var errNoFreeNode = fmt.Errorf("all %d node numbers are leased", forum.NodeCount)

func (l *Lease) acquire(ctx context.Context, until forum.Time) error {
	type tenancy struct {
		node    int
		expires forum.Time
	}
	var previous tenancy
	err := l.store.write(ctx, site, func(db *session) error {
		leases, err := list(db, func(rows *sql.Rows, t *tenancy) error { return rows.Scan(&t.node, &t.expires) },
			`SELECT node, expires_at FROM node_leases WHERE site = ? ORDER BY node`+db.forUpdate, site)
		if err != nil {
			return err
		}
		for _, previous = range leases {
			if previous.expires < forum.Now() {
				return db.exec(`UPDATE node_leases SET holder = ?, expires_at = ? WHERE site = ? AND node = ?`, l.holder, until, site, previous.node)
			}
		}
		if previous = (tenancy{node: len(leases)}); previous.node == forum.NodeCount {
			return errNoFreeNode
		}
		return db.exec(`INSERT INTO node_leases (site, node, holder, expires_at) VALUES (?, ?, ?, ?)`, site, previous.node, l.holder, until)
	})
	if err != nil {
		return fmt.Errorf("lease a node number: %w", err)
	}
	l.node, l.expires = previous.node, until
	l.store.minter.Grant(l.node, previous.expires, until)
	return nil
}
