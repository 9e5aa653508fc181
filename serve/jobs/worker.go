package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"qtr/serve/api"
)

// DefaultLease is the default of [WorkOptions.Lease].
const DefaultLease = 15 * time.Second

const (
	// maxStarts is how often a task may be started; one that kills its worker must not do so for ever.
	maxStarts = 10
	// retryInterval is how soon a worker tries again when the database has failed.
	retryInterval = time.Second
	// queueName keeps qtr's tasks from other users of River in the same database.
	queueName = "qtr"
)

// WorkOptions configure [Queue.Work].
type WorkOptions struct {
	// Rank returns one row for each candidate of a task.
	Rank func(context.Context, *api.RankRequest) (*api.Ranking, error)
	// Concurrency is the number of tasks worked at once; by default, the number of cores.
	Concurrency int
	// Lease is how long this process may be silent before others take its tasks.
	Lease time.Duration
	// Grace is how long tasks may go on once Work's context has ended. After that they go back to the queue.
	Grace time.Duration
}

// A taskRef is what River carries. The task itself stays in qtr_task, out of River's logs.
type taskRef struct {
	Job    string `json:"job"`
	Number int    `json:"number"`
}

func (taskRef) Kind() string { return "qtr_rank" }

// InsertOpts keeps River from ever discarding a task, which would leave its candidates without results.
func (taskRef) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queueName, MaxAttempts: 1<<15 - 1}
}

type worker struct {
	river.WorkerDefaults[taskRef]
	queue  *Queue
	rank   func(context.Context, *api.RankRequest) (*api.Ranking, error)
	inHand *sync.Map
}

// Work works on tasks, and clears away expired jobs, until ctx ends.
func (q *Queue) Work(ctx context.Context, options WorkOptions) error {
	workers := river.NewWorkers()
	keeper := &keeper{Queue: q, id: "qtr-" + rand.Text(), lease: cmp.Or(options.Lease, DefaultLease)}
	river.AddWorker(workers, &worker{queue: q, rank: options.Rank, inHand: &keeper.inHand})
	client, err := river.NewClient(q.db.driver, &river.Config{
		ID:      keeper.id,
		Workers: workers,
		Queues:  map[string]river.QueueConfig{queueName: {MaxWorkers: cmp.Or(options.Concurrency, runtime.GOMAXPROCS(0))}},
		Logger:  riverLog(q.options.Log),
		// Polling also works behind PgBouncer.
		PollOnly:          true,
		FetchPollInterval: pollInterval,
		FetchCooldown:     river.FetchCooldownMin,
		// A bug with thousands of candidates and an LLM may take hours.
		JobTimeout:                  -1,
		SoftStopTimeout:             max(options.Grace, time.Millisecond),
		CompletedJobRetentionPeriod: time.Minute,
	})
	if err != nil {
		return err
	}
	leave, err := keeper.join(context.WithoutCancel(ctx))
	if err != nil {
		return fmt.Errorf("job database: %w", err)
	}
	defer leave()
	if err := client.Start(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("job database: %w", err)
	}
	<-client.Stopped()
	return nil
}

// NextRetry is soon: only the database and interruptions make a task fail.
func (*worker) NextRetry(*river.Job[taskRef]) time.Time { return time.Now().Add(retryInterval) }

func (w *worker) Work(ctx context.Context, job *river.Job[taskRef]) error {
	w.inHand.Store(startOf(job.JobRow), true)
	defer w.inHand.Delete(startOf(job.JobRow))
	// River records an error for each start but those cut short by the death of their process.
	deaths := job.Attempt - 1 - len(job.Errors)
	if err := w.work(ctx, job.Args, deaths); !errors.Is(err, errTaskGone) {
		return err
	}
	return nil
}

func (w *worker) work(ctx context.Context, ref taskRef, deaths int) error {
	var input []byte
	if err := w.queue.readTask(ctx, ref, "input", &input); err != nil {
		return err
	}
	var task api.RankRequest
	if err := json.Unmarshal(input, &task); err != nil {
		return err
	}
	if deaths >= maxStarts {
		return w.queue.store(ctx, ref, task.Failed(fmt.Errorf("%d workers died while judging this bug's candidates", deaths)))
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go every(ctx, 5*pollInterval, func() {
		if err := w.queue.readTask(ctx, ref, "number", new(int)); errors.Is(err, errTaskGone) {
			cancel(err)
		}
	})
	rows := w.rows(ctx, &task)
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return w.store(ctx, ref, rows)
}

// store keeps trying through an outage, since judging again may cost hours and money.
func (w *worker) store(ctx context.Context, ref taskRef, rows []api.Row) error {
	for {
		storing, stop := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		err := w.queue.store(storing, ref, rows)
		stop()
		if err == nil || errors.Is(err, errTaskGone) {
			return err
		}
		w.queue.options.Log.Error("job database failed", "error", err)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(retryInterval):
		}
	}
}

// rows gives each candidate a row, whatever happens to the model.
func (w *worker) rows(ctx context.Context, task *api.RankRequest) (rows []api.Row) {
	defer func() {
		if value := recover(); value != nil {
			rows = task.Failed(api.LogPanic(w.queue.options.Log, value))
		}
	}()
	ranking, err := w.rank(ctx, task)
	if err != nil {
		return task.Failed(err)
	}
	return ranking.Results
}

func (q *Queue) readTask(ctx context.Context, ref taskRef, column string, value any) error {
	err := q.db.QueryRowContext(ctx, "SELECT "+column+" FROM qtr_task WHERE job = $1 AND number = $2", ref.Job, ref.Number).Scan(value)
	if errors.Is(err, sql.ErrNoRows) {
		return errTaskGone
	}
	return err
}

// every calls do at an interval until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}
