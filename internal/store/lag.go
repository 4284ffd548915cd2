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

// longestLease is more than any worker claims a delivery for.
const longestLease = 2 * time.Minute

// Lag measures a consumer's. It also frees the deliveries that a clock which has stepped back left due in the future.
func (s *Store) Lag(ctx context.Context, consumer Subscriber) (lag Lag, err error) {
	waiting, err := list(s.reader(ctx), scanDelivery, selectDueDeliveries+limitTo(1000), consumer.Name, math.MaxInt64)
	now := forum.Now()
	var first, furthest Delivery
	var stranded []*job
	for _, d := range waiting {
		if lag.Events += max(d.Last-d.Done, 1); d.Failures > 0 && !consumer.Outlet {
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
