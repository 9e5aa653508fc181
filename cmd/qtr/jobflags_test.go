package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/serve/api"
	"qtr/serve/jobs"
)

func TestJobsAreKeptInTheStateFolder(t *testing.T) {
	home, cache := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "relative/and/so/ignored")
	t.Setenv("QTR_CACHE", cache)
	earlier, err := jobs.Open(t.Context(), jobs.Options{Database: filepath.Join(cache, "jobs", "2.db")})
	if err != nil {
		t.Fatal(err)
	}
	job, err := earlier.Submit(t.Context(), []api.RankRequest{{Candidates: make([]api.Candidate, 1)}})
	if err != nil || earlier.Close() != nil {
		t.Fatal(err)
	}
	for range 2 {
		queue, err := new(jobFlags).open(t.Context(), jobs.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := queue.Get(t.Context(), job.ID); err != nil {
			t.Error(err)
		}
		if _, err := new(jobFlags).open(t.Context(), jobs.Options{}); err == nil || !strings.Contains(err.Error(), "its own --database") {
			t.Errorf("a second server: %v", err)
		}
		if err := errors.Join(queue.Close(), os.RemoveAll(cache)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := os.Stat(filepath.Join(home, ".local/state/qtr/jobs.db")); err != nil {
		t.Error(err)
	}
}
