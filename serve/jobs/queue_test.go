package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"qtr/data/report"
	"qtr/internal/servetest"
	"qtr/serve/api"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, options Options) *Queue {
	t.Helper()
	queue, err := Open(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { _ = queue.Close() })
	return queue
}

// work starts a worker whose model runs before first. It stops with the test, or at stop.
func work(t *testing.T, queue *Queue, before func(context.Context, *report.Report) error) (stop func()) {
	service := api.Service{Scorer: servetest.Scorer{Before: before}}
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() {
		if err := queue.Work(ctx, WorkOptions{Rank: service.Rank, Concurrency: 2, Lease: time.Second}); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); group.Wait() }
	t.Cleanup(stop)
	return stop
}

// submit adds a job of bugs named 0, 1 and so on, each with two patches and an empty candidate.
func submit(t *testing.T, queue *Queue, bugs int) *Job {
	t.Helper()
	job, err := queue.Submit(t.Context(), tasks(bugs))
	must(t, err)
	return job
}

func tasks(bugs int) []api.RankRequest {
	tasks := make([]api.RankRequest, bugs)
	for i := range tasks {
		tasks[i].Bug = api.Bug{ID: fmt.Sprint(i), Title: "Upload\x00 stops, café"}
		for n, diff := range []string{servetest.Diff(1), servetest.Diff(3), ""} {
			tasks[i].Candidates = append(tasks[i].Candidates, api.Candidate{ID: fmt.Sprintf("%d/%d", i, n), Diff: diff})
		}
	}
	return tasks
}

func results(t *testing.T, queue *Queue, id string, skip int) (rows []api.Row) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, queue.Results(ctx, id, skip, true, func(lines string) error {
		for line := range strings.Lines(lines) {
			var row api.Row
			must(t, json.Unmarshal([]byte(line), &row))
			rows = append(rows, row)
		}
		return nil
	}))
	return rows
}

func ids(rows []api.Row) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids
}

func wantEachOnce(t *testing.T, rows []api.Row, total int) {
	t.Helper()
	if distinct := slices.Compact(slices.Sorted(slices.Values(ids(rows)))); len(rows) != total || len(distinct) != total {
		t.Fatalf("%d rows for %d distinct candidates, want %d", len(rows), len(distinct), total)
	}
}

// stall is a model that never answers. It counts the calls that are in it.
func stall(calls *atomic.Int32) func(context.Context, *report.Report) error {
	return func(ctx context.Context, _ *report.Report) error {
		calls.Add(1)
		defer calls.Add(-1)
		<-ctx.Done()
		return ctx.Err()
	}
}

// logLines passes on a log's lines, and drops those that it has no room for.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

