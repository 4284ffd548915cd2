package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/storey/storey/internal/app"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/transfer"
)

type importCommand struct {
	Path        string `arg:"" help:"An export (.xml), plain or in gzip or zip, or a folder of them."`
	app.Storage `embed:""`

	DryRun bool   `help:"Report what would be imported, and write nothing."`
	Board  string `default:"general" help:"The board that new posts go to."`
	Source string `placeholder:"SITE" help:"The site that the records belong to, when not the address in the file: its old address after a move, or any name for a second site at one address."`
	JSON   bool   `name:"json" help:"Print the report as JSON."`
}

func (c *importCommand) Run(ctx context.Context, log *slog.Logger) error {
	board, err := forum.BoardSlug(c.Board)
	if err != nil {
		return err
	}
	var bar progress
	plan, err := transfer.Read(ctx, c.Path, transfer.ReadOptions{Source: c.Source, Progress: bar.start})
	if bar.end(); err != nil {
		return fmt.Errorf("%w\nNothing was imported", err)
	}
	defer plan.Close()
	report, err := app.Import(ctx, c.Storage, log, plan, transfer.LoadOptions{Board: board, DryRun: c.DryRun, Progress: bar.start})
	if bar.end(); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		return fmt.Errorf("%w\nWhat was imported is kept; run the same command again to finish", err)
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	fmt.Print(report)
	return nil
}
