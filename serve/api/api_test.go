package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/internal/git/gittest"
	"qtr/internal/servetest"
)

func decoded[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "DIFF", fmt.Sprintf("%q", servetest.Diff(1)))), value); err != nil {
		t.Fatal(err)
	}
	return value
}

// ranked gives each row as "id +ADDED", with its flags, or as "id !".
func ranked(t *testing.T, s *Service, request *RankRequest) string {
	t.Helper()
	ranking, err := s.Rank(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, row := range ranking.Results {
		text := row.ID + " !"
		if row.Ranked != nil {
			text = fmt.Sprint(row.ID, " +", row.Added)
			for _, flag := range row.Flags {
				text += " " + string(flag.Code)
			}
		}
		rows = append(rows, text)
	}
	return strings.Join(rows, ", ")
}

func TestRequestsAndJobsReadRecordsAlike(t *testing.T) {
	const candidates = `[{"id": 7, "bug": "Up_1", "diff": DIFF}, {"id": "gold", "model_patch": null, "patch": DIFF}, {"id": "row", "problem_statement": "p", "patch": DIFF},
		{"instance_id": "UP-9", "model_patch": DIFF}, {"instance_id": "UP-9", "test_result": {"git_patch": DIFF}}]`
	const want = "7 +1, UP-9 +1, UP-9#2 +1, gold !, row !"
	s := &Service{Scorer: servetest.Scorer{}}
	body := `{"bug": {"id": "Up-1", "tracker_id": "UP-9", "title": "It stops"}, "candidates": ` + candidates + `}`
	if got := ranked(t, s, decoded[RankRequest](t, body)); got != want {
		t.Errorf("request: %s", got)
	}
	tasks, err := s.Split(t.Context(), decoded[Batch](t, body))
	if err != nil || len(tasks) != 1 {
		t.Fatalf("%+v, %v", tasks, err)
	}
	stored, _ := json.Marshal(tasks[0])
	if got := ranked(t, s, decoded[RankRequest](t, string(stored))); got != want {
		t.Errorf("job: %s", got)
	}
}

// serviceWithClone registers a clone with the branch "fix" and a worktree, "draft", that has uncommitted work. Main has moved on.
func serviceWithClone(t *testing.T) (s *Service, repo *gittest.Repo, worktree string) {
	repo, worktree = gittest.New(t), filepath.Join(t.TempDir(), "draft")
	repo.Commit("Start", map[string]string{"app.py": "stop()\n"})
	repo.Git("worktree", "add", "--quiet", "--detach", worktree)
	repo.Git("checkout", "--quiet", "-b", "fix")
	repo.Commit("Retry", map[string]string{"app.py": "retry()\n"})
	repo.Commit("Log it", map[string]string{"app.py": "retry()\nlog()\n"})
	repo.Git("checkout", "--quiet", "main")
	repo.Commit("Move on", map[string]string{"app.py": "halt()\n"})
	if err := os.WriteFile(filepath.Join(worktree, "new.py"), []byte("a()\nb()\nc()\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return &Service{Scorer: servetest.Scorer{}, Locator: Locator{Repositories: map[string]*Repository{"app": {Dir: repo.Dir}}}}, repo, worktree
}

func TestRefsAndWorktrees(t *testing.T) {
	s, repo, worktree := serviceWithClone(t)
	stranger := gittest.New(t)
	stranger.Commit("Start", map[string]string{"secret": "secret\n"})
	body := fmt.Sprintf(`{"bug": {"title": "It stops"}, "base": "main", "candidates": [{"ref": "fix"}, {"ref": "draft"}, {"id": "path", "ref": %q},
		{"id": "pasted", "diff": DIFF}, {"id": "unregistered", "ref": %q}, {"ref": "--all"}]}`, worktree, stranger.Dir)
	const want = "fix +2, draft +3, path +3, pasted +1 does-not-apply, --all !, unregistered !"
	if got := ranked(t, s, decoded[RankRequest](t, body)); got != want {
		t.Errorf("request: %s", got)
	}
	tasks, err := s.Split(t.Context(), decoded[Batch](t, body))
	if err != nil {
		t.Fatal(err)
	}
	repo.Git("branch", "--force", "fix", "main")
	if got := ranked(t, s, &tasks[0]); got != want {
		t.Errorf("a job, after its branch has moved: %s", got)
	}
}

func TestScoreFindsItsSource(t *testing.T) {
	s, repo, _ := serviceWithClone(t)
	start := repo.Git("rev-parse", "main^")
	repo.Git("checkout", "--quiet", "fix")
	const old = `"patch": "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-stop()\n+wait()\n"`
	for fields, want := range map[string]any{
		`"base": "main"`:         "+2 0",
		`"ref": "fix"`:           "+2 0",
		old:                      "+1 0",
		old + `, "repo": "app"`:  "+1 1",
		old + `, "ref": "fix"`:   ErrInvalid,
		old + `, "repo": "."`:    ErrNotFound,
		old + `, "base": "typo"`: ErrInvalid,
		old + `, "repo": "app", "bug": {"title": "It stops", "base_commit": "` + start + `"}`: "+1 0",
	} {
		result, err := s.Score(t.Context(), decoded[ScoreRequest](t, `{"bug": {"title": "It stops"}, `+fields+`}`))
		if kind, fails := want.(error); fails && !errors.Is(err, kind) || !fails && (err != nil || fmt.Sprint("+", result.Added, " ", len(result.Flags)) != want) {
			t.Errorf("%s: %+v, %v", fields, result, err)
		}
	}
}

func TestReadGivesWhatRankTakes(t *testing.T) {
	s := &Service{Scorer: servetest.Scorer{}}
	reading, err := s.Read(t.Context(), &ReadRequest{[]File{
		{"out/FixedBugs/Up_1/Patch_1.txt", []byte(servetest.Diff(2))}, {"out/notes.txt", []byte("words")}, {"bad.diff", []byte("words")},
	}})
	if err != nil || fmt.Sprint(reading.Skipped) != "[out/notes.txt]" {
		t.Fatalf("%+v, %v", reading, err)
	}
	if got := ranked(t, s, &RankRequest{Bug: Bug{Title: "It stops"}, Candidates: reading.Candidates}); got != "out/FixedBugs/Up_1/Patch_1.txt +2, bad.diff !" {
		t.Error(got)
	}
}