var behaviours = map[string]func(*testing.T, Options){
	"every candidate gets one row, and a stream resumes at any line": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 20)
		work(t, queue, nil)
		rows := results(t, queue, job.ID, 0)
		wantEachOnce(t, rows, 60)
		for _, skip := range []int{1, 3, 59, 60} {
			if got := ids(results(t, queue, job.ID, skip)); !slices.Equal(got, ids(rows[skip:])) {
				t.Errorf("after %d lines: %v", skip, got)
			}
		}
		job, err := queue.Get(t.Context(), job.ID)
		must(t, err)
		if job.State != Completed || job.Done != 60 || job.Failed != 20 || job.Expires.Sub(*job.Finished).Round(time.Second) != DefaultRetention {
			t.Errorf("job = %+v", job)
		}
	},
	"a task that is judged twice is stored once": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 2)
		rows := tasks(1)[0].Failed(errors.New("first"))
		must(t, queue.store(t.Context(), taskRef{job.ID, 0}, rows))
		if err := queue.store(t.Context(), taskRef{job.ID, 0}, rows); !errors.Is(err, errTaskGone) {
			t.Fatalf("second store: %v", err)
		}
		work(t, queue, nil)
		wantEachOnce(t, results(t, queue, job.ID, 0), 6)
	},
	"a model that fails or panics costs only its bug": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 3)
		work(t, queue, func(_ context.Context, bug *report.Report) error {
			if bug.ID == "0" {
				panic("boom")
			}
			return map[string]error{"1": errors.New("no model")}[bug.ID]
		})
		rows := results(t, queue, job.ID, 0)
		wantEachOnce(t, rows, 9)
		if judged := slices.DeleteFunc(rows, func(row api.Row) bool { return row.Error != "" }); !slices.Equal(ids(judged), []string{"2/0", "2/1"}) {
			t.Errorf("judged %v", ids(judged))
		}
	},
	"a score that is not a number becomes an error": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 1)
		ranking, err := (&api.Service{Scorer: servetest.Scorer{}}).Rank(t.Context(), &tasks(1)[0])
		must(t, err)
		ranking.Results[0].Score = math.NaN()
		must(t, queue.store(t.Context(), taskRef{job.ID, 0}, ranking.Results))
		if rows := results(t, queue, job.ID, 0); len(rows) != 3 || !strings.Contains(rows[0].Error, "NaN") || rows[1].Score != 0.25 {
			t.Errorf("rows = %+v", rows)
		}
	},
	"cancelling stops the work and keeps the results": func(t *testing.T, options Options) {
		queue := open(t, options)
		job, other := submit(t, queue, 10), submit(t, queue, 1)
		var calls, stalled atomic.Int32
		work(t, queue, func(ctx context.Context, bug *report.Report) error {
			if calls.Add(1); bug.ID == "0" {
				return nil
			}
			return stall(&stalled)(ctx, bug)
		})
		servetest.Eventually(t, "both workers to stall", func() bool { return stalled.Load() == 2 })
		job, err := queue.Cancel(t.Context(), job.ID)
		must(t, err)
		wantEachOnce(t, results(t, queue, other.ID, 0), 3)
		wantEachOnce(t, results(t, queue, job.ID, 0), 3)
		if job.State != Cancelled || calls.Load() != 4 {
			t.Errorf("state %s after %d calls", job.State, calls.Load())
		}
		if other, err = queue.Cancel(t.Context(), other.ID); err != nil || other.State != Completed {
			t.Errorf("cancelling a completed job: %+v, %v", other, err)
		}
	},
	"a worker that stops hands back its tasks": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 3)
		var stalled atomic.Int32
		stop := work(t, queue, stall(&stalled))
		servetest.Eventually(t, "the worker to stall", func() bool { return stalled.Load() == 2 })
		stop()
		work(t, queue, nil)
		wantEachOnce(t, results(t, queue, job.ID, 0), 9)
		if job, _ = queue.Get(t.Context(), job.ID); job.Failed != 3 {
			t.Errorf("%d errors, want only the 3 empty candidates", job.Failed)
		}
	},
	"a task that outlasts the lease stays with its living worker": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 1)
		var calls atomic.Int32
		work(t, queue, func(context.Context, *report.Report) error {
			calls.Add(1)
			time.Sleep(1500 * time.Millisecond)
			return nil
		})
		if results(t, queue, job.ID, 0); calls.Load() != 1 {
			t.Errorf("judged %d times", calls.Load())
		}
	},
	"results outlast an outage, and are not made twice": func(t *testing.T, options Options) {
		failures := make(logLines, 100)
		options.Log = slog.New(slog.NewTextHandler(failures, &slog.HandlerOptions{Level: slog.LevelError}))
		queue := open(t, options)
		job := submit(t, queue, 1)
		var calls atomic.Int32
		work(t, queue, func(ctx context.Context, _ *report.Report) error {
			calls.Add(1)
			_, err := queue.db.ExecContext(ctx, "ALTER TABLE qtr_result RENAME TO away")
			return err
		})
		for !strings.Contains(<-failures, "qtr_result") {
			continue
		}
		_, err := queue.db.ExecContext(t.Context(), "ALTER TABLE away RENAME TO qtr_result")
		must(t, err)
		if rows := results(t, queue, job.ID, 0); calls.Load() != 1 || rows[0].Score != 0.5 {
			t.Errorf("judged %d times: %+v", calls.Load(), rows)
		}
	},
	"after an outage, others get time to renew their leases": func(t *testing.T, options Options) {
		queue := open(t, options)
		_, err := queue.db.ExecContext(t.Context(), "INSERT INTO qtr_worker VALUES ('other', 0)")
		must(t, err)
		k := &keeper{Queue: queue, id: "back", lease: time.Hour, renewed: time.Now().Add(-time.Hour)}
		for _, want := range []int{1, 0} {
			must(t, k.keepHouse(t.Context()))
			if left, err := column[string](t.Context(), queue.db, "SELECT id FROM qtr_worker WHERE id = 'other'"); len(left) != want {
				t.Errorf("leases left: %v, %v; want %d", left, err, want)
			}
			k.steady = k.steady.Add(-time.Hour)
		}
	},
	"a task that keeps killing its workers ends in errors": func(t *testing.T, options Options) {
		queue := open(t, options)
		job := submit(t, queue, 1)
		_, err := queue.db.ExecContext(t.Context(), "UPDATE river_job SET attempt = $1 WHERE state = 'available'", maxStarts)
		must(t, err)
		work(t, queue, nil)
		if rows := results(t, queue, job.ID, 0); len(rows) != 3 || !strings.Contains(rows[0].Error, "10 workers died") {
			t.Errorf("rows = %+v", rows)
		}
	},
	"a full queue takes no part of a job": func(t *testing.T, options Options) {
		options.MaxPending = 7
		queue := open(t, options)
		first := submit(t, queue, 2)
		if _, err := queue.Submit(t.Context(), tasks(1)); !errors.Is(err, ErrFull) {
			t.Fatalf("got %v", err)
		}
		if _, err := queue.Submit(t.Context(), tasks(3)); !errors.Is(err, api.ErrTooLarge) {
			t.Fatalf("a job that can never fit: %v", err)
		}
		_, err := queue.Cancel(t.Context(), first.ID)
		must(t, err)
		if pending, err := queue.Pending(t.Context()); pending != 0 || err != nil {
			t.Errorf("%d pending, %v", pending, err)
		}
	},
	"a finished job expires with its results": func(t *testing.T, options Options) {
		options.Retention = time.Millisecond
		queue := open(t, options)
		job := submit(t, queue, 1)
		work(t, queue, nil)
		servetest.Eventually(t, "the job to be deleted", func() bool {
			var rows int
			must(t, queue.db.QueryRowContext(t.Context(), `SELECT (SELECT count(*) FROM qtr_job WHERE id = $1)
				+ (SELECT count(*) FROM qtr_result WHERE job = $1)`, job.ID).Scan(&rows))
			return rows == 0
		})
		if _, err := queue.Get(t.Context(), job.ID); !errors.Is(err, ErrNotFound) {
			t.Errorf("got %v", err)
		}
	},
}

