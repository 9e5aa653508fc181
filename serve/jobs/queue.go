// Package jobs keeps batches in SQLite or PostgreSQL and works through them on River.
//
// River delivers each task at least once. Its results are stored in the
// transaction that deletes the task, so every candidate gets exactly one.
package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"qtr/serve/api"
)

// Defaults of [Options].
const (
	DefaultRetention  = 24 * time.Hour
	DefaultMaxPending = 500_000
)

// These turn a database that hangs into an error.
const (
	queryTimeout = 10 * time.Second
	// writeTimeout allows for the largest submission.
	writeTimeout = 2 * time.Minute
)

// Errors that callers tell apart.
var (
	ErrNotFound = errors.New("there is no such job, or it has expired")
	ErrFull     = errors.New("the job queue is full; try again later")
	// ErrUnavailable stands for every failure of the database. The cause, which may name hosts and users, goes to the log.
	ErrUnavailable = errors.New("the job database is unavailable; try again later")
)

// Options configure a [Queue]. Only Database is required.
type Options struct {
	// Database is a SQLite file, or PostgreSQL's URL or key=value settings.
	Database string
	// Retention is how long a job submitted here is kept once it has finished.
	Retention time.Duration
	// MaxPending is the most candidates that may wait in all jobs together.
	MaxPending int
	Log        *slog.Logger
}

// A Queue holds jobs. It is safe for concurrent use.
type Queue struct {
	db      *database
	options Options
	// inserter adds and removes River's jobs; it works none.
	inserter *river.Client[*sql.Tx]
}

// A State says how far a job has come.
type State string

// The states of a job.
const (
	Running   State = "running"
	Completed State = "completed"
	Cancelled State = "cancelled"
)

// A Job is the progress of one batch.
type Job struct {
	ID       string     `json:"id"`
	State    State      `json:"state" enum:"running,completed,cancelled"`
	Total    int        `json:"total" doc:"Candidates accepted"`
	Done     int        `json:"done" doc:"Candidates that have their result"`
	Failed   int        `json:"failed" doc:"Results that are errors"`
	Created  time.Time  `json:"created"`
	Finished *time.Time `json:"finished,omitempty"`
	Expires  *time.Time `json:"expires,omitempty" doc:"When the job and its results are deleted"`
}

// Open opens the database, and creates its tables if they are missing.
func Open(ctx context.Context, options Options) (*Queue, error) {
	options.Retention = cmp.Or(options.Retention, DefaultRetention)
	options.MaxPending = cmp.Or(options.MaxPending, DefaultMaxPending)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	db, err := openDatabase(ctx, options.Database, riverLog(options.Log))
	if err != nil {
		return nil, fmt.Errorf("job database: %w", err)
	}
	inserter, err := river.NewClient(db.driver, &river.Config{Logger: riverLog(options.Log)})
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return &Queue{db, options, inserter}, nil
}

// Close closes the database.
func (q *Queue) Close() error { return q.db.close() }

// use runs a caller's work on the database, and reports the database's failures as [ErrUnavailable].
func (q *Queue) use(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := work(limited); {
	case err == nil, errors.Is(err, ErrNotFound), errors.Is(err, ErrFull):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		q.options.Log.Error("job database failed", "error", err)
		return ErrUnavailable
	}
}

// Pending counts the candidates that wait for a result. It fails if the queue could not keep a job.
func (q *Queue) Pending(ctx context.Context) (pending int, err error) {
	err = q.use(ctx, queryTimeout, func(ctx context.Context) error {
		return cmp.Or(q.db.check(), q.db.QueryRowContext(ctx, countPending).Scan(&pending))
	})
	return pending, err
}

const countPending = "SELECT coalesce(sum(total - done), 0) FROM qtr_job WHERE finished IS NULL"

// Submit stores a job whole or not at all. Each task holds one bug's candidates, at least one.
func (q *Queue) Submit(ctx context.Context, tasks []api.RankRequest) (*Job, error) {
	id := strings.ToLower(rand.Text())
	total := 0
	for _, task := range tasks {
		total += len(task.Candidates)
	}
	if total > q.options.MaxPending {
		return nil, fmt.Errorf("%w: the job queue holds %d candidates; split the job", api.ErrTooLarge, q.options.MaxPending)
	}
	var job *Job
	err := q.use(ctx, writeTimeout, func(ctx context.Context) error {
		return q.db.transact(ctx, func(tx *sql.Tx) (err error) {
			if err := q.reserve(ctx, tx, id, total); err != nil {
				return err
			}
			if err := q.insertTasks(ctx, tx, id, tasks); err != nil {
				return err
			}
			job, err = scanJob(tx.QueryRowContext(ctx, q.selectJob(), id))
			return cmp.Or(err, q.db.check())
		})
	})
	return job, err
}

