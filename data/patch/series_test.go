package patch

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qtr/internal/git/gittest"
)

// applied returns the files after a patch, taking the contents of binary files from want.
func applied(t *testing.T, p *Patch, before, want map[string]string) map[string]string {
	t.Helper()
	after := maps.Clone(before)
	for _, file := range p.Files {
		if !file.Copied {
			delete(after, file.OldPath)
		}
	}
	for _, file := range p.Files {
		source, exists := before[file.OldPath]
		edits, err := file.Edits(must(Lines([]byte(source))))
		if err != nil || exists == file.Created {
			t.Fatalf("%s: %v in:\n%s", file.Path(), err, p)
		}
		if !file.Deleted {
			after[file.NewPath] = string(file.Apply([]byte(source), edits))
		}
		if file.Binary && !file.Deleted {
			after[file.NewPath] = want[file.NewPath]
		}
	}
	return after
}

func TestRealSeriesGiveTheirNetChange(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	repo := gittest.New(t)
	trees := []map[string]string{randomCommit(t, random, repo, nil)}
	for round := range 24 {
		trees = append(trees, randomCommit(t, random, repo, trees[round]))
		length := min(round+1, 2+random.IntN(4))
		before, after := trees[len(trees)-1-length], trees[len(trees)-1]
		options := [][]string{{"-M"}, {"--no-renames", "-U1"}, {"-C", "--find-copies-harder"}}[round%3]
		git := func(command ...string) string {
			return output(t, repo.Dir, slices.Concat([]string{"git"}, command, options, []string{fmt.Sprint(-length)})...)
		}
		mails := splitMailbox(git("format-patch", "--stdout"))
		random.Shuffle(len(mails), func(i, j int) { mails[i], mails[j] = mails[j], mails[i] })
		for form, series := range map[string]string{
			"log": git("log", "-p"), "reversed log": git("log", "-p", "--reverse"), "shuffled mails": strings.Join(mails, ""),
			"attachments": git("format-patch", "--stdout", "--attach"),
		} {
			if diff := cmp.Diff(after, applied(t, mustParse(t, series), before, after)); diff != "" {
				t.Fatalf("%s: %s in:\n%s", form, diff, series)
			}
		}
	}
}

func mailOf(subject, diff string) string {
	return mailHeader + "Subject: " + subject + "\n\n---\n" + diff + "-- \n2.39.5\n\n"
}

func TestSeries(t *testing.T) {
	const (
		names   = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n"
		debug   = names + "@@ -5,2 +5,3 @@\n one\n+debug\n two\n"
		undebug = names + "@@ -5,3 +5,2 @@\n one\n-debug\n two\n"
		guess   = names + "@@ -5,3 +5,3 @@\n one\n-debug\n+guess\n two\n"
		settle  = names + "@@ -5,3 +5,3 @@\n one\n-guess\n+fix\n two\n"
		fix     = names + "@@ -5,2 +5,3 @@\n one\n+fix\n two\n"
		distant = names + "@@ -40,1 +40,1 @@\n-a\n+b\n"
		create  = "diff --git a/t.py b/t.py\nnew file mode 100755\n--- /dev/null\n+++ b/t.py\n@@ -0,0 +1,1 @@\n+try\n"
		remove  = "diff --git a/t.py b/t.py\ndeleted file mode 100755\n--- a/t.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-try\n"
		chmod   = "diff --git a/a.py b/a.py\nold mode 100644\nnew mode 100755\n"
		unchmod = "diff --git a/a.py b/a.py\nold mode 100755\nnew mode 100644\n"
	)
	mails := func(diffs ...string) (series string) {
		for _, diff := range diffs {
			series += mailOf("[PATCH] Change", diff)
		}
		return series
	}
	for name, test := range map[string]struct{ series, want string }{
		"rewritten":             {mails(debug, guess, settle), fix},
		"out of order":          {mails(guess, debug, settle), fix},
		"reverted":              {mails(debug, undebug), ""},
		"a scratch file":        {mails(create, fix, remove), fix},
		"deleted and restored":  {mails(remove, fix, create), fix},
		"a mode set back":       {mails(chmod, fix, unchmod), fix},
		"another branch's line": {mails(debug, guess, strings.Replace(settle, "-5,3", "-6,3", 1)), fix},
		"a cover letter":        {mailOf("[PATCH v2 0/1] All", settle) + mailOf("[PATCH v2 1/1] Fix", fix), fix},
		"no messages":           {debug + guess + settle, fix},
		"newest first":          {settle + guess + debug, fix},
		"two parts of one diff": {fix + distant, fix + distant},
		"printed twice":         {fix + create + fix + create, fix + create},
		"mailed twice":          {mails(fix, fix), fix},
		"made again":            {mails(debug, undebug, debug), debug},
		"rivals":                {mails(debug, fix), debug + fix},
	} {
		if diff := cmp.Diff(test.want, mustParse(t, test.series).String()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
