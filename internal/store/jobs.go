package store

import (
	"context"
	"time"

	"github.com/storey/storey/internal/forum"
)

// ClaimJob takes a periodic job for holder until the given time, if it is due. A job that has never
// run is due.
func (s *Store) ClaimJob(ctx context.Context, name string, holder int64, until forum.Time) (claimed bool, err error) {
	now := forum.Now()
	due, known, err := one(s.reader(ctx), scanInt, `SELECT due_at FROM jobs WHERE site = ? AND name = ?`, site, name)
	if err != nil || known && forum.Time(due) > now {
		return false, err
	}
	err = s.write(ctx, site, func(db *session) error {
		if err := db.exec(db.insertIgnore+` INTO jobs (site, name, holder, due_at) VALUES (?, ?, 0, 0)`, site, name); err != nil {
			return err
		}
		changed, err := db.affect(`UPDATE jobs SET holder = ?, due_at = ? WHERE site = ? AND name = ? AND due_at <= ?`, holder, until, site, name, now)
		claimed = changed > 0
		return err
	})
	return claimed && err == nil, err
}

// PostponeJob sets when a job is next due, and reports whether holder still had it.
func (s *Store) PostponeJob(ctx context.Context, name string, holder int64, until forum.Time) (held bool, err error) {
	err = s.write(ctx, site, func(db *session) error {
		changed, err := db.affect(`UPDATE jobs SET due_at = ? WHERE site = ? AND name = ? AND holder = ?`, until, site, name, holder)
		held = changed > 0
		return err
	})
	return held, err
}

// HastenJob makes a periodic job due, unless it is running.
func (s *Store) HastenJob(ctx context.Context, name string, running time.Duration) error {
	return s.write(ctx, site, func(db *session) error {
		return db.exec(`UPDATE jobs SET due_at = 0 WHERE site = ? AND name = ? AND due_at > ?`, site, name, forum.Now().Add(running))
	})
}
