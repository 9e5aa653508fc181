package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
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

// A database is SQLite or PostgreSQL, with the little that differs between them.
type database struct {
	*sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// now is an SQL expression for the time.
	now string
	// file is nil for PostgreSQL.
	file *file
}

func openDatabase(ctx context.Context, location string, log *slog.Logger) (db *database, err error) {
	switch {
	case IsPostgres(location):
		db, err = openPostgres(location)
	case isFile(location):
		if db, err = openSQLite(ctx, location); err != nil {
			err = fmt.Errorf("%s: %w", location, err)
		}
	default:
		err = errLocation
	}
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx, log); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

func openPostgres(location string) (*database, error) {
	config, err := pgx.ParseConfig(strings.TrimSpace(location))
	// The library's messages quote these fields, and a missing space puts the password into one.
	if err != nil || strings.Contains(strings.ToLower(config.Host+config.User+config.Database), "password=") {
		return nil, errLocation
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = queryTimeout
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(8)
	pool.SetMaxIdleConns(8)
	return &database{DB: pool, driver: riverdatabasesql.New(pool), now: "CAST(extract(epoch FROM clock_timestamp()) AS DOUBLE PRECISION)"}, nil
}

func (db *database) isPostgres() bool { return db.file == nil }

func (db *database) close() error {
	if db.isPostgres() {
		return db.Close()
	}
	return errors.Join(db.Close(), db.file.close())
}

// check fails if what is written now would be gone at the next start.
func (db *database) check() error {
	if db.isPostgres() {
		return nil
	}
	return db.file.check()
}

// erase removes the last copies of deleted rows from a SQLite file. PostgreSQL's vacuum sees to its own.
func (db *database) erase(ctx context.Context) {
	if !db.isPostgres() && db.file.hasLog() {
		// It neither waits for another program's reading nor reports it: the next call tries again.
		_, _ = db.ExecContext(context.WithoutCancel(ctx), "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA "+busyTimeout)
	}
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
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil || db.isPostgres() {
		return err
	}
	return db.eraseFreePages(ctx)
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
