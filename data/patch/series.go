package patch

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// A commit is one part of a series.
type commit struct {
	message string
	steps   []step
	// firstFile counts the files that stand before its message.
	firstFile int
	// number is the n of "[PATCH n/m]", or 0. A cover letter's diff only compares versions of the series.
	number int
	cover  bool
	// logged says that it comes from git log, which lists the newest first.
	logged bool
}

// A step is what one commit does to one file.
type step struct {
	File
	blobs
}

// blobs are git's abbreviated ids of a file's contents, or empty.
type blobs struct{ before, after string }

func sameBlob(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// series hands each file to the message above it.
func (p *parser) series() []commit {
	commits := append([]commit{{}}, p.commits...)
	for i := range commits {
		end := len(p.patch.Files)
		if i+1 < len(commits) {
			end = commits[i+1].firstFile
		}
		for at := commits[i].firstFile; at < end && (!commits[i].cover || len(commits) == 2); at++ {
			s := step{p.patch.Files[at], p.blobs[at]}
			if s.Binary {
				s.Digest = s.after
			}
			commits[i].steps = append(commits[i].steps, s)
		}
	}
	return slices.DeleteFunc(commits, func(c commit) bool { return c.message == "" && c.steps == nil })
}

// netChange joins commits. If they fit together in no order, their files stay as they were written.
func netChange(commits []commit) *Patch {
	if !slices.ContainsFunc(commits, func(c commit) bool { return c.number == 0 && !c.cover }) {
		slices.SortStableFunc(commits, func(a, b commit) int { return cmp.Compare(a.number, b.number) })
	} else if !slices.ContainsFunc(commits, func(c commit) bool { return !c.logged }) {
		slices.Reverse(commits)
	}
	commits = withoutRepeats(commits)
	var steps []step
	withSteps := 0
	for _, c := range commits {
		steps = append(steps, c.steps...)
		withSteps += min(len(c.steps), 1)
	}
	joined := &Patch{Message: messageOf(commits)}
	for _, s := range steps {
		joined.Files = append(joined.Files, s.File)
	}
	parts := splitAtRepeats(steps)
	switch {
	case len(parts) == 1 && (withSteps == 1 || !slices.ContainsFunc(steps, func(s step) bool { return s.Copied })):
	case withSteps > 1:
		if net, order := inAnyOrder(commits); net != nil {
			return &Patch{Message: messageOf(order), Files: net.files()}
		}
	default:
		// Without messages between them, two diffs of one file may as well both start from the same text.
		if net, _ := inAnyOrder(parts); net != nil && net.dependent {
			joined.Files = net.files()
		}
	}
	return joined
}

// withoutRepeats counts once a diff that is printed twice running, as in an answer that ends with a summary of itself.
func withoutRepeats(commits []commit) []commit {
	same := func(a, b commit) bool {
		return a.steps != nil && a.message == b.message && reflect.DeepEqual(a.steps, b.steps)
	}
	for i, c := range commits {
		commits[i].steps = nil
		for _, part := range slices.CompactFunc(splitAtRepeats(c.steps), same) {
			commits[i].steps = append(commits[i].steps, part.steps...)
		}
	}
	return slices.CompactFunc(commits, same)
}

func messageOf(commits []commit) string {
	var messages []string
	for _, c := range commits {
		if c.message != "" {
			messages = append(messages, c.message)
		}
	}
	return strings.Join(messages, "\n\n")
}

// splitAtRepeats starts a commit wherever a file comes up again.
func splitAtRepeats(steps []step) []commit {
	commits, seen := []commit{{}}, map[string]bool{}
	for _, s := range steps {
		source := s.OldPath
		if s.Copied {
			source = ""
		}
		if source != "" && seen[source] || s.NewPath != "" && seen[s.NewPath] {
			commits, seen = append(commits, commit{}), map[string]bool{}
		}
		seen[source], seen[s.NewPath] = true, true
		last := &commits[len(commits)-1]
		last.steps = append(last.steps, s)
	}
	return commits
}

// seriesEffort bounds the lines that one search for an order may visit.
const seriesEffort = 5_000_000

// inAnyOrder applies the commits as given, or backwards, or in the first other order in which they fit.
// It goes by the ids of blobs if it can, since a diff that was edited by hand has stale ones.
func inAnyOrder(commits []commit) (*tree, []commit) {
	backwards := slices.Clone(commits)
	slices.Reverse(backwards)
	for _, strict := range []bool{true, false} {
		for _, attempt := range []struct {
			commits []commit
			reorder bool
		}{{commits, false}, {backwards, false}, {commits, true}} {
			effort := seriesEffort
			if net, order := (&tree{strict: strict, effort: &effort}).afterAll(attempt.commits, attempt.reorder); net != nil {
				slices.Reverse(order)
				return net, order
			}
		}
	}
	return nil, nil
}

// afterAll returns the commits in the order that it found, the last first.
func (t *tree) afterAll(commits []commit, reorder bool) (*tree, []commit) {
	if len(commits) == 0 {
		return t, nil
	}
	for i, c := range commits {
		if i > 0 && !reorder || *t.effort < 0 {
			break
		}
		if next := t.after(c.steps); next != nil {
			rest := commits[1:]
			if i > 0 {
				rest = slices.Concat(commits[:i], commits[i+1:])
				*t.effort -= len(rest)
			}
			if net, order := next.afterAll(rest, reorder); net != nil {
				return net, append(order, c)
			}
		}
	}
	return nil, nil
}
