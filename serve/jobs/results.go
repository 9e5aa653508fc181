package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"qtr/qa/batch"
	"qtr/serve/api"
)

// pollInterval is how soon one process notices what another has written.
const pollInterval = 100 * time.Millisecond

// errTaskGone reports a task that was cancelled, or finished by another worker.
var errTaskGone = errors.New("the task is no longer wanted")

// store replaces a task by its results.
func (q *Queue) store(ctx context.Context, task taskRef, rows []api.Row) error {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	failed := 0
	for _, row := range rows {
		// A score that is not a number has no JSON, and trying again would not give it one.
		if err := encoder.Encode(row); err != nil {
			row = api.Row{Row: batch.Row{ID: row.ID, Bug: row.Bug, Error: err.Error()}}
			_ = encoder.Encode(row) // Only strings are left.
		}
		if row.Error != "" {
			failed++
		}
	}
	err := q.db.transact(ctx, func(tx *sql.Tx) error {
		// Updating the job first locks it, so results appear in the order of their line numbers.
		var lastLine int
		err := tx.QueryRowContext(ctx, `UPDATE qtr_job SET done = done + $2, failed = failed + $3,
			finished = CASE WHEN done + $2 = total THEN `+q.db.now+` END
			WHERE id = $1 AND finished IS NULL RETURNING done`, task.Job, len(rows), failed).Scan(&lastLine)
		if err != nil {
			return err
		}
		err = tx.QueryRowContext(ctx, "DELETE FROM qtr_task WHERE job = $1 AND number = $2 RETURNING number", task.Job, task.Number).Scan(new(int))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO qtr_result VALUES ($1, $2, $3)", task.Job, lastLine, lines.String())
		return err
	})
	if errors.Is(err, sql.ErrNoRows) {
		return errTaskGone
	}
	return err
}

// Results passes a job's results to emit as JSON Lines, without the first skip lines.
// Their order never changes. With follow, it returns only when the job has finished.
func (q *Queue) Results(ctx context.Context, id string, skip int, follow bool, emit func(lines string) error) error {
	for {
		job, err := q.Get(ctx, id)
		if err != nil {
			return err
		}
		for skip < job.Done {
			// One row at a time, so that a slow reader never holds a connection.
			var lines string
			var lastLine int
			err := q.use(ctx, queryTimeout, func(ctx context.Context) error {
				return q.db.QueryRowContext(ctx, "SELECT last_line, lines FROM qtr_result WHERE job = $1 AND last_line > $2 ORDER BY last_line LIMIT 1",
					id, skip).Scan(&lastLine, &lines)
			})
			if err != nil {
				return err
			}
			for seen := skip - (lastLine - strings.Count(lines, "\n")); seen > 0; seen-- {
				_, lines, _ = strings.Cut(lines, "\n")
			}
			if err := emit(lines); err != nil {
				return err
			}
			skip = lastLine
		}
		if job.State != Running {
			q.db.erase(ctx) // Whoever has all the results may count on the patches being gone.
			return nil
		}
		if !follow {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
