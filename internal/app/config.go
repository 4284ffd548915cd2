// Package app holds Storey's configuration, wires its parts together, and starts and stops them.
package app

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/storey/storey/internal/account"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
)

// Storage says where a site is kept.
type Storage struct {
	Data string `default:"./data" placeholder:"DIR" help:"Folder of the database and the secrets; created when missing (default: ${default})."`
}

// StoreOptions opens the site with every consumer of events.
func (s Storage) StoreOptions() store.Options {
	return store.Options{Dir: s.Data, Consumers: []string{forum.FeedConsumer}}
}

// Signing says how tokens are signed.
type Signing struct {
	JWTSecret string `name:"jwt-secret" placeholder:"SECRET" help:"Secret that the host product signs its HS256 tokens with. Without it, one is generated and kept in the data folder."`
}

// Secret returns the secret that was given, or else that of the data folder.
func (s Signing) Secret(storage Storage) (string, error) {
	if s.JWTSecret != "" {
		return s.JWTSecret, nil
	}
	return account.StoredSecret(storage.Data)
}

// Config is the one table of the server's options.
type Config struct {
	Storage `embed:""`
	Signing `embed:""`

	Listen           string        `default:"127.0.0.1:8080" help:"Address to serve on."`
	RateLimits       string        `default:"on" enum:"on,off" help:"off is for load tests. This release has no per-user limits to switch off; it sheds overload either way."`
	MaxCommentLength int           `default:"20000" help:"Most characters in a comment, up to 100,000."`
	FixedBoards      bool          `help:"Let only admins create boards. Otherwise posting to a new board creates it."`
	CacheMB          uint32        `name:"cache-mb" default:"64" help:"Memory for cached pages, in MiB; 0 turns the cache off."`
	CheckEvery       time.Duration `default:"6h" help:"How often the server recounts everything; 0 for never."`

	// Trace, when set, sees every SQL statement.
	Trace func(query string, args []any) `kong:"-"`
}

// Validate refuses options that are out of range.
func (c *Config) Validate() error {
	if c.MaxCommentLength < 1 || c.MaxCommentLength > forum.MaxPostLength {
		return fmt.Errorf("--max-comment-length must be from 1 to %d", forum.MaxPostLength)
	}
	if c.CheckEvery < 0 {
		return fmt.Errorf("--check-every must not be negative")
	}
	return nil
}

// Version is that of the running build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return "(devel)"
}
