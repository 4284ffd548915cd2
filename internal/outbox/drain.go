package outbox

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// Drain delivers the events that are due and that no other worker holds. It serves the named consumers
// or, with none named, all but the outlets, which are left to the servers.
func (w *Worker) Drain(ctx context.Context, only ...string) error {
	var group errgroup.Group
	for _, consumer := range w.Consumers {
		if !consumer.Outlet && only == nil || slices.Contains(only, consumer.Name) {
			group.Go(func() error { _, err := w.catchUp(ctx, consumer); return err })
		}
	}
	return group.Wait()
}

// Finish is Drain, but waits to try again what fails. It tells advance now and then how many more steps it has taken.
func (w *Worker) Finish(ctx context.Context, advance func(int64)) error {
	drained := make(chan error)
	go func() { drained <- w.drainAndRetry(ctx) }()
	for {
		select {
		case err := <-drained:
			return err
		case <-time.After(pollEvery):
			advance(w.steps.Swap(0))
		}
	}
}

func (w *Worker) drainAndRetry(ctx context.Context) error {
	for {
		began := forum.Now()
		if err := w.Drain(ctx); err != nil {
			return err
		} else if parked := w.parked.Swap(nil); parked != nil {
			return *parked
		}
		due := forum.Time(w.retryAt.Load())
		if due < began {
			return nil
		}
		Pause(ctx, time.Until(due.Go())+time.Millisecond)
	}
}

// EachParked calls fn for every delivery that has been given up.
func (w *Worker) EachParked(ctx context.Context, fn func(store.Delivery) error) error {
	for _, c := range w.Consumers {
		parked, err := w.Store.ParkedDeliveries(ctx, c.Name)
		for i := 0; i < len(parked) && err == nil; i++ {
			err = fn(parked[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Pause waits for a time, or until ctx ends.
func Pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
