package screen

import (
	"context"

	"github.com/storey/storey/internal/forum"
)

func (s *Screen) loadPolicies(ctx context.Context) error {
	boards, err := s.parts.Store.ReviewedBoards(ctx)
	if err != nil {
		return err
	}
	policies := make(map[string]forum.Policy, len(boards))
	for _, board := range boards {
		policies[board.Slug] = board.Policy
	}
	s.policies.Store(&policies)
	return nil
}

// boardOf may keep a post's board for good, since it never changes.
func (s *Screen) boardOf(ctx context.Context, t Submission) (string, error) {
	if t.Board != "" {
		return t.Board, nil
	}
	if board, known := s.boards.GetIfPresent(t.Post); known {
		return board, nil
	}
	board, err := s.parts.Store.BoardOf(ctx, t.Post)
	if board != "" {
		s.boards.Set(t.Post, board)
	}
	return board, err
}

// heldByPolicy returns why the board holds the text, if it does.
func (s *Screen) heldByPolicy(ctx context.Context, actor forum.Actor, t Submission) (reason string, err error) {
	policies := *s.policies.Load()
	if len(policies) == 0 {
		return "", nil
	}
	board, err := s.boardOf(ctx, t)
	switch policies[board] {
	case forum.HoldAll:
		return "this board holds everything for a moderator", nil
	case forum.HoldFirst:
		if trusted, err := s.parts.Store.Trusted(ctx, actor.ID, board); !trusted {
			return "this board holds what newcomers write for a moderator", err
		}
	}
	return "", err
}
