// Package bench measures Storey over HTTP on loopback, each time beside a baseline in the same run.
package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

const clients = 64

// Options say what to measure.
type Options struct {
	Data     string        `default:"./data" placeholder:"DIR" help:"The scratch site goes in a new folder inside this one, so that it uses the same disk, and is then deleted (default: ${default})."`
	DB       string        `name:"db" placeholder:"URL" help:"Measure on this MySQL or Vitess database, which must hold no posts. It is left filled."`
	Redis    string        `placeholder:"URL" help:"Give the server this Redis."`
	Kafka    string        `placeholder:"HOST:PORT" help:"Give the server this broker."`
	Comments int           `default:"100000" help:"Comments on the big post, from 2,000."`
	Round    time.Duration `default:"2s" help:"Length of one round."`
	Rounds   int           `default:"5" help:"Rounds of Storey and of its baseline, taken in turn."`
	Only     []string      `enum:"import,uncached,page,html,listeners,search,busy,likes,lag,write,sustained,leaderboard,moving" help:"Run only some of: ${enum}. The last two run only when they are named."`

	Out io.Writer `kong:"-"`
}

// Validate refuses options that would measure nothing.
func (o *Options) Validate() error {
	if o.Comments < 2000 || o.Rounds < 1 || o.Round <= 0 {
		return errors.New("--comments must be 2000 or more, and --round and --rounds above zero")
	}
	return nil
}

type bench struct {
	Options
	dir      string
	storage  []string // the flags that name the scratch site
	secret   string
	big      forum.ID // the post that the loads write to
	database *store.Store
}

// Run fills a scratch site and measures it. It fails if any answer was wrong.
func Run(ctx context.Context, options Options) error {
	if err := os.MkdirAll(options.Data, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(options.Data, "bench-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{Options: options, dir: dir, storage: []string{"--data", filepath.Join(dir, "site")}, secret: rand.Text() + rand.Text()}
	fmt.Fprintf(b.Out, "%d cores, shared with %d clients. The big post has %d comments of %d characters, %d%% of them replies.\n\n",
		runtime.NumCPU(), clients, b.Comments, commentLength, replyPercent)

	if slices.Contains(b.Only, "moving") { // on sites of its own
		if err := b.moving(ctx); err != nil || len(b.Only) == 1 {
			return err
		}
	}
	if b.database, err = openEmpty(ctx, store.Options{Dir: b.storage[1], URL: b.DB, Connections: 8}); err != nil {
		return err
	}
	defer b.database.Close()
	b.storage = append(b.storage, "--db", b.DB)
	s, filled, err := b.newSite(ctx, b.storage, "--redis", b.Redis, "--kafka", b.Kafka)
	if err != nil {
		return err
	}
	defer s.stop()
	b.big = s.bigID
	b.printImport("Import", filled)
	for _, scenario := range scenarios {
		if b.chosen(scenario.name) {
			if err := scenario.run(b, ctx, s); err != nil {
				return fmt.Errorf("%s: %w", scenario.name, err)
			}
		}
	}
	if err := b.verify(ctx, s, b.storage); err != nil || !slices.Contains(b.Only, "leaderboard") {
		return err
	}
	return b.leaderboards(ctx) // last, since a recount of so many users takes long
}

// openEmpty refuses a database that may be a real site's.
func openEmpty(ctx context.Context, options store.Options) (*store.Store, error) {
	db, err := store.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	posts, err := db.PostIDs(ctx, 0, 1)
	if len(posts) > 0 {
		err = errors.New("the database that --db names already holds posts; give the benchmark an empty one")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (b *bench) printImport(title string, result imported) {
	fmt.Fprintf(b.Out, "%s: %.0f comments a second", title, float64(result.comments)/result.elapsed.Seconds())
	if result.peakMemory > 0 {
		fmt.Fprintf(b.Out, ", %d MiB at most", result.peakMemory>>20)
	}
	fmt.Fprint(b.Out, "\n\n")
}

// comparison is a load on Storey and the load that it is measured against.
type comparison struct {
	title, baselineName string
	subject, baseline   *load
	// beside runs with the subject only.
	beside *load
}

// compare takes the two in turn, so that a change in the machine's speed falls on both.
func (b *bench) compare(ctx context.Context, c comparison) error {
	var subject, baseline, beside sample
	for range b.Rounds {
		if err := b.catchUp(ctx); err != nil { // or the last round's events would slow the baseline
			return err
		}
		baseline.add(c.baseline.run(ctx, b.Round))
		var running sync.WaitGroup
		if c.beside != nil {
			running.Go(func() { beside.add(c.beside.run(ctx, b.Round)) })
		}
		subject.add(c.subject.run(ctx, b.Round))
		running.Wait()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return b.report(c, subject, baseline, beside)
}

func (b *bench) report(c comparison, subject, baseline, beside sample) error {
	fmt.Fprintf(b.Out, "%s: %.2f of the baseline's rate\n", c.title, subject.rate()/baseline.rate())
	b.printSample("Storey", &subject)
	if c.beside != nil {
		b.printSample("the writes meanwhile", &beside)
	}
	b.printSample(c.baselineName, &baseline)
	fmt.Fprintln(b.Out)
	return errors.Join(subject.firstError, baseline.firstError, beside.firstError)
}

func (b *bench) printSample(name string, s *sample) {
	millis := func(p float64) float64 { return s.percentile(p).Seconds() * 1000 }
	fmt.Fprintf(b.Out, "  %-30s %8.0f/s   p50 %7.2f ms   p99 %7.2f ms   %d errors\n", name, s.rate(), millis(0.5), millis(0.99), s.errors)
}
