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

	store  *Store
	ops    map[forum.ID][]func(*OwnerTx) error
	rows   int
	ranked []forum.ID
	then   []func(context.Context) error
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

// Rank adds the copying of users' points to the site's own leaderboards, once the changes are made.
func (p *Patch) Rank(users []forum.ID) { p.ranked = append(p.ranked, users...) }

// Apply makes the changes, in a few transactions for each owner.
func (p *Patch) Apply(ctx context.Context) error {
	err := p.store.ApplyTogether(ctx, p)
	for _, fn := range p.then {
		if err == nil {
			err = fn(ctx)
		}
	}
	return err
}

// ApplyTogether makes many patches' changes with one visit to each owner, since many posts have the same authors.
// Each must still be applied, for the work that follows from it or, if this fails, for all of it.
func (s *Store) ApplyTogether(ctx context.Context, patches ...*Patch) error {
	byOwner := map[forum.ID][]func(*OwnerTx) error{}
	var ranked []forum.ID
	for _, p := range patches {
		for owner, ops := range p.ops {
			byOwner[owner] = append(byOwner[owner], ops...)
		}
		ranked = append(ranked, p.ranked...)
	}
	var jobs []*job
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) { // neighbours share pages
		for ops := range slices.Chunk(byOwner[owner], maxBatch) {
			jobs = append(jobs, s.ownerJob(owner, ops...))
		}
	}
	if err := s.submitPaced(ctx, jobs); err != nil {
		return err
	}
	if err := s.SyncRankings(ctx, ranked, s.Calendar().Own()); err != nil {
		return err
	}
	for _, p := range patches {
		clear(p.ops)
		p.ranked = nil
	}
	return nil
}
