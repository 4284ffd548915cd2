// Package upkeep proves that the stored figures are right, repairs them, and runs the periodic jobs.
package upkeep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

const maxExamples = 100

// Checker recounts a site.
type Checker struct{ Store *store.Store }

// Options say how to run a check.
type Options struct {
	// Repair also corrects what differs and resumes parked deliveries.
	Repair bool
	// Gentle rests four times as long as it works, so that requests hardly notice.
	Gentle bool
	// Drifted and Parked, when set, are told of each finding as it is made.
	Drifted func(forum.Drift)
	Parked  func(store.Delivery)
}

// Check compares every counter, feed entry and queued case with the rows that it is derived from. Each post is
// read in one snapshot, so writes may go on.
func (c *Checker) Check(ctx context.Context, options Options) (forum.CheckRun, error) {
	run := forum.CheckRun{StartedAt: forum.Now(), Examples: []forum.Drift{}}
	for after := forum.ID(0); ; {
		ids, err := c.Store.PostIDs(ctx, after, 500)
		if err != nil || len(ids) == 0 {
			run.FinishedAt = forum.Now()
			return run, err
		}
		for _, after = range ids {
			began := time.Now()
			found, err := c.settle(ctx, after, options.Repair)
			if err != nil {
				return run, fmt.Errorf("post %s: %w", after, err)
			}
			found.addTo(&run, options)
			if options.Gentle {
				pause(ctx, 4*time.Since(began))
			}
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// findings are what is wrong with one post.
type findings struct {
	post    forum.ID
	recount store.Recount
	feeds   []forum.Drift
	days    map[forum.Day]int64 // what is stored for those that are wrong
	queue   []forum.Drift
	parked  []store.Delivery
}

func (f *findings) dayDrifts() (drifts []forum.Drift) {
	for _, day := range slices.Sorted(maps.Keys(f.days)) {
		drifts = append(drifts, forum.Drift{Post: f.post, Counter: forum.DayCount, Stored: f.days[day], True: f.recount.Days.Comments[day]})
	}
	return drifts
}

func (f *findings) addTo(run *forum.CheckRun, options Options) {
	run.Posts++
	run.Comments += f.recount.Comments
	for _, drift := range slices.Concat(f.recount.Drift, f.feeds, f.dayDrifts(), f.queue) {
		if run.Drifted++; run.Drifted <= maxExamples {
			run.Examples = append(run.Examples, drift)
		}
		if options.Drifted != nil {
			options.Drifted(drift)
		}
	}
	for _, delivery := range f.parked {
		if run.Parked++; options.Parked != nil {
			options.Parked(delivery)
		}
	}
}

func (c *Checker) settle(ctx context.Context, post forum.ID, repair bool) (findings, error) {
	for {
		found, err := c.inspect(ctx, post)
		if err == nil && repair {
			err = c.repair(ctx, post, found)
		}
		if !errors.Is(err, store.ErrRepairedMeanwhile) {
			return found, err
		}
	}
}

func (c *Checker) inspect(ctx context.Context, id forum.ID) (found findings, err error) {
	var post forum.Post
	var behind []store.Delivery
	var cases map[forum.ID]forum.Case
	err = c.Store.ReadPost(ctx, id, func(snap *store.Snapshot) (err error) {
		post = *snap.Post()
		if behind, err = snap.Deliveries(); err != nil {
			return err
		}
		if cases, err = snap.AllCases(); err != nil {
			return err
		}
		found.recount, err = snap.Recount()
		return err
	})
	if err != nil {
		return found, err
	}
	found.post = id
	lags := map[string]bool{}
	for _, d := range behind {
		if lags[d.Consumer] = !d.Parked; d.Parked {
			found.parked = append(found.parked, d)
		}
	}
	if !lags[forum.FeedConsumer] {
		if found.feeds, err = c.inspectFeeds(ctx, &post); err == nil {
			found.days, err = c.Store.WrongDays(ctx, id, found.recount.Days)
		}
	}
	if !lags[forum.ReviewConsumer] && err == nil {
		found.queue, err = c.inspectQueue(ctx, &post, cases)
	}
	return found, err
}

// inspectFeeds compares the feeds with a post whose events had all been delivered.
func (c *Checker) inspectFeeds(ctx context.Context, post *forum.Post) ([]forum.Drift, error) {
	wanted := post.FeedEntries()
	feeds := make([]forum.ID, len(wanted))
	for i, entry := range wanted {
		feeds[i] = entry.Feed
	}
	stored, err := c.Store.FeedEntries(ctx, post.ID, feeds)
	if err != nil {
		return nil, err
	}
	var right int64
	for _, entry := range stored {
		overtaken := entry.Version > post.Version // by a write since the snapshot
		if entry.Version = post.Version; overtaken || slices.Contains(wanted, entry) {
			right++
		}
	}
	if all := int64(len(wanted)); right != all {
		return []forum.Drift{{Post: post.ID, Counter: forum.FeedEntries, Stored: right, True: all}}, nil
	}
	return nil, nil
}

func (c *Checker) repair(ctx context.Context, post forum.ID, found findings) error {
	if err := c.Store.Repair(ctx, found.recount); err != nil {
		return err
	}
	if err := c.Store.SetDays(ctx, post, slices.Collect(maps.Keys(found.days)), found.recount.Days); err != nil {
		return err
	}
	for _, delivery := range found.parked {
		if err := c.Store.ResumeDelivery(ctx, delivery); err != nil {
			return err
		}
	}
	if len(found.queue) > 0 {
		if err := c.Store.SyncQueue(ctx, post, nil); err != nil {
			return err
		}
	}
	if len(found.feeds) > 0 {
		return c.Store.SyncFeeds(ctx, post)
	}
	return nil
}