func TestSQLite(t *testing.T) {
	for name, test := range behaviours {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, Options{Database: filepath.Join(t.TempDir(), "odd name?#%20é.db")})
		})
	}
}

func TestPostgres(t *testing.T) {
	options := Options{Database: servetest.Postgres(t)}
	var starts sync.WaitGroup
	for range 3 {
		starts.Go(func() {
			queue, err := Open(t.Context(), options)
			if err != nil {
				t.Error("starting together on an empty database:", err)
				return
			}
			_ = queue.Close()
		})
	}
	starts.Wait()
	config, err := pgx.ParseConfig(options.Database)
	must(t, err)
	options.Database = fmt.Sprintf("host=%s port=%d user=qtr password='a b' dbname=postgres sslmode=disable", config.Host, config.Port)
	for name, test := range behaviours {
		t.Run(name, func(t *testing.T) { test(t, options) })
	}
}

// When the database is away for long, River gives up recording that a task failed, and it stays "running".
func TestATaskDroppedByALivingWorkerComesBack(t *testing.T) {
	queue := open(t, Options{Database: filepath.Join(t.TempDir(), "jobs.db")})
	job := submit(t, queue, 3)
	var calls atomic.Int32
	released := make(chan struct{})
	work(t, queue, func(context.Context, *report.Report) error {
		calls.Add(1)
		<-released
		return nil
	})
	servetest.Eventually(t, "the worker to be full", func() bool { return calls.Load() == 2 })
	_, err := queue.db.ExecContext(t.Context(), `UPDATE river_job SET state = 'running', attempt = 1, attempted_at = datetime(),
		attempted_by = (SELECT jsonb_array(id) FROM qtr_worker) WHERE state = 'available'`)
	close(released)
	must(t, err)
	wantEachOnce(t, results(t, queue, job.ID, 0), 9)
}
