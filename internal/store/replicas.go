package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/storey/storey/internal/forum"
)

// A replica gets replicaTimeout for a read, and after a failure is left alone for replicaRest.
const (
	replicaTimeout = time.Second
	replicaRest    = 5 * time.Second
)

type replica struct {
	db     *sql.DB
	failed atomic.Pointer[time.Time]
}

func (s *Store) openReplicas() error {
	for _, address := range s.options.Replicas {
		config, err := MySQLConfig(address)
		if err != nil {
			return fmt.Errorf("a replica: %w", err)
		}
		db, err := mysqlPool(config, s.options.Connections/2, readerSettings...)
		if err != nil {
			return err
		}
		s.replicas = append(s.replicas, &replica{db: db})
	}
	return nil
}

// anyReplica returns one that has not failed lately, or nil.
func (s *Store) anyReplica() *replica {
	for _, i := range rand.Perm(len(s.replicas)) {
		if failed := s.replicas[i].failed.Load(); failed == nil || time.Since(*failed) > replicaRest {
			return s.replicas[i]
		}
	}
	return nil
}

var errReplicaBehind = errors.New("the replica is behind")

// ReadPostAnywhere is ReadPost on a replica, if one has reached the version that the primary has now.
// The view count, which raises no version, may be old.
func (s *Store) ReadPostAnywhere(ctx context.Context, id forum.ID, fn func(*Snapshot) error) error {
	r := s.anyReplica()
	if r == nil {
		return s.ReadPost(ctx, id, fn)
	}
	needed, err := s.PostVersion(ctx, id)
	if err != nil {
		return err
	}
	if needed.Current == 0 {
		return forum.ErrNoPost
	}
	brief, cancel := context.WithTimeout(ctx, replicaTimeout)
	defer cancel()
	reached := false
	err = s.snapshot(brief, r.db, id, func(snap *Snapshot) error {
		if reached = snap.row.Version >= needed.Current; !reached {
			return errReplicaBehind
		}
		return fn(snap)
	})
	refused := forum.KindOf(err) != 0
	if err == nil || reached && refused || ctx.Err() != nil {
		return err
	}
	if !refused && !errors.Is(err, errReplicaBehind) {
		r.failed.Store(new(time.Now()))
		s.options.Log.Warn("a replica failed, so the primary takes its reads for now", "error", err)
	}
	return s.ReadPost(ctx, id, fn)
}

// PingReplicas reports those that do not answer.
func (s *Store) PingReplicas(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, replicaTimeout)
	defer cancel()
	for _, r := range s.replicas {
		err = errors.Join(err, r.db.PingContext(ctx))
	}
	return err
}
