package store

import (
	"context"
	"maps"
	"slices"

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
func (p *Patch) Apply(ctx context.Context) error {
	var jobs []*job
	for _, owner := range slices.Sorted(maps.Keys(p.ops)) { // neighbours share pages
		for ops := range slices.Chunk(p.ops[owner], maxBatch) {
			jobs = append(jobs, p.store.ownerJob(owner, ops...))
		}
	}
	err := p.store.submitPaced(ctx, jobs)
	for _, fn := range p.then {
		if err == nil {
			err = fn(ctx)
		}
	}
	return err
}
