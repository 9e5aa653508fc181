package report

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestEveryFormGivesTheSameReport(t *testing.T) {
	want := &Report{ID: "APP-1", Title: "Café fails", Description: "It throws.\nAlways."}
	for name, content := range map[string]string{
		"text.txt":     "\n  \nCafé fails\n\nIt throws.\nAlways.\n",
		"windows.txt":  "\ufeffCafé fails \r\nIt throws.\r\nAlways.",
		"mac.txt":      "Cafe\u0301 fails\rIt throws.\rAlways.\r",
		"pasted.md":    "\x1b[1m#\u00a0Café\u00a0fails\x1b[0m\nIt throws. \t\nAlways.",
		"heading.md":   "## Café fails\nIt throws.\nAlways.",
		"underline.md": "Café fails\n==========\nIt throws.\nAlways.",
		"front.md":     "---\nlabels: bug\ntitle: \"Café fails\"\n---\nIt throws.\nAlways.",
		"template.md":  "<!-- Thanks.\n# Fill in each part -->\n- [x] I searched\n\n### Describe the bug\n\n**Café fails** <!-- be brief -->\nIt throws.\nAlways.",
		"blank.md":     "---\nname: Bug report\ntitle: '[BUG]'\n---\nHi all,\n![badge](b.svg)\n<h1>Café fails</h1>\nIt throws.\nAlways.",
		"overline.rst": "=====\nCafé fails\n=====\nIt throws.\nAlways.",
		"mail.eml":     "From: a@example.com\nSubject: Café\n fails\n\nIt throws.\nAlways.",
		"link.md":      "[//]: # (Be brief)\n## Issue #12\nhttps://example.com/12\nCafé fails\nIt throws.\nAlways.",
		"unfilled.md":  "**Describe the bug**\nA clear and concise description of what the bug is.\n### Summary\n_No response_\n### Steps to reproduce\nCafé fails\nIt throws.\nAlways.",
		"gh.txt":       "title:\tCafé fails\nstate:\tOPEN\n--\nIt throws.\nAlways.",
		"label.md":     "# Bug report\n\n## Title: Café fails ##\nIt throws.\nAlways.",
		"pro.json":     `{"instance_id": "APP-1", "problem_statement": "\"**Title:**\\n\\nCafé fails\\nIt throws.\nAlways.\""}`,
		"multi.json":   `{"title": "Fix it", "body": "The fix", "resolved_issues": [{"title": "Café fails", "body": "It throws."}, {"title": "Always.", "body": null}]}`,
		"columns.json": `{"title": "Fix it", "resolved_issues": {"number": [5], "title": ["Café fails"], "body": ["It throws.\nAlways."]}}`,
		"both.json":    `{"title": "Fix it", "body": "The fix", "problem_statement": "Café fails\nIt throws.\nAlways."}`,
		"own.json":     `{"Title": "Café fails", "description": "It throws.\r\nAlways."}`,
		"unnamed.txt":  "[ {\n\"title\": \"Café fails\", \"body\": \"It throws.\\nAlways.\"}]",
		"swe.json":     `{"instance_id": "APP-1", "problem_statement": "Café fails\nIt throws.\nAlways.", "hints_text": "the fix", "FAIL_TO_PASS": ["t"]}`,
		"hidden.json":  `{"title": "Café fails", "description": "It throws.\nAlways.", "benchmark": "SWE-bench Lite", "failing_tests": ["t"]}`,
		"jira.json":    `{"id": "10", "key": "APP-1", "fields": {"summary": "Café fails", "description": "h2. It *throws*.\r\n{{Always}}.", "comment": {"comments": [{"body": "the fix"}]}}}`,
		"cloud.json": `{"key": "APP-1", "fields": {"summary": "Café fails", "description": {"type": "doc", "content": [
			{"type": "paragraph", "content": [{"type": "text", "text": "It "}, {"type": "text", "text": "throws.", "marks": [{"type": "em"}]}]},
			{"type": "codeBlock", "attrs": {"language": "java"}, "content": [{"type": "text", "text": "Always."}]}]}}}`,
	} {
		if got, err := Read("dir/APP-1"+filepath.Ext(name), strings.NewReader(content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTheSettingsOfAFormAreNoTitle(t *testing.T) {
	got := New("", "### Version\n\n1.2.3\n\n### Operating system\n\nLinux\n\n### What happened?\n\nIt throws.\nAlways.")
	if got.Title != "It throws." || !strings.Contains(got.Description, "1.2.3") {
		t.Errorf("got %+v", got)
	}
	if got := New("", "## Wrong version\nIt throws.\n## More\nAlways."); got.Title != "Wrong version" {
		t.Errorf("got %+v", got)
	}
}

func TestTitlesThatLookLikeMarkupStay(t *testing.T) {
	for _, title := range []string{"[json] Crash", "{} is rejected", "#12 is back", "#include fails", "<div> is lost", "Bug in the parser", "__init__ skips __new__", "Hi-DPI icons blur", "Crash in C#"} {
		if got, err := Read("r.txt", strings.NewReader(title+"\nbody")); err != nil || got.Title != title {
			t.Errorf("%q: got %+v, %v", title, got, err)
		}
	}
}

func TestUnusableReportsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                   "holds no report",
		`{"subject": "x"}`:      "holds no report",
		"\ufeffcaf\xe9 au lait": "save it as UTF-8",
		"caf\xe9":               "save it as UTF-8",
		`{"title": "Fix", "resolved_issues": ["5"]}`: "holds no report",
		"B\x00u\x00g\x00":                        "byte-order mark",
		"diff --git a/x b/x\n":                   "is a patch",
		`{"title": "x"`:                          "r.txt:1: not valid JSON",
		"{\"title\":\"a\"}\n{\"title\":\"b\"}\n": "several reports",
	} {
		if _, err := Read("r.txt", strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestWikiMarkupGoesAndCodeStays(t *testing.T) {
	for markup, want := range map[string]string{
		"See\n{code:java}\nint[][] a = {{1}}; *p* = 1;\n{code}\nthen": "See\nint[][] a = {{1}}; *p* = 1;\nthen",
		"{noformat}h1. open":                          "\nh1. open\n",
		"{color:red}call {{a.b()}}{color} !shot.png!": "call a.b() ",
		"[the docs|https://example.org/x] \\{0\\}":    "the docs {0}",
		"a*b*c, x[i|j], new int[][]{{1}}, __init__":   "a*b*c, x[i|j], new int[][]{{1}}, __init__",
	} {
		if got := wikiText(markup); got != want {
			t.Errorf("%q: got %q, want %q", markup, got, want)
		}
	}
}

const manyReports = `{"id": "Lang-7", "tracker_id": "LANG-822", "title": "Two minus signs", "failing_tests": ["a"]}
{"id": "Math-1", "url": "https://example.org/browse/MATH-9", "title": "Solver", "failing_tests": ["b"]}
{"id": "Math-2", "url": "https://example.org/browse/MATH-9", "title": "Solver", "failing_tests": ["c"]}
{"id": 12, "tracker_id": "983", "url": "https://github.com/o/r/issues/983", "title": "Numbered"}
`

func writeReports(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "bugs.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindNeverGuesses(t *testing.T) {
	path := writeReports(t, manyReports)
	skip := func(err error) { t.Error(err) }
	for name, want := range map[string]Report{
		"Lang-7":   {Title: "Two minus signs", FailingTests: []FailingTest{{Name: "a"}}},
		"LANG-822": {Title: "Two minus signs", FailingTests: []FailingTest{{Name: "a"}}},
		"MATH-9":   {Title: "Solver"},
		"12":       {Title: "Numbered"},
		"o/r#983":  {Title: "Numbered"},
	} {
		want.ID = name
		if got, err := Find(path, name, skip); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for _, name := range []string{"LANG-7", "lang-7", "Lang-822", "983"} {
		if got, err := Find(path, name, skip); !errors.As(err, new(*UnknownError)) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestSetKnowsABugsOtherNames(t *testing.T) {
	set, err := ReadSet(writeReports(t, manyReports+
		`{"org": "o", "repo": "r", "number": 7, "base": {"sha": "abc"}, "resolved_issues": [{"number": 5, "title": "Crash"}]}`+"\n"+
		`{"number": 8, "title": "Fix", "pull_request": {}}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"LANG-822": "Lang-7", "Lang_7": "Lang-7", "LANG_7": "", "MATH-9": "", "o/r#5": "o__r-7"} {
		if got := set.Canonical(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for id, want := range map[string]Report{"o__r-7": {Title: "Crash", BaseCommit: "abc"}, "8": {Title: "Fix", PullRequest: true}} {
		want.ID = id
		if got, _ := set.Lookup(id); !reflect.DeepEqual(got, &want) {
			t.Errorf("%s: got %+v", id, got)
		}
	}
}

func TestFindSeesEveryEditOfALargeFile(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	path := writeReports(t, "")
	for _, title := range []string{"Old", "Old", "New"} {
		content := manyReports + strings.Repeat(" ", minCachedBytes) + `{"id": "A-55", "title": "` + title + `"}`
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := Find(path, "A-55", nil); err != nil || got.Title != title {
			t.Errorf("got %+v, %v, want %q", got, err, title)
		}
	}
}

func TestReadSetSkipsBadRowsButNotAmbiguousOnes(t *testing.T) {
	var skipped []string
	skip := func(err error) { skipped = append(skipped, err.Error()) }
	set, err := ReadSet(writeReports(t, manyReports+"{oops\n"+manyReports), skip)
	if err != nil || set.Canonical("Math-2") == "" || len(skipped) != 1 || !strings.Contains(skipped[0], "bugs.jsonl:5:") {
		t.Errorf("got %v, skipped %q", err, skipped)
	}
	for content, want := range map[string]string{
		manyReports + `{"id": "Lang-7", "title": "Another"}`: `:5: id "Lang-7" already`,
		`{"id": "p1", "bug": "Lang-7", "diff": "-a\n+b"}`:    "is a patch",
		"": "holds no reports",
	} {
		if _, err := ReadSet(writeReports(t, content), skip); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("---\ntitle: x\n---\nbody")
	f.Add(`{"fields":{"summary":"s","description":"{code}a{code} {{b}} [c|http://d]"}}`)
	f.Add(`{"number":1,"fields":{"description":{"content":[{"type":"text","text":"t"}]}},"failing_tests":["a",{"name":"b"}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if got, err := Read("r", strings.NewReader(content)); err == nil && (got.Empty() || strings.ContainsAny(got.Title, "\r\n")) {
			t.Errorf("got %+v", got)
		}
	})
}
