package harness

import (
	"database/sql"
	"path/filepath"
	"slices"
	"testing"

	"modernc.org/sqlite"

	"github.com/storey/storey/internal/app"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/upkeep"
)

// Database is an empty database for one test. When the test ends, a recount must agree with it.
type Database struct {
	Storage app.Storage
	// Damaged excuses a test that leaves the database broken on purpose from the recount.
	Damaged bool

	t   testing.TB
	sql *sql.DB
}

// NewDatabase returns an empty database.
func NewDatabase(t testing.TB) *Database {
	db := &Database{t: t, Storage: app.Storage{Data: t.TempDir()}}
	var err error
	db.sql, err = sql.Open("sqlite", filepath.Join(db.Storage.Data, store.SQLiteFile)+"?_pragma=busy_timeout(30000)")
	Check(t, err)
	t.Cleanup(func() {
		Check(t, db.sql.Close())
		if !db.Damaged && !t.Failed() {
			if run := db.Recount(upkeep.Options{}); run.Drifted > 0 {
				t.Errorf("the closing recount differs: %+v", run.Examples)
			}
		}
	})
	return db
}

// Flags name the database to a command, and are followed by more.
func (db *Database) Flags(more ...string) []string {
	return append([]string{"--data", db.Storage.Data}, more...)
}

// ServeFlags are those of a server for tests, followed by more.
func (db *Database) ServeFlags(more ...string) []string {
	return slices.Concat(db.Flags("--listen=127.0.0.1:0", "--jwt-secret", Secret, "--rate-limits=off"), more)
}

// Exec changes the database behind the application's back.
func (db *Database) Exec(query string, args ...any) {
	db.t.Helper()
	_, err := db.sql.Exec(query, args...)
	Check(db.t, err)
}

// Number runs a query that returns one number.
func (db *Database) Number(query string, args ...any) (n int64) {
	db.t.Helper()
	Check(db.t, db.sql.QueryRow(query, args...).Scan(&n))
	return n
}

// Key is an id as the database stores it.
func Key(id string) int64 {
	parsed, _ := forum.ParseID(id)
	return int64(parsed)
}

// Work runs a statement, undoes it, and returns how many database pages it visited.
func (db *Database) Work(s Statement) int64 {
	db.t.Helper()
	ctx := db.t.Context()
	conn, err := db.sql.Conn(ctx)
	Check(db.t, err)
	defer conn.Close()
	visited := func() (total int64) {
		Check(db.t, conn.Raw(func(raw any) error {
			for _, counter := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
				n, _, err := raw.(sqlite.DBStatus).Status(counter, false)
				if total += int64(n); err != nil {
					return err
				}
			}
			return nil
		}))
		return total
	}
	run := func(query string, args ...any) {
		rows, err := conn.QueryContext(ctx, query, args...)
		Check(db.t, err)
		defer rows.Close()
		for rows.Next() {
		}
		Check(db.t, rows.Err())
	}
	run("BEGIN IMMEDIATE")
	defer run("ROLLBACK")
	before := visited()
	run(s.Query, s.Args...)
	return visited() - before
}
