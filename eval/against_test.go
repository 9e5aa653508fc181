package eval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/internal/evaltest"
	"qtr/internal/jsonl"
)

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const verdictLines = `{"id": "Lang-1_1", "verdict": "Keep"}
{"id": "Lang-1_2", "verdict": 1}
{"id": "Lang-2_1", "verdict": true}
{"id": "Lang-2_2", "verdict": "incorrect"}
{"id": "Lang-3_1", "verdict": null}
{"id": "elsewhere", "verdict": "drop"}
`

const scoreTable = "My results\r\nID;Score\r\nLang-1_1;0,9\r\nLang-1_2;0,500\r\nLang-2_1;1\r\nLang-2_2;0,1\r\nLang-3_1;NA\r\n"

func TestAgainstVerdictsUsesOnlyTheirRows(t *testing.T) {
	for name, content := range map[string]string{"mine.jsonl": verdictLines, "mine.CSV": scoreTable} {
		options := small(Tools, wordsName)
		options.Against = []string{writeFile(t, name, content)}
		result := run(t, evaltest.Corpus(), options)
		expect(t, result, "against-1", name, "balanced accuracy", 0.75)
		expect(t, result, "against-1", "words", "only it right", 1)
		expect(t, result, "against-1", "words", "only rival right", 0)
	}
}

func TestAmbiguousScoresAreRefused(t *testing.T) {
	for _, cell := range []string{"1,234", "75%", "Inf", "0,1,2"} {
		if score, err := parseScore(cell); err == nil {
			t.Errorf("%q was read as %v", cell, score)
		}
	}
}

func TestAgainstItsOwnPredictionsIsADraw(t *testing.T) {
	options := small(Tools, wordsName)
	options.Against = []string{filepath.Join(t.TempDir(), "own.jsonl.gz")}
	if err := jsonl.WriteFile(options.Against[0], run(t, evaltest.Corpus(), small(Tools, wordsName)).Predictions); err != nil {
		t.Fatal(err)
	}
	result := run(t, evaltest.Corpus(), options)
	expect(t, result, "against-1-paired", "words over own.jsonl.gz", "AUC", 0)
	expect(t, result, "against-1-paired", "words over own.jsonl.gz", "p, AUC", 1)
}

func TestBadAgainstFiles(t *testing.T) {
	for content, want := range map[string]string{
		`{"score": 1}`:                           `:1: "id" is missing`,
		`{"id": "Lang-1_1", "verdict": "maybe"}`: `"verdict" is "maybe"`,
		`{"id": "Lang-1_1", "score": -3}`:        "no probability",
		`{"id": "x", "score": 1}`:                "to no row",
		"{\"id\": \"x\"}\n{\"id\": \"x\"}":       ":2: id \"x\" is already at",
	} {
		options := small(Tools, wordsName)
		options.Against = []string{writeFile(t, "bad.jsonl", content)}
		if _, err := Run(t.Context(), evaltest.Corpus(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", content, err, want)
		}
	}
}

func FuzzAgainst(f *testing.F) {
	f.Add(verdictLines, false)
	f.Add(scoreTable, true)
	f.Add(`[{"id": "Lang-1_1", "score": 0.25}]`, false)
	s, err := newStudy(evaltest.Corpus(), small(Tools, wordsName))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, content string, table bool) {
		name := map[bool]string{false: "fuzz.jsonl", true: "fuzz.csv"}[table]
		if o, err := s.readOther(writeFile(t, name, content)); err == nil && len(s.judgedByAll([]*column{o.column})) == 0 {
			t.Error("a file without verdicts was accepted")
		}
	})
}
