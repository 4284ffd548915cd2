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

// maxNamesakes bounds the users that one alias is looked up for.
const maxNamesakes = 100

// addAlias comes before the row that gives the user the name, so that the index is never short.
func (s *Store) addAlias(ctx context.Context, alias forum.Digest, user forum.ID) error {
	return s.submit(ctx, aliasJob(alias, user))
}

func aliasJob(alias forum.Digest, user forum.ID) *job {
	return &job{owner: alias.Owner(), plain: func(db *session) error {
		return db.exec(db.insertIgnore+` INTO aliases (owner_id, user_id) VALUES (?, ?)`, alias.Owner(), user)
	}}
}

func (s *Store) aliased(ctx context.Context, alias forum.ID) ([]forum.ID, error) {
	return list(s.reader(ctx), scanID, `SELECT user_id FROM aliases WHERE owner_id = ? ORDER BY user_id`+limitTo(maxNamesakes), alias)
}

// Namesakes returns the users who now have each of the names that anyone has. Guests are left out.
func (s *Store) Namesakes(ctx context.Context, names []forum.Digest) (map[forum.Digest][]forum.ID, error) {
	owners := make([]forum.ID, len(names))
	for i, name := range names {
		owners[i] = name.Owner()
	}
	var taken []forum.ID
	err := inChunks(owners, `SELECT owner_id FROM aliases WHERE owner_id IN`, nil, func(query string, args []any) error {
		some, err := list(s.reader(ctx), scanID, query+` GROUP BY owner_id`, args...) // vtgate would do a DISTINCT itself
		taken = append(taken, some...)
		return err
	})
	if err != nil {
		return nil, err
	}
	var ids []forum.ID
	for _, owner := range taken {
		some, err := s.aliased(ctx, owner)
		if ids = append(ids, some...); err != nil {
			return nil, err
		}
	}
	users, err := s.Users(ctx, ids)
	namesakes := map[forum.Digest][]forum.ID{}
	for id, user := range users {
		key := forum.NameKey(user.Name)
		namesakes[key] = append(namesakes[key], id)
	}
	return namesakes, err
}

// Participants returns those of the users who have written in a post.
func (s *Store) Participants(ctx context.Context, post forum.ID, users []forum.ID) ([]forum.ID, error) {
	return listIn(s.reader(ctx), scanID, users, `SELECT user_id FROM participants WHERE post_id = ? AND user_id IN`, post)
}
