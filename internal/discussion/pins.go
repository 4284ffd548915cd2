package discussion

import (
	"context"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// Pin shows a published comment above a post's first page, or stops doing so.
func (s *Service) Pin(ctx context.Context, actor forum.Actor, post, id forum.ID, pinned bool) error {
	if err := actor.CheckModerator("pin a comment"); err != nil {
		return err
	}
	return s.write(ctx, actor, post, store.Needs{Comment: id}, func(tx *store.PostTx) error {
		p, err := visiblePost(tx, actor)
		if err != nil {
			return err
		}
		c, err := tx.Comment(id)
		if err == nil && pinned {
			err = p.CheckPin(c)
		}
		if err == nil {
			tx.SetPinned(c, actor.ID, pinned)
		}
		return err
	})
}
