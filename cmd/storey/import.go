package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/storey/storey/internal/app"
	"github.com/storey/storey/internal/media"
	"github.com/storey/storey/internal/transfer"
)

type importCommand struct {
	Path        string `arg:"" help:"An export of WordPress, Disqus, Stack Exchange, Artalk or Storey, or CSV or JSON Lines; plain, in gzip or zip, or a folder of them."`
	app.Storage `embed:""`

	DryRun               bool   `help:"Report what would be imported, and write nothing."`
	Board                string `default:"general" help:"The board that new posts go to, which the widget's data-board must name. Those of an earlier import stay where they are."`
	JSON                 bool   `name:"json" help:"Print the report as JSON."`
	transfer.ReadOptions `embed:""`
	media.Place          `embed:"" group:"Images, for an export of Storey's"`
}

// importMemory makes the collector work harder before a large import's index of records doubles the heap.
const importMemory = 170 << 20

func (c *importCommand) Run(ctx context.Context, log *slog.Logger) error {
	if os.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(importMemory))
	}
	var bar progress
	c.Progress = bar.start
	report, err := app.Import(ctx, c.Storage, log, app.Importing{Path: c.Path, Board: c.Board, DryRun: c.DryRun, ReadOptions: c.ReadOptions, Images: c.Place})
	if bar.end(); err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	fmt.Print(report)
	return nil
}
