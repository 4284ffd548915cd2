package store

import "github.com/storey/storey/internal/forum"

// SetLike sets or clears a user's like of a comment, or of the post when c is nil, and returns the
// like count. The counter moves only when the row did.
func (tx *PostTx) SetLike(c *forum.Comment, user forum.ID, liked bool) (int64, error) {
	target, count := tx.id, &tx.post.LikeCount
	if c != nil {
		target, count = c.ID, &c.LikeCount
	}
	kind, shift := forum.Unliked, int64(-1)
	query, args := `DELETE FROM likes WHERE post_id = ? AND target_id = ? AND user_id = ?`, []any{tx.id, target, user}
	if liked {
		kind, shift = forum.Liked, 1
		query, args = tx.db.insertIgnore+` INTO likes (post_id, target_id, user_id, created_at) VALUES (?, ?, ?, ?)`, append(args, tx.now)
	}
	moved, err := tx.db.affect(query, args...)
	if moved > 0 {
		*count += shift
		tx.emit(forum.Event{Kind: kind, Subject: target, Actor: user})
	}
	return *count, err
}

// Liked returns those of the targets, the post or its comments, that user likes.
func (snap *Snapshot) Liked(user forum.ID, targets []forum.ID) ([]forum.ID, error) {
	return listIn(snap.db, scanID, targets, `SELECT target_id FROM likes WHERE post_id = ? AND user_id = ? AND target_id IN`, snap.row.ID, user)
}
