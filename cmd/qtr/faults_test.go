package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A stalledInput interrupts the program once it is read, and then gives what it has.
type stalledInput struct {
	io.Reader
	interrupt func()
}

func (s stalledInput) Read(p []byte) (int, error) {
	s.interrupt()
	return s.Reader.Read(p)
}

func TestInterruptEndsAWaitForInput(t *testing.T) {
	for _, args := range [][]string{
		{"describe", "--patch", "-"},
		{"score", "--bug", "-", "--patch", exampleFix},
		{"rank", "--bug", exampleReport, "-"},
		{"locate", "--repo", ".", "--advisory", "-"},
	} {
		silent, writer := io.Pipe()
		// Ctrl-C ends a pipe's writer too, and what it wrote by then may well parse.
		for _, input := range []io.Reader{silent, strings.NewReader(contentOf(t, exampleFix))} {
			ctx, interrupt := context.WithCancel(t.Context())
			var stdout, stderr strings.Builder
			status := run(ctx, args, stalledInput{input, interrupt}, &stdout, &stderr)
			if status != statusFailed || stdout.Len() > 0 || stderr.String() != "qtr: interrupted\n" {
				t.Errorf("%v: status %d, %q, %q", args, status, &stdout, &stderr)
			}
		}
		writer.Close()
	}
}

func TestOutputsAreCheckedBeforeTheWork(t *testing.T) {
	corpus, advisories := savedCorpus(t), tempFile(t, "advisories.jsonl", "labels")
	patches, blocked := filepath.Join(corpus, "patches.jsonl.gz"), filepath.Join(advisories, "out")
	before := contentOf(t, patches)
	labelled := []string{"--advisories", filepath.Dir(advisories), "--repos", "."}
	for input, commands := range map[string][][]string{
		patches:    {{"train", "--corpus", corpus, "--out"}, {"eval", "--corpus", corpus, "--predictions"}},
		advisories: {slices.Concat([]string{"train", "locate"}, labelled, []string{"--out"}), slices.Concat([]string{"eval", "locate"}, labelled, []string{"--predictions"})},
	} {
		for _, args := range commands {
			if got := qtr(t, "", append(args, input)...); got.status != statusUsage || !strings.Contains(got.stderr, "would overwrite the input") {
				t.Errorf("%v over its input: %+v", args, got)
			}
			if got := qtr(t, "", append(args, blocked)...); got.status != statusFailed || got.stderr != "qtr: cannot write "+blocked+": not a directory\n" {
				t.Errorf("%v into a file: %+v", args, got)
			}
		}
	}
	if contentOf(t, patches) != before || contentOf(t, advisories) != "labels" {
		t.Error("an input has changed")
	}
}

// fullDisk lets no file grow past 1 kB.
const fullDisk = `ulimit -f 2; exec "$@"`

func TestFullDiskKeepsTheOldFileAndTheFigures(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	predictions := tempFile(t, "predictions.jsonl", "old")
	got := inShell(t, fullDisk, "eval", "--corpus", savedCorpus(t), "--model", "words", "--folds", "3", "--predictions", predictions)
	entries, _ := os.ReadDir(filepath.Dir(predictions))
	if got.status != statusFailed || !strings.Contains(got.stderr, "cannot write "+predictions) || !strings.Contains(got.stdout, "== Results") {
		t.Errorf("got %+v", got)
	}
	if contentOf(t, predictions) != "old" || len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestFullDiskLeavesACorpusAsItWas(t *testing.T) {
	corpus := savedCorpus(t)
	before := qtr(t, "", "data", "stats", corpus)
	table := tempFile(t, "more.jsonl", toJSON(t, map[string]string{"bug": "Lang-1", "label": "correct", "diff": contentOf(t, exampleFix)}))
	if got := inShell(t, fullDisk, "data", "import", "table", table, "--corpus", corpus); got.status != statusFailed || !strings.Contains(got.stderr, "cannot write") {
		t.Errorf("got %+v", got)
	}
	if after := qtr(t, "", "data", "stats", corpus); after != before {
		t.Errorf("the corpus was %+v, and is %+v", before, after)
	}
}

func TestOutputToStandardOutputKeepsTheShellsFile(t *testing.T) {
	log := tempFile(t, "log", "earlier\n")
	t.Setenv("LOG", log)
	inShell(t, `"$@" >>"$LOG"`, "eval", "--corpus", savedCorpus(t), "--model", "words", "--folds", "3", "--fresh", "--predictions", "/dev/stdout")
	if got := contentOf(t, log); !strings.HasPrefix(got, "earlier\n{") || !strings.Contains(got, "== Results") {
		t.Errorf("the file holds %.200s", got)
	}
}

func TestKilledEvaluationResumes(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	// The second model waits for a file that never comes, so the kill finds the first one's folds done.
	corpus, stalled := savedCorpus(t), filepath.Join(t.TempDir(), "model.onnx")
	if err := syscall.Mkfifo(stalled, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"eval", "--corpus", corpus, "--folds", "3", "--model"}
	process := qtrProcess(t, append(args, "words,"+stalled)...)
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	reached, err := os.OpenFile(stalled, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reached.Close()
	_, _ = process.Process.Kill(), process.Wait() // It can only have been killed.
	resumed, fresh := qtr(t, "", append(args, "words")...), qtr(t, "", append(args, "words", "--fresh")...)
	if !strings.Contains(resumed.stderr, "3 of 3 folds are kept") || resumed.stdout != fresh.stdout || fresh.status != 0 {
		t.Errorf("resumed: %+v\nfresh: %+v", resumed, fresh)
	}
}
