package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"qtr/internal/servetest"
	"qtr/serve/api"
	"qtr/serve/jobs"
)

// longBatch has enough different bugs and patches to keep a worker busy for a second or so.
func longBatch() (batch api.Batch) {
	for bug := range 120 {
		id := fmt.Sprint("bug-", bug)
		batch.Bugs = append(batch.Bugs, api.Bug{ID: id, Title: fmt.Sprintf("Upload stops after %d errors", bug), Description: strings.Repeat("It should go on. ", 10)})
		for n := range 4 {
			diff := strings.ReplaceAll(servetest.Diff(1), "retryUpload()", fmt.Sprintf("retry(%d, %d)", bug, n))
			batch.Candidates = append(batch.Candidates, api.Candidate{ID: fmt.Sprintf("%s/%d", id, n), Bug: id, Diff: diff})
		}
	}
	return batch
}

func (d *daemon) job(id string) jobs.Job { return fromJSON[jobs.Job](d.t, d.call("/v1/jobs/"+id, nil)) }

// wantOneResultEach follows a job to its end.
func (d *daemon) wantOneResultEach(job jobs.Job) (rows []api.Row) {
	d.t.Helper()
	servetest.Eventually(d.t, "the job to complete", func() bool { return d.job(job.ID).State == jobs.Completed })
	seen := map[string]bool{}
	for line := range strings.Lines(d.call("/v1/jobs/"+job.ID+"/results", nil)) {
		row := fromJSON[api.Row](d.t, line)
		if seen[row.ID] || row.Error != "" {
			d.t.Fatalf("a second result, or an error: %s", line)
		}
		seen[row.ID], rows = true, append(rows, row)
	}
	if len(rows) != job.Total {
		d.t.Errorf("%d results, want %d", len(rows), job.Total)
	}
	return rows
}

func TestJobSurvivesKilledServers(t *testing.T) {
	args := []string{"serve", "--database", filepath.Join(t.TempDir(), "jobs.db"), "--workers", "1"}
	server := startDaemon(t, args...)
	job := fromJSON[jobs.Job](t, server.call("/v1/jobs", longBatch()))
	server.kill()
	for range 2 {
		server = startDaemon(t, args...)
		before := job.Done
		servetest.Eventually(t, "progress", func() bool { job = server.job(job.ID); return job.Done > before })
		server.kill()
	}
	if job.State != jobs.Running {
		t.Fatal("the job ended before the last kill; make it longer")
	}
	server = startDaemon(t, args...)
	server.wantOneResultEach(job)
	server.terminate()
}

func TestJobSurvivesAKilledWorker(t *testing.T) {
	url := servetest.Postgres(t)
	serve, work := []string{"serve", "--database", url, "--workers", "0"}, []string{"worker", "--database", url, "--lease", "1s"}
	server := startDaemon(t, serve...)
	job := fromJSON[jobs.Job](t, server.call("/v1/jobs", longBatch()))
	server.kill()

	db, err := sql.Open("pgx", url)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	exists := func(query string) (found bool) {
		if err := db.QueryRowContext(t.Context(), "SELECT EXISTS ("+query+")").Scan(&found); err != nil {
			t.Fatal(err)
		}
		return found
	}
	// Freezing the first worker makes sure that it dies with a task in hand, while the second is at work.
	doomed := startDaemon(t, work...)
	servetest.Eventually(t, "a task to be under way", func() bool {
		_ = doomed.process.Process.Signal(syscall.SIGSTOP)
		if exists("SELECT FROM qtr_result") && exists("SELECT FROM river_job, qtr_task WHERE state = 'running' AND (args ->> 'number')::int = number") {
			return true
		}
		_ = doomed.process.Process.Signal(syscall.SIGCONT)
		return false
	})
	survivor := startDaemon(t, work...)
	servetest.Eventually(t, "two workers", func() bool { return exists("SELECT FROM river_job HAVING count(DISTINCT attempted_by[1]) = 2") })
	doomed.kill()

	server = startDaemon(t, serve...)
	server.wantOneResultEach(job)
	server.terminate()
	if log := survivor.terminate(); !strings.Contains(log, "took back a task from a lost worker") {
		t.Errorf("log:\n%s", log)
	}
}
