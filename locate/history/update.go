package history

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qtr/internal/git"
	"qtr/internal/progress"
	"qtr/locate/terms"
)

const (
	// MaxCommits is the longest history that is indexed; Linux has half as many.
	MaxCommits = 3_000_000
	maxMessage = 1200
	maxWords   = 1 << 16
	// batch is how many commits an interruption can lose.
	batch = 20_000
)

// A builder appends commits to a new index.
type builder struct {
	*Index
	positions   map[string]int32
	pathNumbers map[string]int32
}

func newBuilder(repo *git.Repo) *builder {
	return &builder{newIndex(repo), map[string]int32{}, map[string]int32{}}
}

// update returns a new index with the commits of x that the refs still reach, and those that x lacks.
func (x *Index) update(ctx context.Context, refLines, boundary []byte) (*Index, error) {
	refs := parseRefs(refLines)
	known := x.Positions()
	fresh, err := x.unknownCommits(ctx, refs, known)
	if err != nil {
		return nil, err
	}
	var roots []int
	keep := func(id string) {
		if commit, ok := known[id]; ok {
			roots = append(roots, commit)
		}
	}
	for _, ref := range refs {
		keep(ref.id)
	}
	for _, commit := range fresh {
		for _, parent := range commit.Parents {
			keep(parent)
		}
	}
	b := newBuilder(x.Repo)
	b.boundary = boundary
	for commit, reached := range x.Reach(roots) {
		if reached != 0 {
			b.copyCommit(x, commit)
		}
	}
	if err := b.addAll(ctx, fresh); err != nil {
		return nil, err
	}
	b.refs = refLines
	b.derive(refs)
	b.save()
	return b.Index, nil
}

// unknownCommits lists, parents first, the commits that the refs reach and x lacks.
func (x *Index) unknownCommits(ctx context.Context, refs []ref, known map[string]int) ([]*git.Commit, error) {
	var revisions []string
	for _, ref := range refs {
		revisions = append(revisions, ref.id)
	}
	hasChild := make([]bool, x.Len())
	for _, parent := range x.parents.values {
		hasChild[parent] = true
	}
	for commit, covered := range hasChild {
		if !covered {
			revisions = append(revisions, "^"+x.ID(commit))
		}
	}
	var fresh []*git.Commit
	// After a rewrite git may have dropped an old tip; it then lists some known commits again.
	err := x.Repo.Log(ctx, revisions, func(commit *git.Commit) error {
		if _, ok := known[commit.ID]; !ok {
			fresh = append(fresh, commit)
		}
		if len(fresh) > MaxCommits {
			return fmt.Errorf("%s has more than the limit of %d commits; use a shallow clone", x.Repo.GitDir, MaxCommits)
		}
		return nil
	}, "--date-order", "--ignore-missing")
	slices.Reverse(fresh)
	return fresh, err
}

func (b *builder) addAll(ctx context.Context, commits []*git.Commit) error {
	var bar progress.Bar
	if len(commits) >= 1000 {
		bar = progress.Start(ctx, fmt.Sprintf("indexing %d commits", len(commits)), len(commits))
		defer bar.Done()
	}
	for part := range slices.Chunk(commits, batch) {
		entries, err := readEntries(ctx, b.Repo, part, bar)
		if err != nil {
			b.save() // Without refs it counts as unfinished, and the next run goes on from here.
			return err
		}
		for i, commit := range part {
			b.addCommit(commit, &entries[i])
		}
	}
	return nil
}

func (b *builder) addCommit(commit *git.Commit, e *entry) {
	e.Authored, e.Committed = commit.Authored.Unix(), commit.Committed.Unix()
	e.Author, e.Committer = terms.Hash(commit.Author), terms.Hash(commit.Committer)
	b.add(commit.ID, commit.Parents, e)
}

func (b *builder) copyCommit(from *Index, commit int) {
	e := entry{Facts: *from.Facts(commit), message: from.Message(commit), words: from.Words(commit), tickets: from.Tickets(commit)}
	for _, path := range from.Touched(commit) {
		e.paths = append(e.paths, from.Path(path))
	}
	var parents []string
	for _, parent := range from.Parents(commit) {
		parents = append(parents, from.ID(int(parent)))
	}
	b.add(from.ID(commit), parents, &e)
}

func (b *builder) add(id string, parents []string, e *entry) {
	b.positions[id] = int32(b.Len())
	b.ids.addText(id)
	b.messages.addText(e.message)
	b.facts = append(b.facts, e.Facts)
	b.words.add(e.words...)
	b.tickets.add(e.tickets...)
	var numbers []int32
	for _, parent := range parents {
		if number, ok := b.positions[parent]; ok {
			numbers = append(numbers, number)
		}
	}
	b.parents.add(numbers...)
	numbers = numbers[:0]
	for _, path := range e.paths {
		numbers = append(numbers, b.pathNumber(path))
	}
	b.touched.add(numbers...)
}

func (b *builder) pathNumber(path string) int32 {
	number, ok := b.pathNumbers[path]
	if !ok {
		number = int32(b.Paths())
		b.pathNumbers[path] = number
		b.paths.addText(path)
		b.pathKinds = append(b.pathKinds, KindOf(path))
		b.pathWords.add(terms.Of(path)...)
	}
	return number
}

// An entry is a commit as the index keeps it.
type entry struct {
	Facts
	message        string
	words, tickets []terms.Term
	paths          []string
}

func (e *entry) readMessage(message string) {
	var prose strings.Builder
	for line := range strings.Lines(message[:min(len(message), maxWords)]) {
		key, value, _ := strings.Cut(line, ": ")
		switch strings.ToLower(key) {
		case "git-svn-id":
			_, revision, _ := strings.Cut(value, "@")
			revision, _, _ = strings.Cut(revision, " ")
			number, _ := strconv.ParseInt(revision, 10, 32) // Anything else is no revision.
			e.Revision = int32(number)
		case "signed-off-by", "co-authored-by", "reviewed-by", "change-id":
		default:
			prose.WriteString(line)
		}
	}
	message = strings.TrimSpace(prose.String())
	e.message = strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
	e.words = terms.Of(message)
	for _, id := range slices.Compact(slices.Sorted(terms.IDs(message))) {
		e.tickets = append(e.tickets, id.Term())
		if id.IsVulnerability() {
			e.Vulnerabilities++
		}
	}
	e.tickets = terms.Set(e.tickets)
}
