package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/storey/storey/internal/forum"
)

// Mentions holds whom each post or comment names.
type Mentions map[forum.ID][]forum.ID

// Mentions returns those of some subjects, the post or its comments.
func (snap *Snapshot) Mentions(subjects []forum.ID) (Mentions, error) {
	all := Mentions{}
	for some := range slices.Chunk(subjects, 256) {
		_, err := listIn(snap.db, func(rows *sql.Rows, subject *forum.ID) error {
			var user forum.ID
			err := rows.Scan(subject, &user)
			all[*subject] = append(all[*subject], user)
			return err
		}, some, `SELECT subject_id, user_id FROM mentions WHERE post_id = ? AND subject_id IN`, snap.row.ID)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// AddMentions records some in a post.
func (s *Store) AddMentions(ctx context.Context, post forum.ID, added Mentions) error {
	var jobs []*job
	for subject, users := range added {
		for _, user := range users {
			jobs = append(jobs, &job{owner: post, plain: func(db *session) error {
				return db.exec(db.insertIgnore+` INTO mentions (post_id, subject_id, user_id) VALUES (?, ?, ?)`, post, subject, user)
			}})
		}
	}
	return s.submitPaced(ctx, jobs)
}
