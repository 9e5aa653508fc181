package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/eval/document"
	"qtr/internal/chattest"
	"qtr/internal/git/gittest"
	"qtr/internal/locatetest"
	"qtr/locate"
)

const gifFlaw = "A heap buffer overflow in ReadFrame in src/gif.c in Widget before 1.1 lets a crafted image with a large frame size crash the reader."

// A widget is a repository with one fix and its backport.
type widget struct {
	*gittest.Repo
	fix, backport, unrelated string
}

func newWidget(t *testing.T) widget {
	const head, tail = "int ReadFrame(Image *image) {\n\tsize = readSize(image);\n", "\tmemcpy(frame, image->data, size);\n}\n"
	w := widget{Repo: gittest.New(t)}
	w.Commit("Start the library", map[string]string{"src/gif.c": head + tail, "src/log.c": "log();\n"})
	w.Git("tag", "v1.0")
	w.unrelated = w.Commit("Colour the log", map[string]string{"src/log.c": "colour();\nlog();\n"})
	w.fix = w.Commit("gif: check the frame size to prevent a heap overflow", map[string]string{"src/gif.c": head + "\tif (size > sizeof(frame)) return -1;\n" + tail})
	w.Commit("Describe the log", map[string]string{"README.md": "It logs.\n"})
	w.Git("tag", "v1.1")
	w.Git("switch", "--create", "stable", "v1.0")
	w.Git("cherry-pick", w.fix)
	w.backport = w.Git("rev-parse", "HEAD")
	w.Git("tag", "v1.0.1")
	w.Git("switch", "main")
	return w
}

func (w widget) isFix(c locate.Commit) bool {
	return c.SHA == w.fix && slices.Equal(c.Copies, []string{w.backport}) || c.SHA == w.backport && slices.Equal(c.Copies, []string{w.fix})
}

func TestLocateFindsTheFixAndItsBackport(t *testing.T) {
	w := newWidget(t)
	for _, model := range []string{"default", "patchscout", "fixfinder", "vcmatch"} {
		result := qtrJSON[locate.Result](t, gifFlaw, "locate", "--advisory", "-", "--repo", w.Dir, "--top", "2", "--published", "2020-01-06", "--model", model)
		if len(result.Commits) != 2 || !w.isFix(result.Commits[0]) {
			t.Fatalf("%s: %+v", model, result)
		}
		if best := result.Commits[0]; !slices.Equal(best.Releases, []string{"v1.0.1", "v1.1"}) || len(best.Reasons) == 0 {
			t.Errorf("%s: %+v", model, best)
		}
	}
	if got := qtr(t, gifFlaw, "locate", "--advisory", "-", "--repo", w.Dir); !strings.Contains(got.stdout, "first released in v1.0.1, v1.1") {
		t.Errorf("text: %+v", got)
	} else if !strings.Contains(got.stdout, "v1.1 has "+w.fix[:12]) {
		t.Errorf("the text does not name the release's commit: %+v", got)
	}
}

func TestLocateSaysWhenThereIsNoFix(t *testing.T) {
	w := newWidget(t)
	fork := filepath.Join(t.TempDir(), "fork")
	w.Git("branch", "old", w.unrelated)
	w.Git("clone", "--single-branch", "--branch", "old", "file://"+w.Dir, fork)
	for _, format := range []string{"text", "osv"} {
		got := qtr(t, gifFlaw, "locate", "--advisory", "-", "--repo", fork, "--format", format)
		if got.status != 0 || !strings.Contains(got.stdout+got.stderr, "no fix found here") || strings.Contains(got.stdout, `"ranges"`) {
			t.Errorf("%s: %+v", format, got)
		}
	}
}

func TestLocatePutsLinkedCommitsFirstAndWritesRanges(t *testing.T) {
	w := newWidget(t)
	linking := func(id string) string { return gifFlaw + " See https://example.com/widget/commit/" + id[:10] }
	result := qtrJSON[locate.Result](t, linking(w.unrelated), "locate", "--advisory", "-", "--repo", w.Dir)
	if first := result.Commits[0]; first.SHA != w.unrelated || !first.Linked || !w.isFix(result.Commits[1]) {
		t.Errorf("got %+v", result)
	}
	got := qtr(t, linking(w.fix), "locate", "--advisory", "-", "--repo", "file://"+w.Dir, "--format", "osv", "--top", "1")
	var record locate.OSV
	if err := json.Unmarshal([]byte(got.stdout), &record); err != nil || len(record.Affected) != 1 {
		t.Fatalf("%+v, %v", got, err)
	}
	if span := record.Affected[0].Ranges[0]; span.Repo != "file://"+w.Dir || len(span.Events) != 3 || span.Events[1].Fixed != w.fix || span.Events[2].Fixed != w.backport {
		t.Errorf("the range is %+v", span)
	}
}

func TestLocateGoesOnPastAnUnknownID(t *testing.T) {
	w := newWidget(t)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/CVE-2020-1111") {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, `{"id": "CVE-2020-1111", "details": "`+gifFlaw+`"}`)
	}))
	defer service.Close()
	t.Setenv("QTR_OSV_URL", service.URL)
	t.Setenv("QTR_NVD_URL", service.URL)
	rows := qtrJSON[[]struct {
		locate.Result
		Error string
	}](t, "", "locate", "--repo", w.Dir, "GHSA-2222-2222-2222", "CVE-2020-1111")
	if len(rows) != 2 || !strings.Contains(rows[0].Error, "no such advisory") || !w.isFix(rows[1].Commits[0]) {
		t.Errorf("got %+v", rows)
	}
}

