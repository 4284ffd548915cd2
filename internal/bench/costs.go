package bench

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// figures returns a server's counters and gauges, each summed over its labels. It has none without an address for them.
func (s *server) figures() (map[string]float64, error) {
	figures, c := map[string]float64{}, &client{}
	if s.metrics == "" {
		return figures, nil
	}
	defer c.close()
	body, err := c.do(request{address: s.metrics, method: http.MethodGet, path: "/metrics"}, http.StatusOK)
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(string(body)))
	for name, family := range families {
		for _, m := range family.GetMetric() {
			figures[name] += m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	return figures, err
}

const queriesFigure = "storey_db_queries_total"

// noteIdling measures the queries that a server makes with no requests, which are then left out of their cost.
func (s *server) noteIdling(length time.Duration) error {
	before, err := s.figures()
	if err != nil {
		return err
	}
	time.Sleep(length)
	after, err := s.figures()
	s.idleQueries = (after[queriesFigure] - before[queriesFigure]) / length.Seconds()
	return err
}

// measure runs a load, and reports its speed and what it cost the server, background work included.
func (b *bench) measure(ctx context.Context, s *server, name string, l *load, length time.Duration) (Result, error) {
	before, err := s.figures()
	if err != nil {
		return Result{}, err
	}
	done := l.run(ctx, length)
	after, err := s.figures()
	if err != nil {
		return Result{}, err
	}
	r, answers := resultOf(name, &done), float64(max(len(done.latencies)+done.refused, 1))
	r.Offered, r.Memory = l.perSecond, after["process_resident_memory_bytes"]/1e6
	r.CPU = (after["process_cpu_seconds_total"] - before["process_cpu_seconds_total"]) * 1e6 / answers
	r.Queries = max(after[queriesFigure]-before[queriesFigure]-s.idleQueries*done.elapsed.Seconds(), 0) / answers
	if b.record(r); ctx.Err() != nil {
		return r, ctx.Err()
	}
	return r, done.firstError
}
