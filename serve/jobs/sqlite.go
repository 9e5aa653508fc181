package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrInUse reports a SQLite file that another process has open. Servers must not
// share one: they may differ in model, and in where they send code.
var ErrInUse = errors.New("another program is using it")

const busyTimeout = "busy_timeout(10000)"

// A file is a SQLite database that this process alone uses.
type file struct {
	// path has no links in it.
	path string
	lock *flock.Flock
	// holder is an idle connection. While it is open, others find the file in use, and its write-ahead log stays.
	holder *sql.DB
	// parts are the database and that log as they were opened, by path.
	parts map[string]fs.FileInfo
	lost  atomic.Bool
}

func openSQLite(ctx context.Context, location string) (*database, error) {
	path, err := createFile(location)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, lock: flock.New(path + ".lock")}
	if err := f.claim(ctx); err != nil {
		return nil, errors.Join(err, f.close())
	}
	pool := f.connect(busyTimeout, "foreign_keys(1)", "secure_delete(1)")
	return &database{DB: pool, driver: riversqlite.New(pool), now: "unixepoch('subsec')", file: f}, nil
}

// createFile makes the file if it is missing, and returns its one real path.
func createFile(location string) (string, error) {
	path, err := filepath.Abs(location)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err != nil {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		// Jobs hold private code, and SQLite would create a file that all may read.
		created, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return "", err
		}
		if err := created.Close(); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(path)
}

// connect returns a pool of one connection, as River's driver asks. It never creates the file.
func (f *file) connect(pragmas ...string) *sql.DB {
	options := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": pragmas}
	pool, _ := sql.Open("sqlite", "file:"+url.PathEscape(f.path)+"?"+options.Encode()) // It fails only for an unknown driver.
	pool.SetMaxOpenConns(1)
	return pool
}

// claim makes the file this process's own. The lock file decides between servers that start together.
// SQLite's own lock finds those that came by a hard link, or whose lock file was deleted.
func (f *file) claim(ctx context.Context) error {
	if locked, err := f.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return ErrInUse
	}
	probe := f.connect("locking_mode(EXCLUSIVE)")
	_, err := probe.ExecContext(ctx, "BEGIN EXCLUSIVE; COMMIT; PRAGMA journal_mode = WAL")
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_BUSY {
		err = ErrInUse
	}
	if err := errors.Join(err, probe.Close()); err != nil {
		return err
	}
	f.holder, f.parts = f.connect(busyTimeout), map[string]fs.FileInfo{}
	if _, err := f.holder.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema"); err != nil {
		return err
	}
	for _, path := range []string{f.path, f.logPath()} {
		if f.parts[path], err = os.Stat(path); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) logPath() string { return f.path + "-wal" }

// hasLog tells whether anything has been written since the log was last emptied.
func (f *file) hasLog() bool {
	info, err := os.Stat(f.logPath())
	return f.check() != nil || err != nil || info.Size() > 0
}

// check fails for good once a part has been deleted, moved, replaced or emptied. SQLite itself would go on writing.
func (f *file) check() error {
	for path, opened := range f.parts {
		now, err := os.Stat(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err != nil || !os.SameFile(opened, now) || path == f.path && now.Size() == 0 {
			f.lost.Store(true)
		}
	}
	if f.lost.Load() {
		return fmt.Errorf("%s was deleted, moved or replaced; restart qtr", f.path)
	}
	return nil
}

func (f *file) close() (err error) {
	if f.holder != nil {
		err = f.holder.Close()
	}
	return errors.Join(err, f.lock.Close())
}

// padding goes before a task's JSON. SQLite copies the first page of a row about as its table changes,
// and secure_delete misses some of those copies; the rest of the row stays in one place.
func (db *database) padding() string {
	if db.isPostgres() {
		return ""
	}
	const pageSize = 4096
	return strings.Repeat(" ", pageSize)
}

// eraseFreePages rewrites, once, a file in which an earlier qtr left deleted patches.
func (db *database) eraseFreePages(ctx context.Context) error {
	var erased bool
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&erased); err != nil || erased {
		return err
	}
	_, err := db.ExecContext(ctx, "UPDATE qtr_task SET input = $1 || input; VACUUM; PRAGMA user_version = 1", db.padding())
	db.erase(ctx)
	return err
}
