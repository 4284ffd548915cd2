package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/storey/storey/internal/backup"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/media"
	"github.com/storey/storey/internal/outbox"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/transfer"
)

// Importing says what to import, and how.
type Importing struct {
	Path, Board string
	DryRun      bool
	transfer.ReadOptions
	Images media.Place
}

// Import reads an input whole, and only then writes it to a site, which a server may be serving.
func Import(ctx context.Context, storage Storage, log *slog.Logger, in Importing) (*transfer.Report, error) {
	write, input, err := in.read(ctx, storage)
	if err != nil {
		return nil, fmt.Errorf("%w\nNothing was imported", err)
	}
	defer input.Close()
	if _, err := os.Stat(filepath.Join(storage.Data, store.SQLiteFile)); in.DryRun && storage.DB == "" && errors.Is(err, os.ErrNotExist) {
		// A dry run leaves no new database behind.
		if storage.Data, err = os.MkdirTemp("", "storey-dry-run-*"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(storage.Data)
	}
	storage.NoUpgrade = in.DryRun
	site, err := Open(ctx, storage, log)
	if err != nil {
		return nil, err
	}
	site.Outbox.Policy = outbox.BulkPolicy
	report, err := write(site)
	switch err = errors.Join(err, site.Close()); {
	case err == nil || in.DryRun || errors.Is(err, backup.ErrNotEmpty):
		return report, err
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	return nil, fmt.Errorf("%w\nWhat was imported is kept; run the same command again to finish", err)
}

// read returns what writes the input.
func (in Importing) read(ctx context.Context, storage Storage) (func(*Site) (*transfer.Report, error), io.Closer, error) {
	board, err := forum.BoardSlug(in.Board)
	if err != nil {
		return nil, nil, err
	}
	file, err := backup.Open(in.Path)
	if errors.Is(err, backup.ErrForeign) {
		plan, err := transfer.Read(ctx, in.Path, in.ReadOptions)
		return func(site *Site) (*transfer.Report, error) {
			return site.load(ctx, plan, transfer.LoadOptions{Board: board, DryRun: in.DryRun, Progress: in.Progress})
		}, plan, err
	} else if err != nil {
		return nil, nil, err
	}
	files, err := in.Images.Files(storage.Data)
	if err == nil && (board != forum.DefaultBoard || len(in.Rewrite) > 0 || in.URLMap != "") {
		err = errors.New("an export of Storey's keeps its boards and addresses, so --board, --rewrite and --url-map do not apply")
	}
	var verified *backup.Verified
	if err == nil {
		verified, err = file.Verify(ctx, in.Progress)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return func(site *Site) (*transfer.Report, error) {
		return backup.Site{Store: site.Store, Checker: site.Checker, Files: files, Progress: in.Progress}.Import(ctx, verified, in.DryRun)
	}, file, nil
}

// load also delivers the events that follow.
func (s *Site) load(ctx context.Context, plan *transfer.Plan, options transfer.LoadOptions) (*transfer.Report, error) {
	if options.DryRun {
		return transfer.Load(ctx, s.Store, plan, options)
	}
	if err := s.LeaseNode(ctx); err != nil {
		return nil, err
	}
	report, err := transfer.Load(ctx, s.Store, plan, options)
	if err != nil {
		return nil, err
	}
	return report, s.Outbox.Finish(ctx, options.Progress("indexing", 0))
}

// Export writes a site to a file.
func Export(ctx context.Context, storage Storage, images media.Place, log *slog.Logger, path string, progress transfer.Progress) (done backup.Exported, err error) {
	files, err := images.Files(storage.Data)
	if err != nil {
		return done, err
	}
	site, err := Open(ctx, storage, log)
	if err != nil {
		return done, err
	}
	done, err = backup.Site{Store: site.Store, Files: files, Progress: progress}.Export(ctx, path)
	return done, errors.Join(err, site.Close())
}
