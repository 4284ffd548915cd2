package store

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/storey/storey/internal/forum"
)

// Patch is what it would take for read models to agree with their sources. Its Compare methods only
// read, so a check is a patch that is never applied, and a rebuild one that is.
type Patch struct {
	// Live is false in a rebuild, which must tell nobody of what is no news.
	Live bool

	store *Store
	ops   map[forum.ID][]func(*OwnerTx) error
	rows  int
	then  []func(context.Context) error
}

// NewPatch returns an empty one.
func (s *Store) NewPatch(live bool) *Patch {
	return &Patch{Live: live, store: s, ops: map[forum.ID][]func(*OwnerTx) error{}}
}

// Rows is how many differ.
func (p *Patch) Rows() int { return p.rows }

// add takes a change that must do no harm when it is made again.
func (p *Patch) add(owner forum.ID, op func(*OwnerTx) error) {
	p.ops[owner] = append(p.ops[owner], op)
	p.rows++
}

// Then adds work that follows from the changes.
func (p *Patch) Then(fn func(context.Context) error) { p.then = append(p.then, fn) }

// Apply makes the changes, in a few transactions for each owner.
func (p *Patch) Apply(ctx context.Context) (err error) {
	if p.rows < maxBatch || !p.joinOthers(ctx) {
		err = p.store.applyOps(ctx, p.ops)
	}
	for _, fn := range p.then {
		if err == nil {
			err = fn(ctx)
		}
	}
	return err
}

func (s *Store) applyOps(ctx context.Context, byOwner map[forum.ID][]func(*OwnerTx) error) error {
	var jobs []*job
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) { // neighbours share pages
		for ops := range slices.Chunk(byOwner[owner], maxBatch) {
			jobs = append(jobs, s.ownerJob(owner, ops...))
		}
	}
	return s.submitPaced(ctx, jobs)
}

// joiner applies as one the large patches that arrive while another is being applied. After an import many
// posts have the same authors, whose rows are then visited once.
type joiner struct {
	turn sync.Mutex
	mu   sync.Mutex
	next *joined
}

type joined struct {
	ops  map[forum.ID][]func(*OwnerTx) error
	err  error
	done chan struct{}
}

// joinOthers reports whether the patch has been applied. If not, the fault may have been another's.
func (p *Patch) joinOthers(ctx context.Context) bool {
	j := &p.store.joiner
	j.mu.Lock()
	leads := j.next == nil
	if leads {
		j.next = &joined{ops: map[forum.ID][]func(*OwnerTx) error{}, done: make(chan struct{})}
	}
	all := j.next
	for owner, ops := range p.ops {
		all.ops[owner] = append(all.ops[owner], ops...)
	}
	if j.mu.Unlock(); leads {
		j.turn.Lock()
		j.mu.Lock()
		j.next = nil
		j.mu.Unlock()
		all.err = p.store.applyOps(ctx, all.ops)
		j.turn.Unlock()
		close(all.done)
	}
	<-all.done
	return all.err == nil
}
