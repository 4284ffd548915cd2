package harness

import (
	"crypto/rand"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/storey/storey/internal/app"
	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/store"
	"github.com/storey/storey/internal/upkeep"
)

// Database is an empty database for one test. When the test ends, a recount must agree with it.
type Database struct {
	Storage app.Storage
	// Redis is given to every server on the database, unless it is empty.
	Redis string
	// Damaged excuses a test that leaves the database broken on purpose from the recount.
	Damaged bool
	// Sharded is true on Vitess.
	Sharded bool

	t       testing.TB
	sql     *sql.DB
	samples sync.Map // one set of arguments for each query, on Vitess
}

// NewDatabase returns an empty database: SQLite, unless STOREY_TEST_DB names a server.
// STOREY_TEST_REDIS adds Redis.
func NewDatabase(t testing.TB) *Database {
	db := NewDatabaseOn(t, os.Getenv("STOREY_TEST_DB"))
	db.Redis = os.Getenv("STOREY_TEST_REDIS")
	return db
}

// Vitess cannot make a keyspace for each test, so tests take turns with one.
var keyspace sync.Mutex

// NewDatabaseOn returns an empty database. A URL with no path names a MySQL or MariaDB server to
// create one on. One with a path names a Vitess keyspace, which is emptied.
func NewDatabaseOn(t testing.TB, server string) *Database {
	db := &Database{t: t, Storage: app.Storage{Data: t.TempDir(), DBConnections: 16}}
	db.Storage.Trace = db.sample
	switch {
	case server == "":
		var err error
		db.sql, err = sql.Open("sqlite", filepath.Join(db.Storage.Data, store.SQLiteFile)+"?_pragma=busy_timeout(30000)")
		Check(t, err)
	case strings.Count(server, "/") == 2:
		name, admin := "test_"+strings.ToLower(rand.Text()[:12]), Connect(t, server+"/mysql")
		_, err := admin.Exec("CREATE DATABASE " + name + " CHARACTER SET latin1") // Storey must not rely on the default
		Check(t, err)
		t.Cleanup(func() {
			_, err := admin.Exec("DROP DATABASE " + name)
			Check(t, err)
		})
		db.Storage.DB = server + "/" + name
		db.sql = Connect(t, db.Storage.DB)
	default:
		keyspace.Lock()
		t.Cleanup(keyspace.Unlock)
		db.Storage.DB, db.Sharded, db.sql = server, true, Connect(t, server)
		db.empty()
	}
	t.Cleanup(func() {
		defer db.sql.Close()
		defer db.checkRouting()
		if !db.Damaged && !t.Failed() {
			if run := db.Recount(upkeep.Options{}); run.Drifted > 0 {
				t.Errorf("the closing recount differs: %+v", run.Examples)
			}
		}
	})
	return db
}

// Connect opens a MySQL URL until the test ends.
func Connect(t testing.TB, url string) *sql.DB {
	config, err := store.MySQLConfig(url)
	Check(t, err)
	config.ReadTimeout = 0
	connector, err := mysql.NewConnector(config)
	Check(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { Check(t, db.Close()) })
	return db
}

func (db *Database) empty() {
	tables := db.Strings("SHOW TABLES")
	for _, shard := range db.Strings("SHOW VITESS_SHARDS") {
		one := Connect(db.t, db.Storage.DB+":"+shard[strings.Index(shard, "/")+1:])
		for _, table := range tables {
			for deleted := int64(1); deleted > 0 && table != "goose_db_version"; {
				result, err := one.Exec("DELETE FROM " + table + " LIMIT 5000")
				Check(db.t, err)
				deleted, _ = result.RowsAffected()
			}
		}
	}
}

// Flags name the database to a command, and are followed by more.
func (db *Database) Flags(more ...string) []string {
	return append([]string{"--data", db.Storage.Data, "--db", db.Storage.DB}, more...)
}

// ServeFlags are those of a server for tests, followed by more.
func (db *Database) ServeFlags(more ...string) []string {
	return slices.Concat(db.Flags("--listen=127.0.0.1:0", "--jwt-secret", Secret, "--rate-limits=off", "--redis", db.Redis), more)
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

// Strings runs a query that returns one column.
func (db *Database) Strings(query string, args ...any) (values []string) {
	db.t.Helper()
	rows, err := db.sql.Query(query, args...)
	Check(db.t, err)
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		Check(db.t, rows.Scan(&values[len(values)-1]))
	}
	Check(db.t, rows.Err())
	return values
}

// Key is an id as the database stores it.
func Key(id string) int64 {
	parsed, _ := forum.ParseID(id)
	return int64(parsed)
}
