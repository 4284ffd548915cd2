package store

import (
	"context"
	"maps"
	"slices"

	"github.com/storey/storey/internal/forum"
)

// Trust is what an event does to its author's standing in a post.
type Trust int

// The changes of standing.
const (
	TrustUnchanged Trust = iota
	TrustGained
	TrustLost
)

// TrustOf says what a move to a status does.
func TrustOf(to forum.Status) Trust {
	switch to {
	case forum.Published:
		return TrustGained
	case forum.ModeratorRemoved, forum.SystemBlocked, forum.Hidden:
		return TrustLost
	default:
		return TrustUnchanged
	}
}

// NoteParticipants records that users have written in a post.
func (s *Store) NoteParticipants(ctx context.Context, post forum.ID, users map[forum.ID]Trust) error {
	p := s.NewPatch(true)
	if err := p.CompareParticipants(ctx, post, users); err != nil {
		return err
	}
	return p.Apply(ctx)
}

// CompareParticipants adds what is news of that.
func (p *Patch) CompareParticipants(ctx context.Context, post forum.ID, users map[forum.ID]Trust) error {
	known, before := map[forum.ID]bool{}, p.rows
	_, err := listIn(p.store.reader(ctx), scanInto(known), slices.Sorted(maps.Keys(users)), `SELECT user_id, trusted FROM participants WHERE post_id = ? AND user_id IN`, post)
	var board string
	for user, change := range users {
		trusted := change == TrustGained
		if was, found := known[user]; !found || change != TrustUnchanged && was != trusted {
			p.add(user, func(tx *OwnerTx) error {
				return tx.db.upsert(`participants (user_id, post_id, board, trusted)`, [][]any{{user, post, board, trusted}}, tx.db.overwrite("trusted"))
			})
		}
	}
	if err == nil && p.rows > before {
		board, err = p.store.BoardOf(ctx, post)
	}
	return err
}

// BoardOf returns a post's board, which is empty when there is no such post.
func (s *Store) BoardOf(ctx context.Context, post forum.ID) (string, error) {
	board, _, err := one(s.reader(ctx), scanString, `SELECT board FROM posts WHERE id = ?`, post)
	return board, err
}

// Trusted reports whether something that a user wrote on a board was published and stayed so.
func (s *Store) Trusted(ctx context.Context, user forum.ID, board string) (bool, error) {
	_, found, err := one(s.reader(ctx), scanID, `SELECT post_id FROM participants WHERE user_id = ? AND board = ? AND trusted = 1 LIMIT 1`, user, board)
	return found, err
}

// PostsWith returns the posts that a user wrote or commented on.
func (s *Store) PostsWith(ctx context.Context, user forum.ID) ([]forum.ID, error) {
	return listAll(s.reader(ctx), scanID, itself, 0, `SELECT post_id FROM participants WHERE user_id = ? AND post_id > ? ORDER BY post_id`, user)
}

// Participants returns those of the users who have written in a post.
func (s *Store) Participants(ctx context.Context, post forum.ID, users []forum.ID) ([]forum.ID, error) {
	return listIn(s.reader(ctx), scanID, users, `SELECT user_id FROM participants WHERE post_id = ? AND user_id IN`, post)
}
