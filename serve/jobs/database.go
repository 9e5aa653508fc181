package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // Registers the driver.
)

// formatVersion is the layout of qtr's tables and of the JSON in them.
const formatVersion = 1

// Times are seconds since 1970 on the database's clock, which every machine shares.
// A task is one bug's unjudged candidates; it turns into a result in one transaction.
const schema = `
CREATE TABLE qtr_job (
	id TEXT PRIMARY KEY,
	total INTEGER NOT NULL,
	done INTEGER NOT NULL DEFAULT 0,
	failed INTEGER NOT NULL DEFAULT 0,
	created DOUBLE PRECISION NOT NULL,
	retention DOUBLE PRECISION NOT NULL,
	finished DOUBLE PRECISION);
CREATE TABLE qtr_task (
	job TEXT NOT NULL REFERENCES qtr_job ON DELETE CASCADE,
	number INTEGER NOT NULL,
	input TEXT NOT NULL,
	PRIMARY KEY (job, number));
CREATE TABLE qtr_result (
	job TEXT NOT NULL REFERENCES qtr_job ON DELETE CASCADE,
	last_line INTEGER NOT NULL,
	lines TEXT NOT NULL,
	PRIMARY KEY (job, last_line));
CREATE TABLE qtr_worker (
	id TEXT PRIMARY KEY,
	expires DOUBLE PRECISION NOT NULL);`

// errInUse reports a SQLite file that belongs to another process.
var errInUse = errors.New("another qtr is using it; choose another file, or PostgreSQL to share jobs")

// A database is SQLite or PostgreSQL, with the little that differs between them.
type database struct {
	*sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// now is an SQL expression for the time.
	now string
	// lock keeps other processes from a SQLite file; it is nil for PostgreSQL.
	lock *flock.Flock
}

// IsPostgres tells whether a location names a PostgreSQL database rather than a SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

func openDatabase(ctx context.Context, location string, log *slog.Logger) (*database, error) {
	open := openSQLite
	if IsPostgres(location) {
		open = openPostgres
	} else if strings.Contains(location, "://") {
		return nil, errors.New("give a file name or a postgres:// URL")
	}
	db, err := open(location)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx, log); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

func openPostgres(location string) (*database, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil {
		// The library's message quotes the URL, and cannot always find the password in a broken one.
		return nil, errors.New("cannot read the URL; write it as postgres://USER:PASSWORD@HOST:PORT/NAME")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = queryTimeout
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(8)
	pool.SetMaxIdleConns(8)
	return &database{DB: pool, driver: riverdatabasesql.New(pool), now: "CAST(extract(epoch FROM clock_timestamp()) AS DOUBLE PRECISION)"}, nil
}

func openSQLite(location string) (*database, error) {
	path, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errInUse
	}
	// Jobs hold private code, and SQLite would create a file that all may read.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	options := url.Values{"_txlock": {"immediate"}, "_pragma": {"busy_timeout(10000)", "foreign_keys(1)", "journal_mode(WAL)", "journal_size_limit(8388608)"}}
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+options.Encode())
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	pool.SetMaxOpenConns(1) // As River's driver asks.
	return &database{DB: pool, driver: riversqlite.New(pool), now: "unixepoch('subsec')", lock: lock}, nil
}

func (db *database) isPostgres() bool { return db.lock == nil }

func (db *database) close() error {
	err := db.Close()
	if !db.isPostgres() {
		err = errors.Join(err, db.lock.Close())
	}
	return err
}

// transact runs work in a transaction, which it commits unless work fails.
func (db *database) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It has nothing to do after Commit.
	if db.isPostgres() {
		// A machine that vanishes now would otherwise keep its locks until TCP gives up.
		if _, err := tx.ExecContext(ctx, "SET LOCAL idle_in_transaction_session_timeout = '30s'"); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Keys of PostgreSQL's advisory locks.
const (
	migrationLock = 0x71747200 + iota
	submissionLock
)

// exclude makes other processes wait for key until tx ends.
func (db *database) exclude(ctx context.Context, tx *sql.Tx, key int64) error {
	if !db.isPostgres() {
		return nil
	}
	_, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", key)
	return err
}

// migrate creates or upgrades the tables. Several processes may start at once.
func (db *database) migrate(ctx context.Context, log *slog.Logger) error {
	if db.isPostgres() {
		// River migrates in transactions of its own, so the lock needs another.
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // It only holds the lock.
		if err := db.exclude(ctx, tx, migrationLock); err != nil {
			return err
		}
	}
	if err := db.transact(ctx, func(tx *sql.Tx) error { return createTables(ctx, tx) }); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(db.driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func createTables(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS qtr_format (version INTEGER NOT NULL)"); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(version), 0) FROM qtr_format").Scan(&version); err != nil {
		return err
	}
	if version > formatVersion {
		return fmt.Errorf("it has format %d and this qtr reads up to %d; upgrade qtr", version, formatVersion)
	}
	if version > 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, fmt.Sprintf("%s INSERT INTO qtr_format VALUES (%d);", schema, formatVersion))
	return err
}
