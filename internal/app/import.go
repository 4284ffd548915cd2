package app

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/transfer"
)

// Import writes a plan to a site, which a server may be serving, and delivers the events that follow.
func Import(ctx context.Context, storage Storage, log *slog.Logger, plan *transfer.Plan, options transfer.LoadOptions) (report *transfer.Report, err error) {
	if _, err := os.Stat(filepath.Join(storage.Data, store.SQLiteFile)); options.DryRun && storage.DB == "" && errors.Is(err, os.ErrNotExist) {
		// A dry run leaves no new database behind.
		if storage.Data, err = os.MkdirTemp("", "storey-dry-run-*"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(storage.Data)
	}
	site, err := Open(ctx, storage, log)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, site.Close()) }()
	if options.DryRun {
		return transfer.Load(ctx, site.Store, plan, options)
	}
	if err := site.LeaseNode(ctx); err != nil {
		return nil, err
	}
	if report, err = transfer.Load(ctx, site.Store, plan, options); err != nil {
		return nil, err
	}
	return report, site.Outbox.Drain(ctx)
}
