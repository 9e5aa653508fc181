package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qtr/data/advisory"
	"qtr/internal/git/gittest"
)

const (
	opening = "def extract(archive, folder):\n    for member in archive:\n        target = join(folder, member.name)\n"
	guard   = "        if not inside(folder, target):\n            raise TraversalError(member.name)\n"
	closing = "        write(target, member.data)\n"
)

// A project has the flaw in v1.0.
type project struct {
	*gittest.Repo
	t      *testing.T
	chores int
	// published is the advisory's date, by default the present.
	published time.Time
}

func newProject(t *testing.T) *project {
	p := &project{Repo: gittest.New(t), t: t}
	p.Commit("Start", map[string]string{"archive.py": opening + closing, "README.md": "Unpacks archives.\n"})
	p.chore()
	p.Commit("Tidy the archive module", map[string]string{"archive.py": "import os\n\n\n" + opening + closing})
	p.Git("tag", "v1.0")
	p.chore()
	return p
}

func (p *project) chore() string {
	p.chores++
	return p.Commit(fmt.Sprint("Colour the log, step ", p.chores), map[string]string{fmt.Sprint("log", p.chores, ".py"): fmt.Sprintln("colour =", p.chores)})
}

func (p *project) write(message, check string) string {
	return p.Commit(message, map[string]string{"archive.py": "import os\n\n\n" + opening + check + closing})
}

func (p *project) fix() string { return p.write("Reject path traversal in extract", guard) }

// do runs a git command that makes a commit.
func (p *project) do(args ...string) string {
	p.Git(args...)
	p.Now = p.Now.AddDate(0, 0, 1)
	return p.Git("rev-parse", "HEAD")
}

func (p *project) release(tag string) {
	p.chore()
	p.Git("tag", tag)
}

func (p *project) locate(fixedVersions []string, links ...string) *Result {
	p.t.Helper()
	a := &advisory.Advisory{
		ID: "CVE-2020-1111", Published: advisory.DateOf(cmp.Or(p.published, p.Now)), FixedVersions: fixedVersions,
		Description: "A path traversal in extract in archive.py lets a crafted archive write outside the target folder.",
	}
	for _, id := range links {
		a.References = append(a.References, "https://example.com/commit/"+id)
	}
	m, repo := open(p.t, "", p.Dir)
	result, err := m.Locate(p.t.Context(), repo, a, Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

func (p *project) expect(result *Result, warning string, fixed ...string) {
	p.t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(result.Fixed)), slices.Sorted(slices.Values(fixed))) || !strings.Contains(strings.Join(result.Warnings, "\n"), warning) {
		p.t.Errorf("want %v and the warning %q, got %+v", fixed, warning, result)
	}
}

func TestAHistoryWithoutTheFixGetsNone(t *testing.T) {
	p := newProject(t)
	p.expect(p.locate([]string{"1.1"}), "no tag found for 1.1")
	p.expect(p.locate(nil), "")
	p.expect(p.locate([]string{"1.1"}, p.Git("rev-parse", "v1.0")), "not taken for the fix")
	p.write("Explain the path in extract", "        # The target is a path in the folder.\n")
	p.expect(p.locate([]string{"1.1"}), "")
	p.Commit("Rename extract's target in the archive module", map[string]string{"archive.py": strings.ReplaceAll(opening+closing, "target", "path")})
	p.expect(p.locate([]string{"1.1"}), "")
	p.Git("reset", "--hard", "HEAD~2")
	fix := p.fix()
	p.chore()
	p.expect(p.locate([]string{"1.1"}), "no tag found for 1.1", fix)
}

func TestAForkMayTakeTheFixInYearsLater(t *testing.T) {
	p := newProject(t)
	p.published = p.Now
	p.Now = p.Now.AddDate(3, 0, 0)
	p.write("Let extract list the target folder", "        print(target, folder)\n")
	p.expect(p.locate([]string{"1.1"}), "")
	fix := p.fix()
	p.chore()
	p.expect(p.locate([]string{"1.1"}), "", fix)
}

