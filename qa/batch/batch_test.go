package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"qtr/data/candidate"
	"qtr/data/change"
	"qtr/data/report"
	"qtr/internal/git/gittest"
	"qtr/qa"
	"qtr/qa/observe"
)

// bySize scores a patch by its added lines, and flags one that adds nine.
type bySize struct{}

func (bySize) Name() string { return "size" }

func (bySize) Judge(ctx context.Context, task qa.Task) ([]qa.Ranked, error) {
	if task.Bug.Title == "fails" {
		return nil, errors.New("the scorer failed")
	}
	return qa.JudgeApart(ctx, "size", task, func(c qa.Candidate, _ *change.Change) (qa.Result, error) {
		added := c.Patch.Counts().Added
		result := qa.Result{Score: float64(added) / 10, Verdict: qa.Drop}
		switch {
		case task.Bug.Title == "abstains":
			return result, errors.New("abstains")
		case added == 9:
			result.Flags = []qa.Flag{{Code: observe.WeakensTests}}
		case added > 1:
			result.Verdict = qa.Keep
		}
		return result, nil
	})
}

func line(id, bug string, added int) string {
	return fmt.Sprintf(`{"id": %q, "bug": %q, "diff": "@@\n%s"}`+"\n", id, bug, strings.Repeat(`+a\n`, added))
}

func runLines(t *testing.T, lines string, reports *report.Set) (rows []Row, err error) {
	t.Helper()
	set, err := candidate.Gather(t.Context(), candidate.Sources{Lists: []string{"-"}, Stdin: strings.NewReader(lines)})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	err = Ranker{Scorer: bySize{}}.Run(t.Context(), set, set.ByBug(reports), func(group candidate.Group, more []Row) error {
		for _, row := range more {
			if id := group.Candidates[row.Index].ID; id != row.ID {
				t.Errorf("row %s points at candidate %s", row.ID, id)
			}
		}
		rows = append(rows, more...)
		return nil
	})
	return rows, err
}

func summary(rows []Row) string {
	var parts []string
	for _, row := range rows {
		if row.Ranked == nil {
			parts = append(parts, fmt.Sprintf("%s/%s %.7s", row.Bug, row.ID, row.Error))
		} else {
			parts = append(parts, fmt.Sprintf("%s/%s %d%s", row.Bug, row.ID, row.Rank, row.SameAs))
		}
	}
	return strings.Join(parts, ", ")
}

func TestEveryCandidateGetsARow(t *testing.T) {
	reports := report.SetOf(&report.Report{ID: "A", Title: "a"}, &report.Report{ID: "B", Title: "b"}, &report.Report{ID: "E"}, &report.Report{ID: "S", Title: "abstains"})
	rows, err := runLines(t, line("x", "B", 1)+line("bad", "A", 0)+line("twice", "A", 1)+line("z", "A", 2)+line("y", "A", 2)+
		line("twice", "A", 3)+line("u", "U", 1)+line("e", "E", 1)+line("s", "S", 1)+line("n", "", 1), reports)
	want := "B/x 1, A/twice 1, A/y 2, A/z 2y, A/twice 3, A/bad no diff, U/u unknown, E/e E has n, S/s abstain, /n no bug "
	if got := summary(rows); err != nil || got != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func TestManyBugsComeOutInOrder(t *testing.T) {
	reports, lines := []*report.Report{}, ""
	for i := range 300 {
		id := fmt.Sprint(i)
		reports = append(reports, &report.Report{ID: id, Title: "t"})
		lines += strings.Repeat(line("p", id, 1), 1+i%7)
	}
	rows, err := runLines(t, lines, report.SetOf(reports...))
	bugs := slices.CompactFunc(rows, func(a, b Row) bool { return a.Bug == b.Bug })
	if err != nil || len(bugs) != 300 {
		t.Fatalf("%d runs of rows, %v", len(bugs), err)
	}
	for i, row := range bugs {
		if row.Bug != fmt.Sprint(i) {
			t.Fatalf("bug %s is in place %d", row.Bug, i)
		}
	}
	reports[150].Title = "fails"
	if _, err := runLines(t, lines, report.SetOf(reports...)); err == nil {
		t.Error("a failing scorer went unreported")
	}
}

func TestSelection(t *testing.T) {
	rows, err := runLines(t, line("a", "A", 3)+line("b", "A", 3)+line("c", "A", 2)+line("d", "A", 1)+line("e", "A", 0)+line("f", "A", 9),
		report.SetOf(&report.Report{ID: "A", Title: "a"}))
	if err != nil {
		t.Fatal(err)
	}
	for selection, want := range map[Selection]string{
		{}: "abc", {Distinct: true}: "ac", {Top: 1}: "a", {Top: 9}: "ac", {Top: 9, AnyScore: true}: "acd",
	} {
		got := ""
		for _, row := range selection.Keep(rows) {
			got += row.ID
		}
		if got != want {
			t.Errorf("%+v keeps %s, want %s", selection, got, want)
		}
	}
}

// byRivals scores each patch by the number of candidates that it is judged with.
type byRivals struct{ bySize }

func (byRivals) Judge(ctx context.Context, task qa.Task) ([]qa.Ranked, error) {
	return qa.JudgeApart(ctx, "rivals", task, func(qa.Candidate, *change.Change) (qa.Result, error) {
		return qa.Result{Score: float64(len(task.Candidates))}, nil
	})
}

func TestBranchesOfDifferentAgesAreCompared(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", map[string]string{"a.py": "a = 1\n", "b.py": "b = 1\n"})
	repo.Git("branch", "-M", "main")
	branch := func(name, file, content string) {
		repo.Git("checkout", "-q", "-b", name)
		repo.Commit(name, map[string]string{file: content})
		repo.Git("checkout", "-q", "main")
	}
	branch("early", "a.py", "a = 2\n")
	branch("stale", "b.py", "b = 2\n")
	repo.Commit("Move on", map[string]string{"b.py": "b = 1\nc = 1\n"})
	branch("late", "a.py", "a = 2\n")
	branch("later", "a.py", "a = 3\n")
	branch("latest", "a.py", "a = 4\n")
	project, err := candidate.OpenProject(t.Context(), repo.Dir, "main")
	if err != nil {
		t.Fatal(err)
	}
	set, err := candidate.Gather(t.Context(), candidate.Sources{Project: project, Refs: []string{"early", "stale", "late", "later", "latest"}})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	for runsCode, want := range map[bool]map[string]float64{false: {"early": 4, "late": 4, "stale": 1}, true: {"early": 2, "late": 3, "stale": 2}} {
		rows, err := Ranker{Scorer: byRivals{}, RunsCode: runsCode}.Group(t.Context(), set, candidate.Group{Report: report.New("", "Wrong a"), Candidates: set.Candidates})
		if err != nil || len(rows) != len(set.Candidates) {
			t.Fatal(rows, err)
		}
		for _, row := range rows {
			if count, listed := want[row.ID]; listed && row.Score != count {
				t.Errorf("running code %v: %s was judged among %v, want %v", runsCode, row.ID, row.Score, count)
			}
		}
	}
}
