package candidate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qtr/data/patch"
	"qtr/data/report"
)

func TestDecodeRecord(t *testing.T) {
	for name, test := range map[string]struct {
		json string
		want Record
	}{
		"numbers":         {`{"ID": 7, "bug": 8.0, "Diff": DIFF, "info": "words", "metadata": [1]}`, Record{ID: "7", Bug: "8", Diff: diff}},
		"OpenHands":       {`{"instance_id": "i", "test_result": {"git_patch": DIFF}, "instance": {"patch": "gold"}, "metadata": {"llm_config": {"model": "m"}}, "error": "late"}`, Record{InstanceID: "i", Model: "m", Diff: diff}},
		"early OpenHands": {`{"instance_id": "i", "git_patch": DIFF, "test_result": {}, "base_commit": "abc"}`, Record{InstanceID: "i", Diff: diff, BaseCommit: "abc"}},
		"gave up":         {`{"instance_id": "i", "test_result": {}, "instance": {"patch": DIFF}, "error": "out of turns"}`, Record{InstanceID: "i", Error: "out of turns"}},
		"SWE-agent":       {`{"environment": "o__r-7", "trajectory": [], "info": {"submission": DIFF}}`, Record{InstanceID: "o__r-7", Diff: diff}},
		"trajectory set":  {`{"instance_id": "i", "model_name": "m", "generated_patch": DIFF}`, Record{InstanceID: "i", Model: "m", Diff: diff}},
		"Multi-SWE-bench": {`{"org": "o", "repo": "r", "number": "7", "fix_patch": DIFF}`, Record{InstanceID: "o__r-7", Diff: diff}},
		"null beside":     {`{"model_patch": null, "patch": DIFF}`, Record{Error: `"model_patch" is null`}},
		"SWE-bench's bug": {`{"problem_statement": "p", "patch": DIFF}`, Record{Error: "the record is a bug"}},
		"Multi's bug":     {`{"resolved_issues": [], "fix_patch": DIFF}`, Record{Error: "the record is a bug"}},
		"bytes":           {`{"diff": "", "diff_base64": "6Q=="}`, Record{DiffBase64: []byte{0xe9}}},
		"ref":             {`{"diff": "", "ref": "fix"}`, Record{Ref: "fix"}},
		"no object":       {`4`, Record{Error: "the record must be an object"}},
	} {
		got := DecodeRecord([]byte(withDiff(test.json)))
		if test.want.Error != "" && strings.HasPrefix(got.Error, test.want.Error) {
			got.Error = test.want.Error
		}
		if difference := cmp.Diff(test.want, got); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
	}
}

func TestUploadsAreBounded(t *testing.T) {
	for want, paths := range map[string][]string{"two files": {"a/b", "./a//b"}, "both a file and a folder": {"a", "a/b"}, "needs a path": {".."}} {
		var uploads []Upload
		for _, path := range paths {
			uploads = append(uploads, Upload{Path: path})
		}
		if _, err := Gather(t.Context(), Sources{Uploads: uploads}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", paths, err)
		}
	}
	sent, _ := newUploads([]Upload{{"a.gz", []byte(gzipped(diff))}})
	sent.room.Store(int64(len(diff)))
	for _, want := range []error{nil, ErrTooLarge} {
		if _, err := sent.open("a.gz"); !errors.Is(err, want) {
			t.Errorf("unpacking gave %v, want %v", err, want)
		}
	}
	set := gather(t, Sources{Uploads: []Upload{
		{"twice.gz", []byte(gzipped(gzipped(diff)))}, {"-", []byte(diff)}, {"latin.diff.gz", []byte(gzipped(diff + "+caf\xe9();\n"))},
		{"cut.diff.gz", []byte(gzipped(diff)[:20])}, {"long.diff.gz", []byte(gzipped(diff + strings.Repeat(" ", patch.MaxBytes)))},
	}})
	if got, want := summary(set), []string{"-", "cut.diff.gz !", "latin.diff.gz", "long.diff.gz !", "twice.gz !"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func groupsText(groups []Group) string {
	var parts []string
	for _, group := range groups {
		part := fmt.Sprint(group.Name, ":", len(group.Candidates))
		if group.Err != nil {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestGroupsFollowABugsNames(t *testing.T) {
	known := new(report.Set)
	for id, key := range map[report.Name]report.Name{"Lang-7": "LANG-822", "Lang-8": "LANG-818", "Math-50": "MATH-631", "Math-51": "MATH-631"} {
		if err := known.Add(&report.Record{ID: id, TrackerID: key, Title: "It fails"}); err != nil {
			t.Fatal(err)
		}
	}
	naming := func(bugs ...string) *Set {
		var records []Record
		for _, bug := range bugs {
			records = append(records, Record{Bug: bug, Diff: diff})
		}
		return gather(t, Sources{Records: records})
	}
	if got := groupsText(naming("LANG-822", "Lang_7", "LANG-818", "LANG-7", "Math-50", "Math-51", "MATH-631").ByBug(known)); got != "Lang-7:2 LANG-818:1 LANG-7:1! Math-50:1 Math-51:1 MATH-631:1" {
		t.Errorf("by bug: %s", got)
	}
	bug, _ := known.Lookup("LANG-822")
	for want, bugs := range map[string][]string{
		"LANG-822:3 Lang-8:1!": {"Lang-7", "Lang_7", "", "Lang-8"},
		"Lang-8:1!":            {"Lang-8"},
		"LANG-822:2 assumed":   {"mine", "mine"},
		"mine:1! yours:1!":     {"mine", "yours"},
	} {
		groups, warning := naming(bugs...).ForBug(Target{Report: bug, Known: known})
		got := groupsText(groups)
		if warning != "" {
			got += " assumed"
		}
		if got != want {
			t.Errorf("%q for one bug: %s", bugs, got)
		}
	}
}
