// Package gittest builds small repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A Repo is a repository in a temporary folder, on the branch "main".
type Repo struct {
	Dir string
	// Now dates the next commit; each commit moves it on by a day.
	Now time.Time
	t   testing.TB
}

// New makes an empty repository.
func New(t testing.TB) *Repo {
	r := &Repo{Dir: t.TempDir(), Now: time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC), t: t}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Git runs git in the repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	process := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	process.Dir = r.Dir
	process.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		process.Env = append(process.Env, role+"_NAME=test", role+"_EMAIL=test@example.com", role+"_DATE="+r.Now.Format(time.RFC3339))
	}
	out, err := process.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit writes files, which maps paths to contents, commits them and returns the commit's id.
func (r *Repo) Commit(message string, files map[string]string) string {
	r.t.Helper()
	for name, contents := range files {
		path := filepath.Join(r.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(contents), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	r.Now = r.Now.AddDate(0, 0, 1)
	return r.Git("rev-parse", "HEAD")
}
