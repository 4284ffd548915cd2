package store

import (
	"context"
	"math"
	"time"

	"github.com/storey/storey/internal/forum"
)

// Lag is how far a consumer is behind, as far as the 1,000 owners that have waited longest show.
type Lag struct {
	Events int64
	// Age is that of the oldest of them. Only for an outlet does it count those that have failed, since one bad event is no overload.
	Age time.Duration
}

func (s *Store) waiting(ctx context.Context, consumer string) (all []Delivery, events int64, err error) {
	all, err = list(s.reader(ctx), scanDelivery, selectDueDeliveries+limitTo(1000), consumer, math.MaxInt64)
	for _, d := range all {
		events += max(d.Last-d.Done, 1)
	}
	return all, events, err
}

// Backlog is the Events of a consumer's Lag.
func (s *Store) Backlog(ctx context.Context, consumer string) (int64, error) {
	_, events, err := s.waiting(ctx, consumer)
	return events, err
}

// longestLease is more than any worker claims a delivery for.
const longestLease = 2 * time.Minute

// Lag measures a consumer's. It also frees the deliveries that a clock which has stepped back left due in the future.
func (s *Store) Lag(ctx context.Context, consumer Subscriber) (lag Lag, err error) {
	var waiting []Delivery
	waiting, lag.Events, err = s.waiting(ctx, consumer.Name)
	now := forum.Now()
	var first, furthest Delivery
	var stranded []*job
	for _, d := range waiting {
		if d.Failures > 0 && !consumer.Outlet {
			continue
		}
		if first.Owner == 0 {
			first = d
		} else if d.Last-d.Done > furthest.Last-furthest.Done {
			furthest = d
		}
		if d.Failures == 0 && d.dueAt > now.Add(longestLease) {
			stranded = append(stranded, &job{owner: d.Owner, plain: func(db *session) error {
				return db.exec(`UPDATE deliveries SET due_at = ? WHERE owner_id = ? AND consumer = ? AND due_at = ?`, now, d.Owner, d.Consumer, d.dueAt)
			}})
		}
	}
	for _, d := range []Delivery{first, furthest} {
		var next []forum.Event
		if d.Owner != 0 && err == nil {
			next, _, err = one(s.reader(ctx), s.scanEvents, selectEvents+` ORDER BY seq LIMIT 1`, d.Owner, d.Done)
		}
		if len(next) > 0 {
			lag.Age = max(lag.Age, now.Go().Sub(next[0].At.Go()))
		}
	}
	if err != nil {
		return lag, err
	}
	return lag, s.submitPaced(ctx, stranded)
}

// WebhookLag returns how long the webhooks' oldest message that is still to be delivered has been queued.
func (s *Store) WebhookLag(ctx context.Context) (age time.Duration, err error) {
	hooks, err := s.Webhooks(ctx)
	for i := 0; i < len(hooks) && err == nil; i++ {
		var next []Message
		next, err = list(s.reader(ctx), scanMessage, selectMessages+s.dialect.using("webhook_messages_due")+` WHERE webhook_id = ? AND state = ? ORDER BY due_at LIMIT 20`, hooks[i].ID, Pending)
		for _, m := range next {
			age = max(age, forum.Now().Go().Sub(m.CreatedAt.Go()))
		}
	}
	return age, err
}
