package bench

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// sample is what some load measured.
type sample struct {
	latencies  []time.Duration
	elapsed    time.Duration
	refused    int // with 429 or 503, where that is allowed
	errors     int
	firstError error
}

func (s *sample) add(other sample) {
	s.latencies = append(s.latencies, other.latencies...)
	s.elapsed, s.refused = s.elapsed+other.elapsed, s.refused+other.refused
	if s.errors += other.errors; s.firstError == nil {
		s.firstError = other.firstError
	}
}

func (s *sample) rate() float64 { return float64(len(s.latencies)) / s.elapsed.Seconds() }

func (s *sample) percentile(p float64) time.Duration {
	if len(s.latencies) == 0 {
		return 0
	}
	slices.Sort(s.latencies)
	return s.latencies[int(p*float64(len(s.latencies)-1))]
}

// load is some clients that each repeat one kind of work.
type load struct {
	clients int
	// perSecond fixes the arrival rate. At zero, each client goes on as soon as it is answered.
	perSecond int
	// most, when set, ends a run after so many pieces.
	most      int
	mayRefuse bool
	// work does the nth piece of work on a client's own connection.
	work func(c *client, n int) error

	done int // pieces in earlier runs, so that no two runs repeat a write
}

// run applies the load for the given time.
func (l *load) run(ctx context.Context, length time.Duration) sample {
	var next atomic.Int64
	var running sync.WaitGroup
	samples := make([]sample, l.clients)
	began := time.Now()
	for i := range samples {
		running.Go(func() {
			s, c := &samples[i], &client{}
			defer c.close()
			for ctx.Err() == nil {
				n, start := int(next.Add(1)-1), time.Now()
				if start.Sub(began) >= length || l.most > 0 && n >= l.most {
					return
				}
				if l.perSecond > 0 { // timed from when it was due, so that queueing shows
					if start = began.Add(time.Duration(n) * time.Second / time.Duration(l.perSecond)); start.Sub(began) >= length {
						return
					}
					time.Sleep(time.Until(start))
				}
				if err := l.work(c, l.done+n); l.mayRefuse && errors.Is(err, errRefused) {
					s.refused++
				} else if err != nil {
					s.add(sample{errors: 1, firstError: err})
				} else {
					s.latencies = append(s.latencies, time.Since(start))
				}
			}
		})
	}
	running.Wait()
	total := sample{elapsed: time.Since(began)}
	if ctx.Err() == nil && l.most == 0 {
		total.elapsed = max(total.elapsed, length)
	}
	for _, s := range samples {
		total.add(s)
	}
	l.done += int(next.Load())
	return total
}

// start is run in the background. The function that it returns waits for the result.
func (l *load) start(ctx context.Context, length time.Duration) func() sample {
	result := make(chan sample, 1)
	go func() { result <- l.run(ctx, length) }()
	return func() sample { return <-result }
}
