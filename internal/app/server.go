package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/storey/storey/internal/account"
	"github.com/storey/storey/internal/api"
	"github.com/storey/storey/internal/cache"
	"github.com/storey/storey/internal/discussion"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/limit"
	"github.com/storey/storey/internal/live"
	"github.com/storey/storey/internal/moderation"
	"github.com/storey/storey/internal/redis"
	"github.com/storey/storey/internal/screen"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/upkeep"
	"github.com/storey/storey/internal/web"
)

// drainTimeout is how long requests in progress get after a signal to stop.
const drainTimeout = 25 * time.Second

// limiterBytes holds the rate limits of about 100,000 active users.
const limiterBytes = 64 << 20

// Server is a site that is ready to serve.
type Server struct {
	*Site
	// Pages are the patterns of the routes that are not the API's.
	Pages []string

	address    string
	listener   net.Listener
	http       *http.Server
	accounts   *account.Service
	discussion *discussion.Service
	live       *live.Hub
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
	reviewers, err := config.Reviewers(config.PublicURL)
	if err != nil {
		return err
	}
	cacheBytes := uint64(config.CacheMB) << 20
	bodyBytes := cacheBytes / 8
	pages := cache.New(cacheBytes-bodyBytes, func(ctx context.Context, post forum.ID) (forum.Version, error) { return s.Store.PostVersion(ctx, post) })
	options := config.StoreOptions(log)
	options.Replicas = config.DBReplica
	options.Serving, options.Changed = true, func(c store.Change) { pages.Changed(c.Post, c.Retracts) }
	if s.Site, err = open(ctx, options, log); err != nil {
		return err
	}
	if err := s.LeaseNode(ctx); err != nil {
		return err
	}
	s.warn(ctx, config, secret)
	var shared *redis.Client
	if config.Redis != "" {
		if shared, err = s.share(ctx, config.Redis, secret, pages); err != nil {
			return err
		}
	}
	parts := screen.Parts{Store: s.Store, Limiter: limit.New(limiterBytes, shared), Log: log, Secret: secret, Reviewers: reviewers.Any()}
	checks, err := screen.New(ctx, parts, config.Options)
	if err != nil {
		return err
	}
	if s.accounts, err = account.New(s.Store, checks, log, secret, config.Accounts); err != nil {
		return err
	}
	s.discussion = discussion.New(s.Store, checks, log, discussion.Settings{
		MaxCommentLength: config.MaxCommentLength, FixedBoards: config.FixedBoards, BodyCacheBytes: bodyBytes,
	})
	moderators := &moderation.Service{Store: s.Store, Screen: checks, Discussion: s.discussion, Log: log, ReportsToHold: config.ReportsToHold}
	checker := &upkeep.Checker{Store: s.Store}
	hub, mux := live.New(s.discussion, config.MaxListeners), http.NewServeMux()
	s.address = cmp.Or(config.PublicURL, s.URL())
	s.Pages = web.Mount(mux, web.Services{
		Accounts: s.accounts, Discussion: s.discussion, Screen: checks, Moderation: moderators, Pages: pages, Log: log, Options: config.Site,
		Proxies: config.TrustedProxy, PublicURL: config.PublicURL, Serves: slices.Contains(config.Roles, api.OtherRole),
	})
	s.http = &http.Server{
		Handler: api.New(mux, api.Services{
			Accounts: s.accounts, Discussion: s.discussion, Screen: checks, Moderation: moderators, Live: hub, Checker: checker, Pages: pages, Log: log,
			Proxies: config.TrustedProxy, Roles: config.Roles, Ready: s.ready, Version: Version(),
		}),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	s.live = hub

	s.every(live.PollEvery, "look for changes on open pages", hub.Poll)
	s.every(discussion.ViewInterval, "write view counts", s.discussion.FlushViews)
	s.every(screen.RefreshEvery, "read the bans, policies and word lists", checks.Refresh)
	if slices.Contains(config.Roles, "workers") {
		s.work(checker.CheckJob(config.CheckEvery, log), upkeep.ExpiryJob(s.Store))
		s.every(500*time.Millisecond, "remove what banned users wrote", moderators.Sweep)
		if reviewers.Any() {
			s.every(200*time.Millisecond, "ask the outside reviewers", func(ctx context.Context) error { return moderators.Review(ctx, reviewers) })
		}
	}
	return nil
}

// warn logs the settings that would break a promise.
func (s *Server) warn(ctx context.Context, config Config, secret string) {
	if len(secret) < 32 {
		s.log.Warn("the JWT secret is under 32 bytes, so anyone who holds a token could guess it")
	}
	if config.DB != "" && config.JWTSecret == "" {
		s.log.Warn("the JWT secret comes from the data folder; nodes that do not share it need the same --jwt-secret")
	}
	if err := s.Store.PingReplicas(ctx); err != nil {
		s.log.Warn("a replica does not answer, so the primary takes its reads for now", "error", err)
	}
	if syncs, err := s.Store.SyncsCommits(ctx); err != nil {
		s.log.Warn("cannot tell whether the database syncs each commit", "error", err)
	} else if !syncs {
		s.log.Warn("the database does not sync each commit, so its crash can lose acknowledged writes; set innodb_flush_log_at_trx_commit and sync_binlog to 1")
	}
}

func (s *Server) share(ctx context.Context, address, secret string, pages *cache.Cache) (*redis.Client, error) {
	epoch, err := s.Store.Epoch(ctx)
	if err != nil {
		return nil, err
	}
	// A copy of the database has the same epoch, and must not meet the original's pages.
	site := forum.DigestOf(epoch.String(), s.Store.Name(), secret).Owner()
	client, err := redis.New(address, "storey:"+site.String()+":", s.log)
	if err != nil {
		return nil, err
	}
	run := pages.Share(client, Version())
	s.background(func(ctx context.Context) {
		defer client.Close()
		run(ctx)
	})
	return client, nil
}

func (s *Server) work(jobs ...upkeep.Job) {
	s.background(s.Outbox.Run)
	for _, job := range jobs {
		if job.Every > 0 {
			s.background(func(ctx context.Context) { job.Keep(ctx, s.Store, s.log) })
		}
	}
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

// SetupLink returns the link that makes the first admin, or nothing once there is one.
func (s *Server) SetupLink(ctx context.Context) (string, error) {
	token, err := s.accounts.SetupToken(ctx)
	if token == "" {
		return "", err
	}
	return s.address + "/setup?token=" + token, err
}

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
	s.live.Close()
	s.accounts.Close()
	return errors.Join(err, s.discussion.FlushViews(draining), s.Close())
}