// believer is an LLM that takes the commits with a phrase for fixes.
func believer(t *testing.T, phrase string) *chattest.Server {
	return chattest.New(t, func(r chattest.Request) chattest.Reply {
		probability := func(text string) float64 {
			return map[bool]float64{true: 0.95, false: 0.05}[strings.Contains(text, phrase)]
		}
		var entries []string
		for _, candidate := range strings.Split(r.User, `<candidate id="`)[1:] {
			id, rest, _ := strings.Cut(candidate, `"`)
			entries = append(entries, fmt.Sprintf(`{"id": %q, "probability": %g}`, id, probability(rest)))
		}
		if entries == nil {
			return chattest.Probability(probability(r.User))
		}
		return chattest.Reply{Text: `{"candidates": [` + strings.Join(entries, ", ") + `]}`}
	})
}

func TestLocateWithAnLLM(t *testing.T) {
	w := newWidget(t)
	// The line that matters lies at the end of a diff far longer than a prompt.
	w.Commit("Import the tables\n\nMentions "+w.fix, map[string]string{"src/tables.c": strings.Repeat("int table = 1;\n", 9000) + "ReadFrame(crafted);\n"})
	score := func(args ...string) float64 {
		result := qtrJSON[locate.Result](t, gifFlaw, append([]string{"locate", "--advisory", "-", "--repo", w.Dir}, args...)...)
		return result.Commits[slices.IndexFunc(result.Commits, func(c locate.Commit) bool { return c.SHA == w.unrelated })].Score
	}
	server := believer(t, "Colour the log")
	alone, judged := score(), score("--llm", server.URL, "--llm-weight", "1")
	if calls := len(server.Requests()); judged <= alone || calls != 1 {
		t.Errorf("the LLM's yes moved the score from %g to %g in %d calls", alone, judged, calls)
	}
	if prompt := server.Requests()[0].User; strings.Contains(prompt, w.fix[:7]) || !strings.Contains(prompt, "Mentions [hash]") {
		t.Errorf("the prompt shows a hash: %s", prompt)
	}
	if untested := score("--llm", server.URL); untested < alone || untested >= judged {
		t.Errorf("a model that fails the built-in test gave %g, against %g alone and %g at full weight", untested, alone, judged)
	}
	if flattered := score("--llm", believer(t, "").URL, "--llm-weight", "1"); flattered != alone {
		t.Errorf("a yes to everything moved the score from %g to %g", alone, flattered)
	}
	if !slices.ContainsFunc(server.Requests(), func(r chattest.Request) bool { return strings.Contains(r.User, "ReadFrame(crafted)") }) {
		t.Error("no prompt has the relevant line of the long diff")
	}
	broken := chattest.New(t, func(chattest.Request) chattest.Reply { return chattest.Reply{Text: "Perhaps"} })
	if alone, unanswered := score(), score("--llm", broken.URL); unanswered != alone {
		t.Errorf("an LLM without answers moved the score from %g to %g", alone, unanswered)
	}
}

func TestTrainAndEvaluateLocate(t *testing.T) {
	root, w := locatetest.Dataset(t), newWidget(t)
	server := believer(t, "Check the length")
	data := []string{"--advisories", root, "--repos", root, "--llm", server.URL, "--llm-top", "3", "--llm-pairs", "2", "--llm-advisories", "4"}
	for _, method := range []string{"default", "llm-spl"} {
		model := filepath.Join(t.TempDir(), "model")
		if got := qtr(t, "", append([]string{"train", "locate", "--model", method, "--out", model}, data...)...); got.status != 0 {
			t.Fatalf("%+v", got)
		}
		if result := qtrJSON[locate.Result](t, gifFlaw, "locate", "--advisory", "-", "--repo", w.Dir, "--model", model, "--llm", server.URL); result.Model != model || len(result.Commits) != 4 {
			t.Errorf("%s: %+v", method, result)
		}
	}
	report := qtrJSON[document.Document](t, "", append([]string{"eval", "locate", "--protocol", "whole", "--model", "default,patchscout,fixfinder"}, data...)...)
	recalls := map[string]float64{}
	for _, m := range report.Measurements() {
		if m.Column == "R@10" {
			recalls[m.Table+" "+m.Row] = *m.Value
		}
	}
	for _, row := range []string{"whole-full default, ranking 2", "whole-bare fixfinder", "whole-full patchscout", "whole-judged default with LLM, ranking 1"} {
		if recalls[row] < 0.9 {
			t.Errorf("R@10 of %s is %g", row, recalls[row])
		}
	}
}

func TestLocateRefusals(t *testing.T) {
	w := newWidget(t)
	for want, args := range map[string][]string{
		"give the folder of a git clone": {"--repo", t.TempDir()},
		"has no commits":                 {"--repo", gittest.New(t).Dir},
		"not a model":                    {"--repo", w.Dir, "--model", tempFile(t, "model", "{}")},
		"upgrade qtr":                    {"--repo", w.Dir, "--model", tempFile(t, "model", `{"kind": "qtr locate", "format": 99}`)},
		"--top must be":                  {"--repo", w.Dir, "--top", "0"},
	} {
		if got := qtr(t, gifFlaw, append([]string{"locate", "--advisory", "-"}, args...)...); got.status == 0 || !strings.Contains(got.stderr, want) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}
