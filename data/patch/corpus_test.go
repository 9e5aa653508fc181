package patch

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func corpusFile(t testing.TB, name ...string) string {
	t.Helper()
	root := os.Getenv("QTR_TEST_DATA")
	if root == "" {
		t.Skip("QTR_TEST_DATA is not set")
	}
	return filepath.Join(root, "corpus", filepath.Join(name...))
}

func corpusDiffs(t testing.TB) map[string]string {
	t.Helper()
	diffs := map[string]string{}
	for _, name := range []string{"patches.jsonl.gz", "swe-patches.jsonl.gz"} {
		file, err := os.Open(corpusFile(t, name))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		plain, err := gzip.NewReader(file)
		if err != nil {
			t.Fatal(err)
		}
		for decoder := json.NewDecoder(plain); decoder.More(); {
			var row struct{ ID, Diff string }
			if err := decoder.Decode(&row); err != nil {
				t.Fatal(err)
			}
			diffs[row.ID] = row.Diff
		}
	}
	return diffs
}

func TestSamples(t *testing.T) {
	table, err := os.ReadFile(corpusFile(t, "samples", "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range must(Lines(table))[1:] {
		cells := strings.Split(row, "\t")
		data, err := os.ReadFile(corpusFile(t, "samples", cells[0]))
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := Parse(data)
		var rivals *RivalsError
		switch {
		case cells[6] == "no diff":
			if !errors.Is(err, ErrNoDiff) {
				t.Errorf("%s: got %v, want no diff", cells[0], err)
			}
		case strings.Contains(cells[4], "two candidate"):
			if !errors.As(err, &rivals) || rivals.Count != 2 {
				t.Errorf("%s: got %v, want two rivals", cells[0], err)
			}
		case err != nil:
			t.Errorf("%s: %v", cells[0], err)
		case fmt.Sprint(parsed.Counts()) != "{"+strings.Join(cells[1:4], " ")+"}":
			t.Errorf("%s: got %v, want %v", cells[0], parsed.Counts(), cells[1:4])
		}
	}
}

// The count by line prefix is a second opinion that knows nothing of hunks.
func TestCorpusKeepsEveryChangedLine(t *testing.T) {
	for id, diff := range corpusDiffs(t) {
		parsed, err := Parse([]byte(diff))
		if err != nil {
			t.Errorf("%s: %v", id, err)
			continue
		}
		prefixed := map[byte]int{}
		lines := append(must(Lines([]byte(diff))), "", "")
		for i, line := range lines {
			isName := (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "-- ") || strings.HasPrefix(line, "++ ")) &&
				(isHunkHeader(lines[i+1]) || isHunkHeader(lines[i+2]))
			if isChange(line) && !isName {
				prefixed[line[0]]++
			}
		}
		if got := parsed.Counts(); got.Added != prefixed['+'] || got.Removed != prefixed['-'] {
			t.Errorf("%s: got %+v, but by prefix %d are added and %d removed", id, got, prefixed['+'], prefixed['-'])
		}
	}
}
