package discussion

import (
	"context"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// Post returns a post and its version.
func (s *Service) Post(ctx context.Context, viewer forum.Actor, id forum.ID) (post Post, version int64, err error) {
	version, err = s.show(ctx, s.store.ReadPost, viewer, id, func(snap *store.Snapshot, named Authors) error {
		key := revision{id, snap.Post().Revision}
		html, cached := s.bodies.GetIfPresent(key)
		if !cached {
			body, err := snap.Body()
			if err != nil {
				return err
			}
			html = body.HTML
			s.bodies.Set(key, html)
		}
		post = Post{Summary: named.summary(snap.Post(), viewer), BodyHTML: html}
		return nil
	})
	return post, version, err
}

// Counters returns a post's figures and its version, without reading its body.
func (s *Service) Counters(ctx context.Context, viewer forum.Actor, id forum.ID) (counters Counters, version int64, err error) {
	version, err = s.show(ctx, s.store.ReadPost, viewer, id, func(snap *store.Snapshot, _ Authors) error {
		counters = countersOf(snap.Post())
		return nil
	})
	return counters, version, err
}
