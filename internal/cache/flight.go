package cache

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/storey/storey/internal/forum"
)

const loadTimeout = 10 * time.Second

var errLoadPanicked = errors.New("the load of this page panicked")

// flight is one check of a page. A key has one at a time, so a slow load never replaces a newer one.
type flight struct {
	done  chan struct{}
	entry *entry
	err   error
}

// board returns the key's flight, and whether the caller has to fly it.
func (c *Cache) board(key Key) (f *flight, leads bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f = c.flights[key]; f != nil {
		return f, false
	}
	f = &flight{done: make(chan struct{}), err: errLoadPanicked}
	c.flights[key] = f
	return f, true
}

// await returns the page as of a check that began after the given moment.
func (c *Cache) await(ctx context.Context, r Request, after time.Duration) (*Page, error) {
	for {
		f, leads := c.board(r.Key)
		if leads {
			c.fly(ctx, r, f, after)
		}
		select {
		case <-f.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if f.err != nil {
			return nil, f.err
		}
		if leads || f.entry.checkedAt() > after {
			return f.entry.page, f.entry.missing
		}
	}
}

func (c *Cache) fly(ctx context.Context, r Request, f *flight, after time.Duration) {
	defer func() {
		c.mu.Lock()
		delete(c.flights, r.Key)
		c.mu.Unlock()
		close(f.done)
	}()
	// Others wait for this load, so it goes on when its own reader leaves.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	f.entry, f.err = c.check(ctx, r, after)
}

func (c *Cache) check(ctx context.Context, r Request, after time.Duration) (*entry, error) {
	began := c.now()
	old, found := c.entries.GetIfPresent(r.Key)
	if found && old.checkedAt() > after { // another flight has just landed
		return old, nil
	}
	if found && r.Scope != Feeds && old.page != nil && began-old.loadedAt < cmp.Or(r.MaxAge, MaxAge) {
		version, err := c.version(ctx, r.Scope)
		if err != nil {
			return nil, err
		}
		if version == old.page.Version {
			old.checked.Store(int64(began))
			return old, nil
		}
	}
	page, err := r.Load(ctx)
	if err != nil && forum.KindOf(err) != forum.NotFound {
		return nil, err
	}
	if found && page != nil && old.page != nil && page.ETag == old.page.ETag && page.Version == old.page.Version {
		page = old.page // already compressed
	}
	e := &entry{page: page, missing: err, loadedAt: began}
	e.checked.Store(int64(began))
	c.entries.Set(r.Key, e)
	return e, nil
}
