// Package outbox hands committed events to their consumers: at least once, and in order for an owner.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

const (
	ownersAtOnce = 64
	// pollEvery finds the events of other processes, and retries that have come due.
	pollEvery = 500 * time.Millisecond
	// rest lets events gather, so that a hot post costs a consumer a few writes a second.
	rest = 100 * time.Millisecond
)

// Consumer handles a run of one owner's events. It may see an event again and must then change nothing.
type Consumer struct {
	Name   string
	Handle func(context.Context, []forum.Event) error
}

// Policy says how long a consumer may take and how often it may fail.
type Policy struct {
	// Lease is how long a claim holds. After a worker dies, its events wait this long.
	Lease time.Duration
	// Backoff is the wait after a first failure. It doubles with each further one.
	Backoff time.Duration
	// Attempts is how many failures in a row park one consumer's delivery for one owner.
	Attempts int
}

// DefaultPolicy parks a delivery after about 17 minutes of failures.
var DefaultPolicy = Policy{Lease: 10 * time.Second, Backoff: time.Second, Attempts: 11}

// Worker delivers events. Any number of processes may run one.
type Worker struct {
	Store     *store.Store
	Log       *slog.Logger
	Policy    Policy
	Consumers []Consumer
}

// Run delivers events until ctx ends. Each consumer goes at its own pace.
func (w *Worker) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	wakes := make([]chan struct{}, len(w.Consumers))
	for i, consumer := range w.Consumers {
		wakes[i] = make(chan struct{}, 1)
		running.Go(func() { w.follow(ctx, consumer, wakes[i]) })
	}
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		for _, wake := range wakes {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-w.Store.Emitted():
			time.Sleep(rest)
		}
	}
}

func (w *Worker) follow(ctx context.Context, consumer Consumer, wake <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		}
		if err := w.catchUp(ctx, consumer); err != nil && ctx.Err() == nil {
			w.Log.Error("deliver events", "consumer", consumer.Name, "error", err)
		}
	}
}

// Drain delivers the events that are due and that no other worker holds.
func (w *Worker) Drain(ctx context.Context) error {
	for _, consumer := range w.Consumers {
		if err := w.catchUp(ctx, consumer); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) catchUp(ctx context.Context, consumer Consumer) error {
	for ctx.Err() == nil {
		if more, err := w.round(ctx, consumer); err != nil || !more {
			return err
		}
	}
	return ctx.Err()
}

// round delivers to many owners at once, so that their writes share commits. It finishes what it
// has claimed even during a shutdown, since an abandoned claim would wait out its lease.
func (w *Worker) round(ctx context.Context, consumer Consumer) (more bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Policy.Lease)
	defer cancel()
	claimed, more, err := w.Store.ClaimDeliveries(ctx, consumer.Name, forum.Now().Add(w.Policy.Lease), ownersAtOnce)
	var group errgroup.Group
	var behind atomic.Bool
	for _, d := range claimed {
		group.Go(func() error { return w.deliver(ctx, consumer, d, &behind) })
	}
	err = errors.Join(err, group.Wait())
	return more || behind.Load(), err
}

// deliver sets behind if it leaves some of the events that were there when it was claimed.
func (w *Worker) deliver(ctx context.Context, consumer Consumer, d store.Delivery, behind *atomic.Bool) error {
	events, err := w.Store.Events(ctx, d)
	if err != nil {
		return err
	}
	if len(events) == 0 { // another worker took over after the lease ran out
		return nil
	}
	failure := w.handle(ctx, consumer, events)
	if failure == nil {
		done := events[len(events)-1].Seq
		behind.CompareAndSwap(false, done < d.Last)
		return w.Store.FinishDelivery(ctx, d, done)
	}
	wait := w.Policy.Backoff << d.Failures
	d.Failures++
	d.Parked, d.LastError = d.Failures >= w.Policy.Attempts, failure.Error()
	w.Log.Error("handle events", "consumer", consumer.Name, "owner", d.Owner, "failures", d.Failures, "parked", d.Parked, "error", failure)
	return w.Store.PostponeDelivery(ctx, d, forum.Now().Add(wait))
}

// handle leaves part of the lease for recording the outcome.
func (w *Worker) handle(ctx context.Context, consumer Consumer, events []forum.Event) (err error) {
	ctx, cancel := context.WithTimeout(ctx, w.Policy.Lease*3/4)
	defer cancel()
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return consumer.Handle(ctx, events)
}
