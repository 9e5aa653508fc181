package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/eval"
	"qtr/internal/jsonl"
)

func runEval(t *testing.T, args ...string) outcome {
	t.Helper()
	return qtr(t, "", append([]string{"eval", "--corpus", savedCorpus(t), "--folds", "3", "--resamples", "100", "--fresh"}, args...)...)
}

func TestEvalWritesEveryOutput(t *testing.T) {
	dir := t.TempDir()
	predictions := filepath.Join(dir, "predictions.jsonl")
	got := runEval(t, "--model", "words", "--format", "json", "--predictions", predictions, "--report", dir)
	var result eval.Result
	if err := json.Unmarshal([]byte(got.stdout), &result); got.status != 0 || err != nil {
		t.Fatalf("status %d, %v: %s", got.status, err, got.stderr)
	}
	if auc := result.Metrics["all"]["words"]["auc"]; result.Protocol != "tools" || *auc.Value != 1 {
		t.Errorf("protocol %s, AUC %v", result.Protocol, auc)
	}
	rows, err := jsonl.ReadFile[map[string]any](predictions)
	if err != nil || len(rows) != 36 {
		t.Fatalf("%d predictions, %v", len(rows), err)
	}
	for _, field := range []string{"id", "bug", "fold", "label", "score", "score_alone"} {
		if rows[0][field] == nil {
			t.Errorf("a prediction has no %s", field)
		}
	}
	for _, name := range []string{"index.html", "figures/roc.svg", "tables/summary.csv", "tables/summary.tex"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Error(err)
		}
	}
	for format, want := range map[string]string{
		"text":  "== Results",
		"csv":   "summary,AUC,random,0.5,0.5,0.5\n",
		"jsonl": `{"table":"summary","row":"AUC","column":"random","value":0.5,`,
	} {
		if got := runEval(t, "--model", "words", "--format", format); !strings.Contains(got.stdout, want) {
			t.Errorf("%s lacks %q:\n%s", format, want, got.stdout)
		}
	}
}

func TestEvalRefusesWrongUsage(t *testing.T) {
	for args, want := range map[string]string{
		"--model nonesuch":                  "there is no model",
		"--experiment rq9":                  "there is no experiment",
		"--experiment all --protocol tools": "run on the protocol paper",
		"--folds 1":                         "at least 2 folds",
		"--report eval.go":                  "takes a folder",
		"--predictions .":                   "takes a file",
		"--seed 1,1":                        "named twice",
	} {
		if got := runEval(t, strings.Fields(args)...); got.status != statusUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: status %d, %s", args, got.status, got.stderr)
		}
	}
}

func TestEvalDoesNotOverwriteItsInput(t *testing.T) {
	const line = `{"id": "Lang-1_1", "score": 1}`
	mine := tempFile(t, "mine.jsonl", line)
	if got := runEval(t, "--model", "words", "--against", mine, "--predictions", mine); got.status != statusUsage || contentOf(t, mine) != line {
		t.Errorf("status %d, and the file holds %s", got.status, contentOf(t, mine))
	}
}
