package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// attempt is one owner's part of a round.
type attempt struct {
	claimed, advanced store.Delivery // before and after a step of a sweep
	done              int64          // the last event that it takes
	request           string
	patch             *store.Patch // what is left to write
	failure           error
	idle              bool
}

// round delivers to many owners at once, so that their writes share commits. It settles what it
// has claimed even during a shutdown, since an abandoned claim would wait out its lease.
func (w *Worker) round(running context.Context, consumer Consumer, taken *int64) (more bool, err error) {
	lease, began := consumer.Policy.Lease, time.Now()
	defer func() { consumer.adjust(time.Since(began), more) }()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(running), lease)
	defer cancel()
	if !consumer.Outlet { // only what is outside could hold a shutdown up
		running = ctx
	}
	// Each stage has time left when one owner has used up the stage before, and part of the lease is left for recording the outcome.
	stage := func(eighths time.Duration, fn func(context.Context) error) error {
		working, stop := context.WithDeadline(running, began.Add(lease*eighths/8))
		defer stop()
		return guarded(working, fn)
	}
	preparing := time.Duration(6)
	if consumer.Prepare != nil {
		preparing = 4
	}
	claimed, more, err := w.Store.ClaimDeliveries(ctx, consumer.Name, forum.Now().Add(lease), consumer.Policy.Owners, consumer.appetite.Load())
	attempts := make([]attempt, len(claimed))
	var group errgroup.Group
	for i, d := range claimed {
		*taken = max(*taken, d.Last-d.Done)
		group.Go(func() error {
			a := &attempts[i]
			events, err := a.begin(ctx, w.Store, d, consumer.appetite.Load())
			if a.idle {
				return err
			}
			a.failure = stage(preparing, func(ctx context.Context) (err error) {
				a.patch, err = consumer.work(ctx, &a.advanced, events)
				return err
			})
			if a.waits() {
				return nil
			}
			return w.settle(ctx, consumer, a)
		})
	}
	err = errors.Join(err, group.Wait())
	var patches []*store.Patch
	for _, a := range attempts {
		if a.waits() {
			patches = append(patches, a.patch)
		}
	}
	if len(patches) > 1 { // after a failure each is applied alone, which shows whose fault it was
		_ = stage(5, func(ctx context.Context) error { return w.Store.ApplyTogether(ctx, patches...) })
	}
	var applying errgroup.Group
	for i := range attempts {
		if a := &attempts[i]; a.waits() {
			applying.Go(func() error {
				a.failure = stage(6, a.patch.Apply)
				return w.settle(ctx, consumer, a)
			})
		}
	}
	err = errors.Join(err, applying.Wait())
	return more || slices.ContainsFunc(attempts, func(a attempt) bool { return a.leftWork() }), err
}

func guarded(ctx context.Context, fn func(context.Context) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return fn(ctx)
}

// waits reports whether it has a patch to apply.
func (a *attempt) waits() bool { return a.failure == nil && a.patch != nil }

// leftWork reports whether some of what was there when it was claimed is still due.
func (a *attempt) leftWork() bool {
	return !a.idle && a.failure == nil && (a.done < a.claimed.Last || a.advanced.Pass != store.NoPass)
}

// begin returns the events to work on.
func (a *attempt) begin(ctx context.Context, db *store.Store, d store.Delivery, most int64) ([]forum.Event, error) {
	events, err := db.Events(ctx, d, most)
	a.claimed, a.advanced, a.done = d, d, d.Done
	a.idle = err != nil || len(events) == 0 && d.Pass == store.NoPass // another worker took over after the lease ran out
	if len(events) > 0 {
		a.request, a.done = events[0].Request, events[len(events)-1].Seq
	}
	return events, err
}

// settle records the progress, or else when to try again.
func (w *Worker) settle(ctx context.Context, consumer Consumer, a *attempt) error {
	ctx, d := forum.WithRequest(ctx, a.request), a.claimed
	if w.steps.Add(1); a.failure == nil {
		return w.Store.FinishDelivery(ctx, a.advanced, a.done)
	}
	policy := consumer.Policy
	wait := min(policy.Backoff<<min(d.Failures, 20), cmp.Or(policy.MaxBackoff, math.MaxInt64))
	d.Failures++
	d.Parked, d.LastError = policy.MaxBackoff == 0 && d.Failures >= policy.Attempts, a.failure.Error()
	w.Log.ErrorContext(ctx, "handle events", "consumer", consumer.Name, "owner", d.Owner, "failures", d.Failures, "parked", d.Parked, "error", a.failure)
	due := forum.Now().Add(wait)
	for latest := w.retryAt.Load(); latest < int64(due) && !w.retryAt.CompareAndSwap(latest, int64(due)); {
		latest = w.retryAt.Load()
	}
	if d.Parked {
		w.parked.Store(new(fmt.Errorf("events for %s are parked until storey check --repair: %w", consumer.Name, a.failure)))
	}
	return w.Store.PostponeDelivery(ctx, d, due)
}

// work handles the events that the consumer wants, and takes one step of any sweep that is owed. It may leave a patch to apply.
func (c *Consumer) work(ctx context.Context, d *store.Delivery, events []forum.Event) (patch *store.Patch, err error) {
	if events = slices.DeleteFunc(events, func(e forum.Event) bool { return !c.Wants(&e) }); len(events) > 0 && c.Prepare != nil {
		patch, err = c.Prepare(ctx, events)
	} else if len(events) > 0 {
		err = c.Handle(ctx, events)
	}
	if err != nil || c.Sweep == nil {
		return patch, err
	}
	for i := range events {
		if events[i].Kind == forum.Rebuild {
			d.NextPass = store.RebuildPass
		} else if c.Sweeps != nil && c.Sweeps(&events[i]) {
			d.NextPass = max(d.NextPass, store.LivePass)
		}
	}
	if d.Pass == store.NoPass { // a pass that has begun goes on, or a busy post would never get to its end
		d.Pass, d.NextPass = d.NextPass, store.NoPass
	}
	if d.Pass == store.NoPass {
		return patch, nil
	}
	after, err := forum.ParseCursor(c.Name, d.SweptTo)
	if err == nil && patch != nil { // the sweep must see it
		err = patch.Apply(ctx)
	}
	if err == nil {
		patch, after, err = c.Sweep(ctx, Step{Post: d.Owner, After: after, Live: d.Pass == store.LivePass})
	}
	if d.SweptTo = after.Encode(c.Name); after.IsZero() {
		d.Pass, d.NextPass = d.NextPass, store.NoPass
	}
	return patch, err
}
