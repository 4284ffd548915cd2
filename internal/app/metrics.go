package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Watching are the options for seeing a node.
type Watching struct {
	MetricsListen string        `placeholder:"ADDRESS" help:"Serve Prometheus's /metrics and /debug/pprof/ here, such as 127.0.0.1:9090. Keep it private."`
	SampleEvery   time.Duration `default:"10s" help:"How often a cached page is compared with the database; 0 for never."`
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
