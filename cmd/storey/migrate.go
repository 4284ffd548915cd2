package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/storey/storey/internal/app"
)

type migrateCommand struct {
	app.Storage `embed:""`
}

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) error {
	c.NoMigrate = false // it may be set in the environment for the other commands
	site, err := app.Open(ctx, c.Storage, log)
	if err != nil {
		return err
	}
	fmt.Println("The schema is up to date.")
	return site.Close()
}
