package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/storey/storey/internal/account"
	"github.com/storey/storey/internal/api"
	"github.com/storey/storey/internal/cache"
	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/upkeep"
)

// drainTimeout is how long requests in progress get after a signal to stop.
const drainTimeout = 25 * time.Second

// Server is a site that is ready to serve.
type Server struct {
	*Site
	listener   net.Listener
	http       *http.Server
	accounts   *account.Service
	discussion *discussion.Service
}

// Start opens the site, binds the address and starts the background work. Call Serve next.
func Start(ctx context.Context, config Config, log *slog.Logger) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	s := &Server{listener: listener}
	if err := s.wire(ctx, config, log); err != nil {
		if s.Site != nil {
			err = errors.Join(err, s.Close())
		}
		return nil, errors.Join(err, listener.Close())
	}
	return s, nil
}

func (s *Server) wire(ctx context.Context, config Config, log *slog.Logger) error {
	secret, err := config.Secret(config.Storage)
	if err != nil {
		return err
	}
	if len(secret) < 32 {
		log.Warn("the JWT secret is under 32 bytes, so anyone who holds a token could guess it")
	}
	cacheBytes := uint64(config.CacheMB) << 20
	bodyBytes := cacheBytes / 8
	pages := cache.New(cacheBytes-bodyBytes, func(ctx context.Context, post forum.ID) (int64, error) { return s.Store.PostVersion(ctx, post) })
	options := config.StoreOptions()
	options.Serving, options.Trace, options.Changed = true, config.Trace, func(c store.Change) { pages.Changed(c.Post, c.Retracts) }
	if s.Site, err = open(ctx, options, log); err != nil {
		return err
	}
	if err := s.LeaseNode(ctx); err != nil {
		return err
	}
	s.accounts = account.New(s.Store, secret)
	s.discussion = discussion.New(s.Store, log, discussion.Settings{
		MaxCommentLength: config.MaxCommentLength, FixedBoards: config.FixedBoards, BodyCacheBytes: bodyBytes,
	})
	checker := &upkeep.Checker{Store: s.Store}
	s.http = &http.Server{
		Handler: api.New(api.Services{
			Accounts: s.accounts, Discussion: s.discussion, Checker: checker, Pages: pages, Log: log, Ready: s.ready, Version: Version(),
		}),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelError),
	}

	s.background(s.Outbox.Run)
	s.every(discussion.ViewInterval, "write view counts", s.discussion.FlushViews)
	for _, job := range []upkeep.Job{checker.CheckJob(config.CheckEvery, log), upkeep.ReceiptJob(s.Store)} {
		if job.Every > 0 {
			s.background(func(ctx context.Context) { job.Keep(ctx, s.Store, log) })
		}
	}
	return nil
}

var errNotReady = forum.Refuse(forum.Unavailable, "not_ready", "this node cannot reach its database")

func (s *Server) ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := s.Store.Ping(ctx); err != nil {
		return errors.Join(errNotReady, err)
	}
	_, err := s.Store.NewID()
	return err
}

// URL is where the server listens.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Serve answers requests until ctx ends. It then lets those in progress finish, and closes the site.
func (s *Server) Serve(ctx context.Context) error {
	failed := make(chan error, 1)
	go func() { failed <- s.http.Serve(s.listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if s.http.Shutdown(draining) != nil {
		s.log.Warn("closing the connections whose requests did not finish in time")
		err = errors.Join(err, s.http.Close())
	}
	s.accounts.Close()
	return errors.Join(err, s.discussion.FlushViews(draining), s.Close())
}
