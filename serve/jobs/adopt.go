package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Adopt moves in the jobs of dir's 1.db, 2.db and so on, which earlier releases kept one for each server.
// A file that is in use or unreadable is logged, and left for the next time.
func (q *Queue) Adopt(ctx context.Context, dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		q.options.Log.Warn("cannot look for earlier jobs", "error", err)
	}
	for _, entry := range entries {
		number, isDatabase := strings.CutSuffix(entry.Name(), ".db")
		if _, err := strconv.Atoi(number); err != nil || !isDatabase {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if err := q.adoptFile(ctx, path); err != nil {
			q.options.Log.Warn("left earlier jobs where they are until the next start", "file", path, "error", err)
		} else {
			q.options.Log.Info("moved in earlier jobs", "file", path)
		}
	}
}

// adoptFile deletes the file only when its jobs are safe here, so a crash at any point loses none.
func (q *Queue) adoptFile(ctx context.Context, path string) error {
	earlier, err := openDatabase(ctx, path, riverLog(q.options.Log))
	if err != nil {
		return err
	}
	err = q.db.transact(ctx, func(tx *sql.Tx) error { return q.copyJobs(ctx, earlier, tx) })
	if err := errors.Join(err, earlier.close()); err != nil {
		return err
	}
	return errors.Join(os.Remove(path), os.RemoveAll(path+".lock"))
}

func (q *Queue) copyJobs(ctx context.Context, from *database, tx *sql.Tx) error {
	ids, err := column[string](ctx, from, "SELECT id FROM qtr_job ORDER BY created")
	if err != nil {
		return err
	}
	for _, id := range ids {
		var copied bool
		if err := tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM qtr_job WHERE id = $1)", id).Scan(&copied); err != nil {
			return err
		}
		if !copied {
			if err := q.copyJob(ctx, from, tx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *Queue) copyJob(ctx context.Context, from *database, tx *sql.Tx, id string) error {
	for _, rows := range [][2]string{{"qtr_job", "id"}, {"qtr_result", "job"}, {"qtr_task", "job"}} {
		if err := copyRows(ctx, from, tx, rows[0], rows[1], id); err != nil {
			return err
		}
	}
	numbers, err := column[int](ctx, from, "SELECT number FROM qtr_task WHERE job = $1 ORDER BY number", id)
	if err != nil {
		return err
	}
	return q.deliver(ctx, tx, id, numbers)
}

// copyRows copies the rows of a table whose key is id. Opening has given both databases the same columns.
func copyRows(ctx context.Context, from *database, tx *sql.Tx, table, key, id string) error {
	rows, err := from.QueryContext(ctx, fmt.Sprintf("SELECT * FROM %s WHERE %s = $1", table, key), id)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	values, places := make([]any, len(names)), make([]string, len(names))
	for i := range names {
		values[i], places[i] = new(any), fmt.Sprint("$", i+1)
	}
	insert := fmt.Sprintf("INSERT INTO %s VALUES (%s)", table, strings.Join(places, ", "))
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, insert, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}

// column returns the answer to a query for one column.
func column[T any](ctx context.Context, db *database, query string, args ...any) (values []T, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
