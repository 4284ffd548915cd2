package moderation

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
)

// MaxDecisions is how many items one request may decide.
const MaxDecisions = 100

// Decision is the same for posts and comments, whose statuses differ.
type Decision string

// The decisions. Approving something that is public dismisses its reports.
const (
	Approve Decision = "approve"
	Remove  Decision = "remove"
)

// Target is an item as a moderator saw it.
type Target struct {
	Subject
	Revision *int64 `json:"revision,omitempty"`
}

// Outcome is the item's new status, or why it has none.
type Outcome struct {
	Subject
	Status forum.Status `json:"status,omitempty"`
	Code   string       `json:"code,omitempty" doc:"The error that this item alone got"`
	Detail string       `json:"detail,omitempty"`
}

// Decide applies one decision to many items, each by itself. After an error it is safe to send them all again.
func (s *Service) Decide(ctx context.Context, actor forum.Actor, decision Decision, reason string, targets []Target) ([]Outcome, error) {
	if err := cmp.Or(
		actor.CheckModerator("decide on the queue"), forum.CheckChoice("decision", decision, Approve, Remove),
		forum.CheckCount("items", len(targets), MaxDecisions), forum.CheckLength("reason", reason, forum.MaxReasonLength),
	); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(targets))
	var group errgroup.Group
	group.SetLimit(16)
	for i, target := range targets {
		group.Go(func() error {
			status, err := s.decide(ctx, actor, decision, target.Subject, discussion.Change{Reason: reason, Revision: target.Revision})
			outcomes[i] = Outcome{Subject: target.Subject, Status: status}
			if refusal, ok := errors.AsType[*forum.Error](err); ok && refusal.Kind != forum.Unavailable {
				outcomes[i], err = Outcome{Subject: target.Subject, Code: refusal.Code, Detail: refusal.Message}, nil
			}
			return err
		})
	}
	return outcomes, group.Wait()
}

func (s *Service) decide(ctx context.Context, actor forum.Actor, decision Decision, subject Subject, change discussion.Change) (forum.Status, error) {
	if change.Status = forum.Published; subject.Comment != 0 {
		if decision == Remove {
			change.Status = forum.ModeratorRemoved
		}
		comment, err := s.Discussion.MoveComment(ctx, actor, subject.Post, subject.Comment, change)
		return comment.Status, err
	}
	posts, err := s.Store.Posts(ctx, []forum.ID{subject.Post})
	switch post := posts[subject.Post]; {
	case err != nil:
		return "", err
	case post == nil || post.Status == forum.Draft: // its author has withdrawn it
		return "", forum.ErrNoPost
	case decision == Remove:
		change.Status = forum.Hidden
	case post.Public():
		change.Status = post.Status
	}
	post, err := s.Discussion.MovePost(ctx, actor, subject.Post, change)
	return post.Status, err
}
