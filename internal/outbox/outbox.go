// Package outbox hands committed events to their consumers: at least once, and in order for an owner.
package outbox

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

const (
	// pollEvery finds the events of other processes, and retries that have come due.
	pollEvery = 500 * time.Millisecond
	// A consumer rests so that events gather: restEach for each that its busiest owner had, and shortestRest when it is woken. Past a
	// thousand a second its batches then grow large, which makes each event much cheaper and lets a burst of writes go first.
	restEach, shortestRest, longestRest = time.Millisecond, 100 * time.Millisecond, 3 * time.Second
	// Under a steady stream it also rests longer with each round, up to steadyRest, since a round costs three commits however small it is.
	steadyRest               = 400 * time.Millisecond
	fewestEvents, mostEvents = 16, 2000
)

// Consumer is given the events that it wants.
type Consumer struct {
	store.Subscriber
	// Handle takes a run of one owner's. It may see an event again and must then change nothing.
	Handle func(context.Context, []forum.Event) error
	// Prepare stands in for Handle, and returns what is left to write. The patches of a round are applied together.
	Prepare func(context.Context, []forum.Event) (*store.Patch, error)

	// Sweeps reports whether an event concerns all of its post's rows. Sweep then goes over them a step at a
	// time, between other work, and returns what to write and where the next step starts, or zero.
	Sweeps func(*forum.Event) bool
	Sweep  func(context.Context, Step) (*store.Patch, forum.Cursor, error)
	// Models are the names of the read models that a sweep makes right.
	Models []string

	// Light means that it reads no texts, and can take more events at once.
	Light bool
	// Ready, when set, can keep the consumer from taking work that it could not do just now.
	Ready func(context.Context) bool
	// Policy, when set, replaces the worker's.
	Policy *Policy

	woken <-chan struct{}
	// appetite is how many events it takes in a round.
	appetite *atomic.Int64
}

// adjust keeps rounds well inside a lease, however slow the database is. One that ran out of time would be wasted.
func (c *Consumer) adjust(took time.Duration, more bool) {
	most := int64(mostEvents)
	if c.Light {
		most *= 10
	}
	if appetite := c.appetite.Load(); took > c.Policy.Lease*2/5 {
		c.appetite.Store(max(appetite/2, fewestEvents))
	} else if more && took < c.Policy.Lease/8 {
		c.appetite.Store(min(appetite*2, most))
	}
}

// Step is a part of a sweep.
type Step struct {
	Post  forum.ID
	After forum.Cursor
	Live  bool
	// Differs, when set, is told how many rows of each model are wrong.
	Differs func(model string, rows int)
}

// Policy says how long a consumer may take and how often it may fail.
type Policy struct {
	// Lease is how long a claim holds. After a worker dies, its events wait this long.
	Lease time.Duration
	// Backoff is the wait after a first failure. It doubles with each further one.
	Backoff time.Duration
	// MaxBackoff, when set, is the longest wait, and nothing is ever parked.
	MaxBackoff time.Duration
	// Owners is how many are served at once.
	Owners int
	// Attempts is how many failures in a row park one consumer's delivery for one owner.
	Attempts int
}

// DefaultPolicy parks a delivery after about 17 minutes of failures.
var DefaultPolicy = Policy{Lease: 10 * time.Second, Backoff: time.Second, Attempts: 11, Owners: 64}

// BulkPolicy is for an import. Its large rounds make each event cheaper, but hold up the ones behind them.
var BulkPolicy = Policy{Lease: 30 * time.Second, Backoff: DefaultPolicy.Backoff, Attempts: DefaultPolicy.Attempts, Owners: 512}

// Worker delivers events. Any number of processes may run one.
type Worker struct {
	Store     *store.Store
	Log       *slog.Logger
	Policy    Policy
	Consumers []Consumer

	steps atomic.Int64 // deliveries made
	// Finish learns from these when all that has failed is due again, and what has been parked.
	retryAt atomic.Int64
	parked  atomic.Pointer[error]
}

// Add makes writers keep events for the consumers. It comes before any write.
func (w *Worker) Add(consumers ...Consumer) {
	for _, c := range consumers {
		c.Policy, c.woken = cmp.Or(c.Policy, &w.Policy), w.Store.Subscribe(c.Subscriber)
		c.appetite = new(atomic.Int64)
		c.appetite.Store(mostEvents / 2)
		w.Consumers = append(w.Consumers, c)
	}
}

// Run delivers events until ctx ends. Each consumer goes at its own pace.
func (w *Worker) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, consumer := range w.Consumers {
		running.Go(func() { w.follow(ctx, consumer) })
	}
}

func (w *Worker) follow(ctx context.Context, consumer Consumer) {
	for steady := time.Duration(0); ; {
		taken, err := w.catchUp(ctx, consumer)
		if steady = min(steady*5/4+time.Millisecond, steadyRest); taken == 0 {
			steady = 0
		}
		if err != nil && ctx.Err() == nil && w.Store.Breaker().Closed() {
			w.Log.Error("deliver events", "consumer", consumer.Name, "error", err)
		}
		Pause(ctx, min(max(time.Duration(taken)*restEach, steady), longestRest))
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		case <-consumer.woken:
			time.Sleep(shortestRest)
		}
	}
}

// catchUp returns the most events that one owner had waiting in one round.
func (w *Worker) catchUp(ctx context.Context, consumer Consumer) (taken int64, err error) {
	for more := true; more && err == nil && ctx.Err() == nil && (consumer.Ready == nil || consumer.Ready(ctx)); {
		more, err = w.round(ctx, consumer, &taken)
	}
	return taken, cmp.Or(err, ctx.Err())
}
