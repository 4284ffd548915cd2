package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/storey/storey/internal/forum"
)

// readPatience outlasts a reshard's cut-over, and is short enough that readers of a dead database do not pile up.
const readPatience = 8 * time.Second

var errDatabaseAway = forum.Refuse(forum.Unavailable, "database_unavailable", "the database is not answering; try again, with the same Idempotency-Key for a create")

func unavailable(cause error) error { return fmt.Errorf("%w: %w", errDatabaseAway, cause) }

func (d *dialect) backoff(attempt int) time.Duration {
	if d.oneWriter {
		return 0 // SQLite has waited already
	}
	return rand.N(time.Millisecond << min(attempt+1, 8))
}

// retryRead runs a read again for as long as its failures may pass.
func (d *dialect) retryRead(ctx context.Context, read func() error) error {
	began := time.Now()
	for attempt := 0; ; attempt++ {
		err := read()
		if err == nil || forum.KindOf(err) != 0 || !d.transient(err) {
			return err
		}
		if time.Since(began) > readPatience || ctx.Err() != nil {
			return unavailable(err)
		}
		time.Sleep(d.backoff(attempt))
	}
}
