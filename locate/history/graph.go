package history

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"qtr/locate/terms"
)

// Day is a day in Unix time.
const Day = 24 * 60 * 60

// derive works out what depends on the whole graph.
func (b *builder) derive(refs []ref) {
	b.places = make([]Place, b.Len())
	for commit := range b.places {
		b.places[commit] = Place{MergedBy: None, Twin: int32(commit), Release: None}
	}
	seen := make([]bool, b.Len())
	for _, ref := range refs {
		commit, ok := b.positions[ref.id]
		if !ok {
			commit = None // A tag may point to a file.
		}
		b.tagged = append(b.tagged, commit)
		if ok && ref.name == "HEAD" {
			for commit, reached := range b.Reach([]int{int(commit)}) {
				b.places[commit].Trunk = int32(reached)
			}
			b.traceMerges(commit, None, seen)
		}
	}
	for commit := range slices.Backward(seen) {
		b.traceMerges(int32(commit), None, seen)
	}
	b.Releases = b.findReleases()
	b.traceReleases()
	b.findTwins()
}

// traceMerges credits a merge with the unseen first-parent line below tip, and that line's merges with theirs.
func (b *builder) traceMerges(tip, merge int32, seen []bool) {
	var line []int32
	for commit := tip; !seen[commit]; {
		seen[commit] = true
		b.places[commit].MergedBy = merge
		line = append(line, commit)
		if parents := b.Parents(int(commit)); len(parents) > 0 {
			commit = parents[0]
		}
	}
	if merge != None {
		b.places[merge].Brought += int32(len(line))
	}
	for _, commit := range slices.Backward(line) {
		for i, parent := range b.Parents(int(commit)) {
			if i > 0 {
				b.traceMerges(parent, commit, seen)
			}
		}
	}
}

func (x *Index) traceReleases() {
	var order []int
	for i, release := range x.Releases {
		if release.Final() {
			order = append(order, i)
		}
	}
	// Positions follow commit dates, as far as the graph allows.
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x.Releases[i].Commit, x.Releases[j].Commit) })
	for _, release := range order {
		for stack := []int32{int32(x.Releases[release].Commit)}; len(stack) > 0; {
			commit := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; x.places[commit].Release == None {
				x.places[commit].Release = int32(release)
				stack = append(stack, x.Parents(int(commit))...)
			}
		}
	}
}

// findTwins joins the commits that look like one change by their messages, authors and files.
func (b *builder) findTwins() {
	const maxTwins = 16
	type key struct {
		rule, first, second terms.Term
		time                int64
	}
	names := make([]terms.Term, b.Paths())
	for number := range names {
		if b.pathKinds[number] == Source {
			names[number] = terms.Hash(path.Base(b.Path(int32(number))))
		}
	}
	last := make(map[key]int, 3*b.Len())
	join := func(commit, other int) {
		mine, theirs := b.Twins(commit), b.Twins(other)
		if commit != other && !slices.Contains(mine, other) && len(mine)+len(theirs)+2 <= maxTwins {
			b.places[commit].Twin, b.places[other].Twin = b.places[other].Twin, b.places[commit].Twin
		}
	}
	for commit := range b.Len() {
		facts := b.Facts(commit)
		if facts.Files == 0 {
			continue
		}
		meet := func(k key, days int64) {
			if other, ok := last[k]; ok && facts.Committed-b.facts[other].Committed <= days*Day {
				join(commit, other)
			}
			last[k] = commit
		}
		subject := b.Subject(commit)
		meet(key{rule: 0, first: facts.Outcome}, 90)
		meet(key{1, facts.Author, terms.Hash(subject), facts.Authored}, 3650)
		var files terms.Term
		for _, path := range b.Touched(commit) {
			files += names[path]
		}
		if len(subject) >= 20 && files != 0 && len(b.Parents(commit)) == 1 {
			meet(key{rule: 2, first: terms.Hash(subject), second: files}, 60)
		}
		if _, rest, ok := strings.Cut(b.Message(commit), "cherry picked from commit "); ok {
			id, _, _ := strings.Cut(rest, ")")
			if other, ok := b.positions[id]; ok {
				join(commit, int(other))
			}
		}
	}
}
