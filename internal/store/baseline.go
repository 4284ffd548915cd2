package store

import (
	"context"
	"errors"
	"path/filepath"
)

// Baseline is the plain way to write, which the benchmark measures Storey against.
type Baseline struct {
	// Write stores one text durably, in a transaction of its own.
	Write func(ctx context.Context, text string) error
	Close func() error
}

// LoneCommits opens a scratch SQLite database in dir, as durable as Storey's, that takes one row a commit.
func LoneCommits(ctx context.Context, dir string) (Baseline, error) {
	path, err := filepath.Abs(filepath.Join(dir, "baseline.db"))
	if err != nil {
		return Baseline{}, err
	}
	db, err := sqlitePool(path, 1, "journal_mode(WAL)")
	if err != nil {
		return Baseline{}, err
	}
	if _, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, body TEXT NOT NULL)`); err != nil {
		return Baseline{}, errors.Join(err, db.Close())
	}
	return Baseline{Close: db.Close, Write: func(ctx context.Context, text string) error {
		_, err := db.ExecContext(ctx, `INSERT INTO texts (body) VALUES (?)`, text)
		return err
	}}, nil
}
