package sheet

import (
	"strings"
	"testing"
)

func readAll(content string) (rows []Row, err error) {
	for row, err := range Read("t.csv", strings.NewReader(content), "bug", "commit_message") {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func TestReadTablesAsPeopleSaveThem(t *testing.T) {
	for name, test := range map[string]struct {
		content string
		line    int
	}{
		"plain":           {"bug,commit_message\nA,\"-é, x\"\n", 2},
		"Excel in Europe": {"\ufeffsep=;\r\nBug;Commit Message;\r\n;;\r\nA;'-é, x;\r\n", 4},
		"title and tabs":  {"Bug\n\nBUG\tcommit-message\nA\t-é, x", 4},
		"joined tables":   {"bug, commit_message\nbug, commit_message\nA, \"-é, x\"\n\n", 3},
	} {
		rows, err := readAll(test.content)
		if err != nil || len(rows) != 1 || rows[0].Line != test.line || rows[0].Cells["bug"] != "A" || rows[0].Cells["commit_message"] != "-é, x" {
			t.Errorf("%s: got %+v, %v", name, rows, err)
		}
	}
}

func TestReadNamesTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"A,b\n":                        "no header row",
		"bug,Bug\n":                    "t.csv:1: two columns",
		"bug,x\nA,b\nB,\"open\nC,d\n":  "t.csv:3:",
		"bug,commit_message\nA,\xe9\n": "save it as UTF-8",
	} {
		if _, err := readAll(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	rows, err := readAll("bug,commit_message\nA,b,c\nB,d\n")
	if err != nil || len(rows) != 2 || rows[0].Err == nil || rows[1].Err != nil {
		t.Errorf("a row with too many cells: got %+v, %v", rows, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Title\nbug;commit_message\nA;\"x\ny\"\n")
	f.Fuzz(func(t *testing.T, content string) {
		rows, _ := readAll(content)
		for _, row := range rows {
			if row.Line < 2 || (row.Err == nil) == (row.Cells == nil) {
				t.Errorf("got %+v", row)
			}
		}
	})
}
