package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/storey/storey/internal/breaker"
	"github.com/storey/storey/internal/cache"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/gate"
	"github.com/storey/storey/internal/known"
	"github.com/storey/storey/internal/monitor"
	"github.com/storey/storey/internal/redis"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/switches"
)

// Defences are the options for overload and outages.
type Defences struct {
	gate.Options `embed:""`
	Breakers     breaker.Options `embed:"" prefix:"breaker-"`
	StaleFor     time.Duration   `default:"10m" help:"While the database is down or the level is 3, serve a cached page for this long after it was last known to be right."`
	KnownIDsMB   uint16          `name:"known-ids-mb" default:"32" help:"Most memory for the filter that keeps unknown ids from the database, in MiB; 0 turns it off."`
	DrainDelay   time.Duration   `default:"0s" help:"On SIGTERM, fail /readyz and go on serving for this long first, so that a load balancer can take the node out."`
	WarmPages    uint32          `default:"10000" help:"Most pages to load after a start or a Redis flush, within 90 seconds."`
}

// Watching are the options for seeing a node.
type Watching struct {
	MetricsListen string        `placeholder:"ADDRESS" help:"Serve Prometheus's /metrics and /debug/pprof/ here, such as 127.0.0.1:9090. Keep it private."`
	SampleEvery   time.Duration `default:"10s" help:"How often a cached page is compared with the database; 0 for never."`
}

// keepSwitches reads the switches before anything else is started, and keeps each place in step by itself, since any may hang.
func (s *Server) keepSwitches(ctx context.Context, places ...switches.Place) {
	for _, place := range places {
		sync := func(ctx context.Context) error {
			_ = s.switches.Sync(ctx, place) // the others carry the switches meanwhile, and the breakers tell of it
			return nil
		}
		_ = sync(ctx)
		s.every(switches.SyncEvery, "", sync)
		s.atStop = append(s.atStop, sync)
	}
}

func (s *Server) defend(config Config, shared *redis.Client, registry *prometheus.Registry) {
	v := &s.services
	ids := known.New(s.Store, shared, s.log, uint(config.KnownIDsMB)<<20)
	v.Gate = gate.New(config.Defences.Options, gate.Parts{
		Switches: s.switches, Database: s.Store.Breaker(), Known: ids, Proxies: config.TrustedProxy, Metrics: registry, Log: s.log, Unlimited: config.RateLimits == "off",
	})
	v.Pages.Defences = cache.Defences{Frozen: v.Gate.Frozen, StaleFor: config.StaleFor, Reachable: s.Store.Breaker().WhileClosed, MayLoad: v.Gate.MayLoad}
	v.Pages.SampleEvery = config.SampleEvery
	v.Monitor = &monitor.Monitor{Store: s.Store, Outbox: s.Outbox, Gate: v.Gate, Pages: v.Pages, Breakers: s.breakers}
	s.background(ids.Run)
	s.every(store.ProbeEvery, "", func(ctx context.Context) error { s.Store.Probe(ctx); return nil })
	s.every(time.Minute, "", func(context.Context) error { v.Gate.Forgive(); return nil })
	s.every(monitor.LookEvery, "measure the consumers' lag", v.Monitor.Look)
	s.every(monitor.RecordEvery, "", v.Monitor.Record)
	s.every(monitor.RecordEvery, "look for parked events", v.Monitor.Survey)
}

func (s *Server) serveMetrics(ctx context.Context, address string, registry *prometheus.Registry) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("--metrics-listen: %w", err)
	}
	s.MetricsURL = "http://" + listener.Addr().String() + "/metrics"
	server := &http.Server{Handler: s.services.Monitor.Handler(registry), ReadHeaderTimeout: 10 * time.Second}
	s.background(func(ctx context.Context) {
		defer context.AfterFunc(ctx, func() { _ = server.Close() })()
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("serve the metrics", "error", err)
		}
	})
	return nil
}

// Switching says which switches to set, and how to reach the nodes.
type Switching struct {
	Storage
	Signing
	Redis  string
	Values map[string]int
}

// SetSwitches returns the switches, and for each place that holds them whether it could be reached.
func SetSwitches(ctx context.Context, in Switching, board *switches.Board) (forum.Switches, map[string]error, error) {
	if _, err := board.Now().Changes(in.Values); err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(filepath.Join(in.Data, store.SQLiteFile)); in.DB == "" && err != nil {
		return nil, nil, fmt.Errorf("there is no site in %s; give the server's --data, or its --db", in.Data)
	}
	places, outcomes := []switches.Place{switches.InFolder(in.Data)}, map[string]error{}
	// What is set must outrank all that is found, so it is set again after each place has been read.
	round := func(ctx context.Context) {
		for _, reading := range []bool{true, false} {
			for _, place := range places {
				outcomes[place.Name] = board.Sync(ctx, place)
			}
			if reading {
				_ = board.Set(in.Values)
			}
		}
	}
	if in.Redis != "" {
		secret, err := in.Secret(in.Storage)
		if err != nil {
			return nil, nil, err
		}
		client, err := redis.New(in.Redis, "", 0, nil)
		if err != nil {
			return nil, nil, err
		}
		defer client.Close()
		places = append(places, switches.InRedis(client, store.NameIn(in.DB), secret))
	}
	round(ctx) // before the database, which may take long to fail
	brief, cancel := context.WithTimeout(ctx, 4*time.Second)
	defer cancel()
	in.MustExist = true
	db, err := store.Open(brief, in.StoreOptions(board.Log))
	if outcomes[switches.InDatabase(nil).Name] = err; err == nil {
		defer db.Close()
		places = append(places, switches.InDatabase(db))
		round(brief)
	}
	return board.Now(), outcomes, nil
}
