// Package moderation holds what happens after the local checks: reports, the queue and its decisions,
// outside reviewers, bans, word lists and the log of all that.
package moderation

import (
	"context"
	"log/slog"

	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/screen"
	"github.com/storey/storey/internal/store"
)

// Service is safe for concurrent use.
type Service struct {
	Store      *store.Store
	Screen     *screen.Screen
	Discussion *discussion.Service
	Log        *slog.Logger
	// ReportsToHold is how many readers' reports hold a comment; zero for never.
	ReportsToHold int
}

// Subject names a comment or, without one, a post.
type Subject struct {
	Post    forum.ID `json:"post_id"`
	Comment forum.ID `json:"comment_id,omitempty" doc:"Absent for the post itself"`
}

func subjectOf(post, id forum.ID) Subject {
	if id == post {
		return Subject{Post: post}
	}
	return Subject{Post: post, Comment: id}
}

func moderators(actor forum.Actor, what string) error {
	if !actor.Moderates() {
		return forum.OnlyBy("a moderator", what)
	}
	return nil
}

// LogLine is an action with who took it.
type LogLine struct {
	forum.Action
	Moderator *discussion.Author `json:"moderator"`
	Concerned *discussion.Author `json:"user,omitempty" doc:"Whom it concerns"`
}

// Actions returns the moderation log, newest first: one moderator's part, or with none, all.
func (s *Service) Actions(ctx context.Context, actor forum.Actor, moderator forum.ID, paging discussion.Paging) (page discussion.List[LogLine], err error) {
	if err := moderators(actor, "read the moderation log"); err != nil {
		return page, err
	}
	const list = "actions"
	after, err := forum.ParseCursor(list, paging.Cursor)
	if err != nil {
		return page, err
	}
	actions, err := s.Store.Actions(ctx, moderator, after, paging.Limit+1)
	if err != nil {
		return page, err
	}
	actions, page.NextCursor = forum.Cut(actions, paging.Limit, list, store.PlaceOfAction)
	named := discussion.Authors{}
	page.Items = make([]LogLine, len(actions))
	for i, action := range actions {
		page.Items[i] = LogLine{Action: action, Moderator: named.Of(action.Moderator)}
		if action.User != 0 {
			page.Items[i].Concerned = named.Of(action.User)
		}
	}
	return page, s.Discussion.Name(ctx, named)
}
