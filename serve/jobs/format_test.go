package jobs

import (
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"qtr/internal/servetest"
	"qtr/serve/api"
)

// writeFormat1 makes a database as the first release left it when it was killed
// with one bug of a job done, one running and one waiting. More SQL may change it.
func writeFormat1(t *testing.T, path, job, more string) {
	t.Helper()
	script, err := os.ReadFile("testdata/format1.sql")
	must(t, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)))
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), "PRAGMA journal_mode = WAL;"+strings.ReplaceAll(string(script), "'first'", "'"+job+"'")+more)
	must(t, errors.Join(err, db.Close()))
}

func TestFormat1(t *testing.T) {
	options := tempDatabase(t)
	writeFormat1(t, options.Database, "first", "")
	queue := open(t, options)
	stop := work(t, queue, nil)
	rows := results(t, queue, "first", 0)
	if wantEachOnce(t, rows, 9); rows[6].Score != 0.5 {
		t.Errorf("row = %+v", rows[6])
	}
	stop()

	_, err := queue.db.ExecContext(t.Context(), "UPDATE qtr_format SET version = $1", formatVersion+1)
	must(t, errors.Join(err, queue.Close()))
	if _, err := Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), "upgrade qtr") {
		t.Errorf("a newer format: %v", err)
	}
}

// Every field that the first release stored in a task must keep its meaning, also after being stored again.
func TestFormat1Tasks(t *testing.T) {
	stored := fmt.Sprintf(`{"bug": {"id": "B", "title": "Upload stops", "description": "Twice", "failing_tests": [{"name": "UploadTest::retries"}]},
		"candidates": [{"id": "diff", "bug": "B", "diff": %q}, {"id": "bytes", "diff_base64": %q}, {"id": "patch", "patch": %q},
		{"id": "B:agent", "model_patch": %q, "instance_id": "B", "model_name_or_path": "agent"}, {"id": "empty"}]}`,
		servetest.Diff(1), base64.StdEncoding.EncodeToString([]byte(servetest.Diff(3))), servetest.Diff(4), servetest.Diff(9))
	for range 2 {
		var task api.RankRequest
		must(t, json.Unmarshal([]byte(stored), &task))
		again, err := json.Marshal(task)
		must(t, err)
		stored, task.Explain = string(again), true

		ranking, err := (&api.Service{Scorer: servetest.Scorer{}}).Rank(t.Context(), &task)
		must(t, err)
		var got []string
		for _, row := range ranking.Results {
			if got = append(got, row.Bug+" "+row.ID); row.Error == "" {
				got = append(got, fmt.Sprint(row.Score))
			}
		}
		if want := "B diff 0.5 B bytes 0.25 B patch 0.2 B B:agent 0.1 B empty"; strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
		if bug := ranking.Report; bug.Title != "Upload stops" || bug.Description != "Twice" || len(bug.FailingTests) != 1 {
			t.Errorf("report = %+v", bug)
		}
	}
}

func TestAdopt(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	const cancel = "UPDATE qtr_job SET finished = unixepoch(); DELETE FROM qtr_task"
	writeFormat1(t, in("1.db"), "first", "")
	writeFormat1(t, in("3.db"), "cancelled", cancel)
	writeFormat1(t, in("4.db"), "busy", "")
	writeFormat1(t, in("12.db"), "twelfth", "")
	writeFormat1(t, in("mine.db"), "mine", "")
	must(t, os.WriteFile(in("2.db"), []byte(strings.Repeat("damaged", 99)), 0o600))
	running := flock.New(in("4.db.lock"))
	must(t, running.Lock())
	earlier := open(t, Options{Database: in("3.db")})
	want, err := earlier.Get(t.Context(), "cancelled")
	must(t, errors.Join(err, earlier.Close()))

	options := tempDatabase(t)
	options.MaxPending = 1
	queue := open(t, options)
	queue.Adopt(t.Context(), dir)
	if left, _ := filepath.Glob(in("*.db")); !slices.Equal(left, []string{in("2.db"), in("4.db"), in("mine.db")}) {
		t.Errorf("left %v", left)
	}
	// The next start finds the busy file free, and one that a crash left behind after copying it.
	must(t, running.Close())
	writeFormat1(t, in("1.db"), "first", "")
	queue.Adopt(t.Context(), dir)

	work(t, queue, nil)
	for _, id := range []string{"first", "busy", "twelfth"} {
		rows := results(t, queue, id, 0)
		if wantEachOnce(t, rows, 9); rows[0].ID != "0/0" || rows[6].Score != 0.5 {
			t.Errorf("%s: %+v", id, rows)
		}
	}
	if got, err := queue.Get(t.Context(), "cancelled"); !reflect.DeepEqual(got, want) || len(results(t, queue, "cancelled", 0)) != 3 {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
