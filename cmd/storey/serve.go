package main

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/storey/storey/internal/app"
)

type serveCommand struct {
	app.Config `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, log *slog.Logger) error {
	server, err := app.Start(ctx, c.Config, log)
	if err != nil {
		return err
	}
	sameSecret := "--data " + strconv.Quote(c.Data)
	if c.JWTSecret != "" {
		sameSecret = "--jwt-secret SECRET"
	}
	sameSite := "--data " + strconv.Quote(c.Data)
	if c.DB != "" {
		sameSite = "--db URL"
	}
	fmt.Printf(`Storey is serving on %[1]s

  Browse and try the API   %[1]s/docs/
  List the posts           curl %[1]s/api/v1/posts
  Get a token to post      storey token %[2]s --name "Your name"
  Bring in a blog          storey import %[3]s wordpress-export.xml

`, server.URL(), sameSecret, sameSite)
	return server.Serve(ctx)
}
