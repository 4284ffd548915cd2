package moderation

import (
	"context"
	"time"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// banSpread is how long other nodes may take to learn of a ban, and also how long the outbox usually takes.
const banSpread = 1500 * time.Millisecond

// Sweep removes what the users of new bans wrote. It can be stopped and repeated, also by two nodes at once.
func (s *Service) Sweep(ctx context.Context) error {
	bans, err := s.Store.DueRemovals(ctx)
	if err != nil {
		return err
	}
	for _, ban := range bans {
		again := ban.CreatedAt.Add(2 * banSpread) // for what got in while the ban was spreading
		if again <= forum.Now() {
			again = 0
		}
		posts, err := s.Store.PostsWith(ctx, ban.User)
		for i := 0; err == nil && i < len(posts); i++ {
			err = s.sweepPost(ctx, ban, posts[i])
		}
		if err != nil {
			return err
		}
		if err := s.Store.FinishRemoval(ctx, ban, again); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) sweepPost(ctx context.Context, ban forum.Ban, id forum.ID) error {
	const atOnce = 200
	for {
		var comments []forum.ID
		err := s.Store.ReadPost(ctx, id, func(snap *store.Snapshot) (err error) {
			comments, err = snap.Standing(ban.User, atOnce)
			return err
		})
		if err != nil {
			return err
		}
		err = s.Store.WritePost(ctx, id, store.Needs{}, func(tx *store.PostTx) error { return removeAll(tx, ban, comments) })
		if err != nil || len(comments) < atOnce {
			return err
		}
	}
}

func removeAll(tx *store.PostTx, ban forum.Ban, comments []forum.ID) error {
	move := forum.Move{To: forum.ModeratorRemoved, By: forum.Moderator, Operator: ban.Moderator, Reason: "removed with all that its author wrote"}
	for _, id := range comments {
		c, err := tx.Comment(id)
		if err == nil && c.Stands() {
			err = tx.MoveComment(c, move)
		}
		if err != nil {
			return err
		}
	}
	post, err := tx.Post()
	if err != nil || post.AuthorID != ban.User || !post.Public() && post.Status != forum.PendingReview {
		return err
	}
	move.To = forum.Hidden
	return tx.MovePost(move, tx.Now())
}
