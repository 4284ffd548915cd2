package store

import (
	"context"
	"database/sql"

	"github.com/storey/storey/internal/forum"
)

// LookUpNames returns the ids that those of the names which are reserved stand for.
func (s *Store) LookUpNames(ctx context.Context, names []forum.Digest) (map[forum.Digest]forum.ID, error) {
	type reservation struct {
		name   forum.Digest
		target forum.ID
	}
	owners := make([]forum.ID, len(names))
	for i, name := range names {
		owners[i] = name.Owner()
	}
	found, err := listIn(s.reader(ctx), func(rows *sql.Rows, r *reservation) error {
		return rows.Scan((*digestColumn)(&r.name), (*int64)(&r.target))
	}, owners, `SELECT digest, target_id FROM names WHERE owner_id IN`)
	ids := make(map[forum.Digest]forum.ID, len(names))
	for _, r := range found {
		ids[r.name] = r.target
	}
	return ids, err
}

// ReserveNames returns the id that each name stands for, minting one for a new name. The caller
// then creates the row with that id; if it dies first, the next caller gets the same id.
func (s *Store) ReserveNames(ctx context.Context, names ...forum.Digest) (map[forum.Digest]forum.ID, error) {
	ids, err := s.LookUpNames(ctx, names)
	if err != nil {
		return nil, err
	}
	missing := unseen(ids, names)
	targets, jobs := make([]forum.ID, len(missing)), make([]*job, len(missing))
	for i, name := range missing {
		if targets[i], err = s.NewID(); err != nil {
			return nil, err
		}
		jobs[i] = claim(name, &targets[i])
	}
	if err := s.submitPaced(ctx, jobs); err != nil {
		return nil, err
	}
	for i, name := range missing {
		ids[name] = targets[i]
	}
	return ids, nil
}

// ClaimName reserves a name for something that has its id already, and returns the id that the name stands for.
func (s *Store) ClaimName(ctx context.Context, name forum.Digest, target forum.ID) (forum.ID, error) {
	err := s.submit(ctx, claim(name, &target))
	return target, err
}

// LookUpName returns the id that a name stands for, or zero.
func (s *Store) LookUpName(ctx context.Context, name forum.Digest) (forum.ID, error) {
	ids, err := s.LookUpNames(ctx, []forum.Digest{name})
	return ids[name], err
}

// claim replaces the target with the earlier one, if there is one.
func claim(name forum.Digest, target *forum.ID) *job {
	return &job{owner: name.Owner(), plain: func(db *session) error {
		added, err := db.affect(db.insertIgnore+` INTO names (owner_id, digest, target_id) VALUES (?, ?, ?)`, name.Owner(), name, *target)
		if err != nil || added > 0 {
			return err
		}
		winner, found, err := one(db, scanID, `SELECT target_id FROM names WHERE owner_id = ? AND digest = ?`, name.Owner(), name)
		if found {
			*target = winner
		}
		return err
	}}
}

// PassName makes a name that stands for one id stand for another or, with zero, for nothing.
func (s *Store) PassName(ctx context.Context, name forum.Digest, from, to forum.ID) error {
	const row = ` WHERE owner_id = ? AND digest = ? AND target_id = ?`
	return s.write(ctx, name.Owner(), func(db *session) error {
		if to == 0 {
			return db.exec(`DELETE FROM names`+row, name.Owner(), name, from)
		}
		return db.exec(`UPDATE names SET target_id = ?`+row, to, name.Owner(), name, from)
	})
}
