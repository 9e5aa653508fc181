package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/internal/evaltest"
)

const (
	exampleReport      = "../../examples/report.md"
	exampleFix         = "../../examples/candidates/reject-blank.diff"
	exampleCandidates  = "../../examples/candidates"
	exampleIssues      = "../../examples/swe-bench/issues.jsonl"
	examplePredictions = "../../examples/swe-bench/predictions.jsonl"
)

// An outcome is what one command line did.
type outcome struct {
	status         int
	stdout, stderr string
}

// qtr runs a command line in process.
func qtr(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// qtrJSON runs a command that must succeed, with --format json.
func qtrJSON[T any](t *testing.T, stdin string, args ...string) (result T) {
	t.Helper()
	got := qtr(t, stdin, append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(got.stdout), &result); got.status != 0 || err != nil {
		t.Fatalf("qtr %v: %+v, %v", args, got, err)
	}
	return result
}

// tempFile writes a file in a new folder and returns its path.
func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func savedCorpus(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := evaltest.Corpus().Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fromJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}
