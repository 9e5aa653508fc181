package patch

import (
	"slices"
	"strings"
	"testing"
)

func TestEdits(t *testing.T) {
	const source = "a();\nb();\nc();\nif (x == y) {\n  d(new List());\n}\ne();\nf();\nc();\ng();"
	for name, test := range map[string]struct{ hunks, from, to, failure string }{
		"exact":              {hunks: "@@ -2,2 +2,2 @@\n b();\n-c();\n+z();", from: "b();\nc();", to: "b();\nz();"},
		"wrong line number":  {hunks: "@@ -90,2 +90,2 @@\n b();\n-c();\n+z();", from: "b();\nc();", to: "b();\nz();"},
		"nearest of two":     {hunks: "@@ -8 +8 @@\n-c();\n+z();", from: "f();\nc();", to: "f();\nz();"},
		"no line numbers":    {hunks: "@@\n-c();\n@@\n-c();", from: "c();\n", to: ""},
		"out of order":       {hunks: "@@ -9 +9 @@\n-c();\n+z();\n@@ -3 +3 @@\n-c();\n+z();", from: "c();", to: "z();"},
		"other white space":  {hunks: "@@ -5 +5 @@\n-\td( new List() );\n+z();", from: "  d(new List());", to: "z();"},
		"Spoon":              {hunks: "@@ -4,2 +4,2 @@\n if ((x) == (y)) {\n-d(new java.util.List());\n+z();", from: "  d(new List());", to: "z();"},
		"stale far context":  {hunks: "@@ -1,5 +1,4 @@\n gone();\n a();\n-b();\n c();\n gone();", from: "b();\n", to: ""},
		"insertion":          {hunks: "@@ -1,0 +2 @@\n+z();", from: "a();", to: "a();\nz();"},
		"stale near context": {hunks: "@@ -1,3 +1,2 @@\n gone();\n-b();\n c();", failure: "hunk 1 expects the line `gone();`"},
		"removed line gone":  {hunks: "@@ -1,2 +1,1 @@\n a();\n-gone();", failure: "hunk 1 expects the line `gone();`"},
		"already applied":    {hunks: "@@ -1,2 +1,3 @@\n a();\n+b();\n c();", failure: "do not stand together"},
		"one line twice":     {hunks: "@@ -1 +0,0 @@\n-a();\n@@ -1 +0,0 @@\n-a();", failure: "hunk 2"},
		"past the end":       {hunks: "@@ -50,0 +51 @@\n+z();", failure: "no line number inside the file"},
	} {
		t.Run(name, func(t *testing.T) {
			lines := must(Lines([]byte(source)))
			edits, err := mustParse(t, plainHeader+test.hunks).Files[0].Edits(lines)
			if test.failure != "" {
				if err == nil || !strings.Contains(err.Error(), test.failure) {
					t.Errorf("got %v, want %q", err, test.failure)
				}
				return
			}
			if got, want := strings.Join(Apply(lines, edits), "\n"), strings.ReplaceAll(source, test.from, test.to); err != nil || got != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}

func TestApplyKeepsTheFilesBytes(t *testing.T) {
	for name, test := range map[string]struct{ source, hunk, want string }{
		"a CRLF file":     {"\ufeffa\r\nb\r\n", "@@ -1 +1 @@\n-a\n+c\n", "\ufeffc\r\nb\r\n"},
		"a CRLF diff":     {"a\nb\n", "@@ -1 +1 @@\n-a\r\n+c\r\n", "c\nb\n"},
		"a new line end":  {"a\r\n", "@@ -1 +1 @@\n-a\r\n+a\n", "a\n"},
		"an unmarked end": {"a", "@@ -1 +1,2 @@\n a\n+b\n", "a\nb\n"},
		"a Latin-1 file":  {"caf\xe9\na\n", "@@ -1,2 +1,2 @@\n café\n-a\n+b\n", "caf\xe9\nb\n"},
	} {
		file := mustParse(t, plainHeader+test.hunk).Files[0]
		edits, err := file.Edits(must(Lines([]byte(test.source))))
		if got := string(file.Apply([]byte(test.source), edits)); err != nil || got != test.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzEdits(f *testing.F) {
	f.Add(plainDiff, "open();\nsum = café;\nclose();\n")
	f.Add(plainHeader+"@@\n-a\n+b\n@@ -1,0 +2 @@\n+c\n", "a\na\n b\n")
	f.Fuzz(func(t *testing.T, diff, source string) {
		parsed, err := Parse([]byte(diff))
		if err != nil || len(parsed.Files) == 0 {
			return
		}
		lines := must(Lines([]byte(source)))
		edits, err := parsed.Files[0].Edits(lines)
		if err != nil {
			return
		}
		wide := File{Hunks: Hunks(lines, edits, func(edit Edit) (int, int) { return edit.At - 2, edit.End() + 2 })}
		again, err := wide.Edits(lines)
		if err != nil || !slices.Equal(Apply(lines, again), Apply(lines, edits)) {
			t.Errorf("with other context the change is %v, %v; it was %v", again, err, edits)
		}
	})
}
