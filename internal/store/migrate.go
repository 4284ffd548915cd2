package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/storey/storey/internal/forum"
)

//go:embed migrations
var migrations embed.FS

// migration brings one database up to date.
type migration struct {
	db        *sql.DB
	dialect   goose.Dialect
	folder    string
	table     string
	forbidden bool
	// lock keeps other processes from migrating at the same time.
	lock func() (unlock func(), err error)
}

func (m migration) run(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations/"+m.folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(m.dialect, m.db, files, goose.WithTableName(m.table))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	// Most starts end here, with no lock and no right to change tables. A new database has no such table.
	var current int64
	err = m.db.QueryRowContext(ctx, `SELECT MAX(version_id) FROM `+m.table).Scan(&current)
	switch {
	case current == known:
		return nil
	case current > known:
		return fmt.Errorf("its schema is version %d and this Storey knows up to %d: run a newer release", current, known)
	case m.forbidden:
		return errors.Join(fmt.Errorf("its schema is version %d and this Storey needs %d: run storey migrate", current, known), err)
	}
	unlock, err := m.lock()
	if err != nil {
		return err
	}
	defer unlock()
	_, err = provider.Up(ctx)
	return err
}

func migrateSQLite(ctx context.Context, path string, forbidden bool) error {
	// Turning the log on needs the lock too, so it is held throughout.
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return err
	}
	defer unlock()
	db, err := sql.Open("sqlite", sqliteDSN(path, "busy_timeout(30000)", "journal_mode(WAL)"))
	if err != nil {
		return err
	}
	defer db.Close()
	held := func() (func(), error) { return func() {}, nil }
	return migration{db: db, dialect: goose.DialectSQLite3, folder: "sqlite", table: goose.DefaultTablename, forbidden: forbidden, lock: held}.run(ctx)
}

func migrateMySQL(ctx context.Context, config *mysql.Config, forbidden bool) error {
	config = config.Clone()
	config.ReadTimeout = 0 // changing a large table takes as long as it takes
	version, err := serverVersion(ctx, config)
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok && failure.Number == errUnknownDatabase && !forbidden {
		if failed := createDatabase(ctx, config); failed != nil {
			return errors.Join(err, failed)
		}
		version, err = serverVersion(ctx, config)
	}
	if err != nil {
		return err
	}
	m := migration{dialect: goose.DialectMySQL, folder: "mysql", table: goose.DefaultTablename, forbidden: forbidden}
	var settings []string
	if strings.Contains(version, "Vitess") {
		m.table, settings = quoted(config.DBName)+"."+m.table, []string{"SET transaction_mode = 'multi'"}
	}
	if m.db, err = mysqlPool(config, 3, settings...); err != nil {
		return err
	}
	defer m.db.Close()
	m.lock = func() (func(), error) {
		return namedLock(ctx, m.db, "storey "+forum.DigestOf(config.DBName).Owner().String())
	}
	return m.run(ctx)
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func serverVersion(ctx context.Context, config *mysql.Config) (version string, err error) {
	db, err := mysqlPool(config, 1)
	if err != nil {
		return "", err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, `SELECT @@version`).Scan(&version)
	return version, err
}

func createDatabase(ctx context.Context, config *mysql.Config) error {
	server := config.Clone()
	server.DBName = ""
	db, err := mysqlPool(server, 1)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, `CREATE DATABASE IF NOT EXISTS `+quoted(config.DBName))
	return err
}

// namedLock waits for a lock that the server frees if this process dies.
func namedLock(ctx context.Context, db *sql.DB, name string) (unlock func(), err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	for held := false; !held; {
		if err := conn.QueryRowContext(ctx, `SELECT GET_LOCK(?, 5)`, name).Scan(&held); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return func() {
		_, _ = conn.ExecContext(ctx, `SELECT RELEASE_LOCK(?)`, name) // closing the pool frees it too
		_ = conn.Close()
	}, nil
}
