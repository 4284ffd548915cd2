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
	// Part of the lease is left for recording the outcome.
	working, stop := context.WithTimeout(running, lease*3/4)
	defer stop()
	claimed, more, err := w.Store.ClaimDeliveries(ctx, consumer.Name, forum.Now().Add(lease), consumer.Policy.Owners, consumer.appetite.Load())
	attempts := make([]attempt, len(claimed))
	var group errgroup.Group
	for i, d := range claimed {
		*taken = max(*taken, d.Last-d.Done)
		group.Go(func() (err error) {
			if attempts[i], err = w.begin(ctx, working, consumer, d); err != nil || attempts[i].patch != nil {
				return err
			}
			return w.settle(ctx, working, consumer, &attempts[i])
		})
	}
	err = errors.Join(err, group.Wait(), w.settleTogether(ctx, working, consumer, attempts))
	return more || slices.ContainsFunc(attempts, attempt.leftWork), err
}

// leftWork reports whether some of what was there when it was claimed is still due.
func (a attempt) leftWork() bool {
	return !a.idle && a.failure == nil && (a.done < a.claimed.Last || a.advanced.Pass != store.NoPass)
}

func (w *Worker) begin(ctx, working context.Context, consumer Consumer, d store.Delivery) (attempt, error) {
	a := attempt{claimed: d, advanced: d, done: d.Done}
	events, err := w.Store.Events(ctx, d, consumer.appetite.Load())
	if a.idle = err != nil || len(events) == 0 && d.Pass == store.NoPass; a.idle { // another worker took over after the lease ran out
		return a, err
	}
	if len(events) > 0 {
		a.request, a.done = events[0].Request, events[len(events)-1].Seq
	}
	if a.patch, a.failure = consumer.work(working, &a.advanced, events); a.failure != nil {
		a.patch = nil
	}
	return a, nil
}

// settleTogether settles the attempts that have a patch.
func (w *Worker) settleTogether(ctx, working context.Context, consumer Consumer, attempts []attempt) error {
	var patches []*store.Patch
	for _, a := range attempts {
		if a.patch != nil {
			patches = append(patches, a.patch)
		}
	}
	if len(patches) > 1 {
		_ = w.Store.ApplyTogether(working, patches...) // after a failure each is applied alone, which shows whose fault it was
	}
	var group errgroup.Group
	for i := range attempts {
		if attempts[i].patch != nil {
			group.Go(func() error { return w.settle(ctx, working, consumer, &attempts[i]) })
		}
	}
	return group.Wait()
}

// settle records the progress, or else when to try again.
func (w *Worker) settle(ctx, working context.Context, consumer Consumer, a *attempt) error {
	if a.idle {
		return nil
	} else if a.patch != nil {
		a.failure = a.patch.Apply(working)
	}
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
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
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