// reserve records the job if the queue has room for it.
func (q *Queue) reserve(ctx context.Context, tx *sql.Tx, id string, total int) error {
	if err := q.db.exclude(ctx, tx, submissionLock); err != nil {
		return err
	}
	var pending int
	if err := tx.QueryRowContext(ctx, countPending).Scan(&pending); err != nil {
		return err
	}
	if pending+total > q.options.MaxPending {
		return ErrFull
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO qtr_job (id, total, retention, created) VALUES ($1, $2, $3, "+q.db.now+")",
		id, total, q.options.Retention.Seconds())
	return err
}

func (q *Queue) insertTasks(ctx context.Context, tx *sql.Tx, id string, tasks []api.RankRequest) error {
	numbers := make([]int, len(tasks))
	for number, task := range tasks {
		input, err := json.Marshal(task)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, "INSERT INTO qtr_task VALUES ($1, $2, $3)", id, number, q.db.padding()+string(input)); err != nil {
			return err
		}
		numbers[number] = number
	}
	return q.deliver(ctx, tx, id, numbers)
}

// deliver has River hand the tasks with these numbers to workers.
func (q *Queue) deliver(ctx context.Context, tx *sql.Tx, id string, numbers []int) error {
	deliveries := make([]river.InsertManyParams, len(numbers))
	for i, number := range numbers {
		deliveries[i].Args = taskRef{id, number}
	}
	for some := range slices.Chunk(deliveries, 500) {
		if _, err := q.inserter.InsertManyFastTx(ctx, tx, some); err != nil {
			return err
		}
	}
	return nil
}

// Get returns a job's progress.
func (q *Queue) Get(ctx context.Context, id string) (job *Job, err error) {
	err = q.use(ctx, queryTimeout, func(ctx context.Context) error {
		job, err = scanJob(q.db.QueryRowContext(ctx, q.selectJob(), id))
		return err
	})
	return job, err
}

func (q *Queue) selectJob() string {
	return `SELECT id, total, done, failed, created, finished, retention FROM qtr_job
		WHERE id = $1 AND (finished IS NULL OR finished + retention > ` + q.db.now + `)`
}

func scanJob(row *sql.Row) (*Job, error) {
	job := &Job{State: Running}
	var created, retention float64
	var finished *float64
	err := row.Scan(&job.ID, &job.Total, &job.Done, &job.Failed, &created, &finished, &retention)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	job.Created = toTime(created)
	if finished != nil {
		job.State, job.Finished, job.Expires = Completed, new(toTime(*finished)), new(toTime(*finished+retention))
		if job.Done < job.Total {
			job.State = Cancelled
		}
	}
	return job, nil
}

func toTime(seconds float64) time.Time { return time.UnixMilli(int64(seconds * 1000)).UTC() }

// Cancel stops a job and keeps the results that it has. It leaves a finished job as it is.
func (q *Queue) Cancel(ctx context.Context, id string) (*Job, error) {
	err := q.use(ctx, writeTimeout, func(ctx context.Context) error {
		return q.db.transact(ctx, func(tx *sql.Tx) error { return q.cancel(ctx, tx, id) })
	})
	if err != nil {
		return nil, err
	}
	q.db.erase(ctx)
	return q.Get(ctx, id)
}

func (q *Queue) cancel(ctx context.Context, tx *sql.Tx, id string) error {
	if _, err := tx.ExecContext(ctx, "UPDATE qtr_job SET finished = "+q.db.now+" WHERE id = $1 AND finished IS NULL", id); err != nil {
		return err
	}
	// Workers see that their task has gone, and stop.
	if _, err := tx.ExecContext(ctx, "DELETE FROM qtr_task WHERE job = $1", id); err != nil {
		return err
	}
	const page = 10_000 // The most that River deletes at once.
	waiting := river.NewJobDeleteManyParams().Kinds(taskRef{}.Kind()).Where("args ->> 'job' = @job", river.NamedArgs{"job": id}).First(page)
	for {
		if deleted, err := q.inserter.JobDeleteManyTx(ctx, tx, waiting); err != nil || len(deleted.Jobs) < page {
			return err
		}
	}
}
