package history

import (
	"fmt"
	"slices"
	"testing"
)

func TestACutIsLikeAShorterClone(t *testing.T) {
	repo := newRepo(t)
	repo.Commit("start", map[string]string{"a.c": "1\n"})
	repo.Git("tag", "v1.0")
	repo.Git("switch", "--create", "stable")
	port := repo.Commit("check the length of a name", map[string]string{"a.c": "2\n"})
	repo.Git("tag", "v1.0.1")
	repo.Git("switch", "main")
	repo.Commit("other", map[string]string{"b.c": "1\n"})
	repo.Git("cherry-pick", port)
	tip := repo.Git("rev-parse", "HEAD")
	repo.Commit("later", map[string]string{"c.c": "1\n"})
	repo.Git("tag", "v1.1")
	x := open(t, repo.Dir)
	if !x.Holds(x.Head(), x.Find(tip)) || x.Holds(x.Head(), x.Find(port)) || len(x.Twins(x.Find(tip))) != 1 {
		t.Fatal("main must hold the cherry-pick, and not its twin")
	}
	repo.Git("reset", "--hard", tip)
	repo.Git("branch", "--delete", "--force", "stable")
	repo.Git("tag", "--delete", "v1.0.1", "v1.1")
	describe := func(x *Index) []string {
		facts := []string{fmt.Sprint(x.ID(x.Head()), len(x.Releases), x.Paths())}
		for commit := range x.Commits() {
			facts = append(facts, fmt.Sprint(x.ID(commit), x.Twins(commit), x.FirstReleases([]int{commit})))
		}
		return facts
	}
	if got, want := describe(x.Cut(x.Find(tip))), describe(open(t, repo.Dir)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
