package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"qtr/internal/cache"
	"qtr/internal/chattest"
	"qtr/internal/git/gittest"
	"qtr/internal/servetest"
	"qtr/qa"
	"qtr/serve/api"
	"qtr/serve/jobs"
)

// slowTests passes with any patch, and notes which. With those of bug 2 it waits, in a
// child process, until the file "go" exists. In a sandbox the note cannot be written.
const slowTests = `dir=$(dirname "$0")
if [ "$1" = waiting ]; then until [ -e "$dir/go" ]; do sleep 0.1; done; exit; fi
patch=$(grep -o 'retry_[0-9_]*' upload.py) || exit 1
echo "$patch" 2>/dev/null >>"$dir/runs"
case $patch in retry_2_*) sh "$0" waiting & wait ;; esac
exit 0
`

func slowBatch() (batch api.Batch) {
	for bug := range 5 {
		id := fmt.Sprint("bug-", bug)
		batch.Bugs = append(batch.Bugs, api.Bug{ID: id, Title: fmt.Sprintf("upload should retry after %d errors, and not stop", bug)})
		for n := range 2 {
			diff := fmt.Sprintf("--- a/upload.py\n+++ b/upload.py\n@@ -1,2 +1,2 @@\n def upload(errors):\n-    stop()\n+    retry_%d_%d(errors)\n", bug, n)
			batch.Candidates = append(batch.Candidates, api.Candidate{ID: fmt.Sprintf("%s/%d", id, n), Bug: id, Diff: diff})
		}
	}
	return batch
}

// processesWith returns the living processes whose command line holds some text.
func processesWith(text string) (found []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), text) {
			found = append(found, path)
		}
	}
	return found
}

// otherMachine returns the environment of a process that has the encoder, but no one else's answers or files.
func otherMachine(t *testing.T) []string {
	dir := t.TempDir()
	for _, name := range []string{"encoders", "files"} {
		shared, err := cache.Dir(name)
		if err == nil {
			err = os.Symlink(shared, filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return []string{"QTR_CACHE=" + dir, "TMPDIR=" + t.TempDir()}
}

func TestSlowWorkSurvivesAKilledWorker(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it looks for processes in /proc")
	}
	url := servetest.Postgres(t)
	t.Run("unconfined", func(t *testing.T) { killAWorker(t, url, false) })
	t.Run("sandboxed", func(t *testing.T) {
		servetest.FindProgram(t, "bubblewrap", "bwrap")
		killAWorker(t, url, true)
	})
}

func killAWorker(t *testing.T, url string, sandboxed bool) {
	repo := gittest.New(t)
	repo.Commit("Start", map[string]string{"upload.py": "def upload(errors):\n    stop()\n"})
	script := tempFile(t, "test.sh", slowTests)
	dir := filepath.Dir(script)
	llm := chattest.New(t, chattest.Reviewer(func(string) float64 { return 0.8 }))
	flags := []string{"--database", url, "--lease", "5s", "--repo", "app=" + repo.Dir, "--llm", llm.URL, "--llm-weight", "1",
		"--run", "sh " + script, "--run-budget", "0", "--run-mount", dir, fmt.Sprint("--no-sandbox=", !sandboxed)}
	server := startDaemonWith(t, []string{"QTR_TOKEN=" + daemonToken}, append([]string{"serve", "--workers", "0"}, flags...)...)
	startWorker := func() *daemon {
		return startDaemonWith(t, otherMachine(t), append([]string{"worker", "--workers", "1"}, flags...)...)
	}
	// spent counts the test runs and the LLM's calls for each of the bugs that finish before the kill.
	spent := func() map[int][2]int {
		runs, _ := os.ReadFile(filepath.Join(dir, "runs"))
		counts := map[int][2]int{}
		for _, bug := range []int{0, 1, 3, 4} {
			calls := slices.DeleteFunc(llm.Requests(), func(r chattest.Request) bool { return !strings.Contains(r.User, fmt.Sprintf("after %d errors", bug)) })
			counts[bug] = [2]int{strings.Count(string(runs), fmt.Sprintf("retry_%d_", bug)), len(calls)}
		}
		return counts
	}

	job := fromJSON[jobs.Job](t, server.call("/v1/jobs", slowBatch()))
	doomed, waiting := startWorker(), script+"\x00waiting"
	servetest.Eventually(t, "the first worker to be in bug 2", func() bool { return len(processesWith(waiting)) > 0 })
	survivor := startWorker()
	servetest.Eventually(t, "the second to do the rest", func() bool { return server.job(job.ID).Done == 8 })
	before, orphans := spent(), processesWith(waiting)
	doomed.kill()
	servetest.Eventually(t, "the killed worker's tests to end", func() bool {
		return !slices.ContainsFunc(processesWith(waiting), func(process string) bool { return slices.Contains(orphans, process) })
	})
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o644); err != nil {
		t.Fatal(err)
	}

	for _, row := range server.wantOneResultEach(job) {
		if !slices.Equal(row.Basis, []qa.Basis{qa.TextBasis, qa.RunBasis, qa.ReviewBasis}) {
			t.Errorf("%s rests on %v: %v", row.ID, row.Basis, row.Warnings)
		}
	}
	if after := spent(); !maps.Equal(after, before) || before[0][1] == 0 || !sandboxed && before[0][0] < 2 {
		t.Errorf("runs and calls of finished bugs: %v before the kill, and %v at the end", before, after)
	}

	// A plain request runs the tests too.
	request := map[string]any{"bug": slowBatch().Bugs[0], "patch": slowBatch().Candidates[0].Diff}
	if result := fromJSON[qa.Result](t, server.call("/v1/score", request)); result.Run == nil || result.Review == nil {
		t.Errorf("score: %+v", result)
	}
	survivor.terminate()
	server.terminate()
	servetest.Eventually(t, "every process to end", func() bool { return len(processesWith(script)) == 0 })
}