func TestARevertedFixIsNone(t *testing.T) {
	for name, undo := range map[string]func(p *project, fix string){
		"by git":       func(p *project, fix string) { p.do("revert", "--no-edit", fix) },
		"without word": func(p *project, _ string) { p.write("Let absolute names work again", "") },
		"among others": func(p *project, _ string) {
			p.Commit("Roll back: revert this week's work", map[string]string{"archive.py": "import os\n\n\n" + opening + closing, "log1.py": "plain = 1\nwidth = 80\n"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			fix := p.fix()
			p.chore()
			undo(p, fix)
			p.expect(p.locate(nil, fix), "reverted")
			p.release("v1.1")
			p.expect(p.locate([]string{"1.1"}), "no fix found in 1.1")
			again := p.write("Land the check again", guard)
			p.release("v1.2")
			p.expect(p.locate([]string{"1.2"}, fix), "reverted", again)
		})
	}
}

func TestARevertOnABranchOrAfterAReleaseReopensTheRange(t *testing.T) {
	for _, released := range []bool{false, true} {
		p := newProject(t)
		fix := p.fix()
		if released {
			p.release("v1.1")
		} else {
			p.Git("switch", "--create", "trial")
		}
		revert := p.do("revert", "--no-edit", fix)
		p.Git("switch", "main")
		result := p.locate([]string{"1.1"}, fix)
		if p.expect(result, "the flaw is back", fix); !slices.Equal(result.Reintroduced, []string{revert}) || result.Commits[0].RevertedBy != revert {
			t.Errorf("got %+v", result)
		}
	}
}

func TestAFixWithARevertedPartIsNone(t *testing.T) {
	p := newProject(t)
	first := p.fix()
	second := p.Commit("Reject links too", map[string]string{"links.py": "def check(link):\n    return inside(folder, link.target)\n"})
	p.do("revert", "--no-edit", first)
	p.release("v1.1")
	p.expect(p.locate(nil, first, second), "reverted")
	other := p.write("Resolve names before extract writes them", "        target = resolve_within(folder, target)\n")
	p.release("v1.2")
	p.expect(p.locate(nil, first, second, other), "reverted", other)
}

func TestARevertOfTheFlawIsAFix(t *testing.T) {
	p := newProject(t)
	p.write("Check names", guard)
	flaw := p.write("Let extract follow any path in an archive", "")
	p.release("v1.1")
	fix := p.do("revert", "--no-edit", flaw)
	p.release("v1.2")
	p.expect(p.locate([]string{"1.2"}, fix), "", fix)
}

func TestACopyMakesTheSameChange(t *testing.T) {
	const stock = "Merge commit from fork"
	p := newProject(t)
	p.Git("switch", "--create", "stable")
	p.write(stock, "        if member.size > limit:\n            raise SizeError(member.name)\n")
	p.Git("switch", "main")
	other := "        if member.is_device():\n            continue\n"
	p.write(stock, other)
	p.release("v1.1")
	fix := p.write(stock, other+guard)
	p.release("v1.2")
	result := p.locate([]string{"1.2"}, fix)
	if p.expect(result, "", fix); len(result.Commits[0].Copies) > 0 {
		t.Errorf("different fixes pass for copies: %+v", result.Commits[0])
	}
}

func TestEachFixedReleaseGetsItsCommitOrAWarning(t *testing.T) {
	p := newProject(t)
	p.Git("branch", "one")
	p.release("v2.0")
	p.Git("branch", "two")
	p.release("v3.0")
	fix := p.write("Reject path traversal in extract (#30)", guard)
	p.release("v3.0.1")
	p.Git("switch", "two")
	p.release("v2.0.1")
	p.Git("switch", "one")
	// The old line has another file, and another style.
	port := p.Commit("Reject path traversal in extract (#31)", map[string]string{"old.py": "if not inside(folder, target): raise TraversalError(member.name)\n"})
	p.release("v1.0.1")
	p.Git("switch", "main")
	result := p.locate([]string{"1.0.1", "2.0.1", "3.0.1", "0.9.9"})
	want := []FixedRelease{{Version: "0.9.9"}, {"1.0.1", "v1.0.1", port}, {"2.0.1", "v2.0.1", ""}, {"3.0.1", "v3.0.1", fix}}
	if p.expect(result, "no fix found in 2.0.1", fix, port); !slices.Equal(result.FixedReleases, want) {
		t.Errorf("got %+v", result.FixedReleases)
	}
}
