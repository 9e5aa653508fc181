// Package history indexes a repository's commits: their messages, paths, graph and
// releases. Diffs cost ten times as much, so they are read only on demand.
package history

import (
	"strings"
	"sync"

	"qtr/internal/git"
	"qtr/locate/terms"
)

// None stands for no commit.
const None = -1

// An Index describes every commit on a repository's branches and tags. A commit is known
// by its position, and comes after its parents. It is safe for concurrent use.
type Index struct {
	Repo *git.Repo
	// Releases are the tags that name versions, lowest version first.
	Releases []Release

	// refs and boundary are the branches and tags, and the shallow clone's edge, that were indexed.
	refs, boundary list[byte]

	commits

	// The rest is derived from the whole graph.
	tagged list[int32]
	places list[Place]
	isCut  bool

	// inUse has weak pointers to digests by commit, so that shortlists share them.
	inUse *sync.Map
}

// commits has what the commits say of themselves, and the paths that they touch.
type commits struct {
	ids, messages texts
	facts         list[Facts]
	parents       ragged[int32]
	words         ragged[terms.Term]
	tickets       ragged[terms.Term]
	touched       ragged[int32]

	paths     texts
	pathKinds list[Kind]
	pathWords ragged[terms.Term]
}

func newIndex(repo *git.Repo) *Index { return &Index{Repo: repo, inUse: new(sync.Map)} }

// Facts are what a commit says of itself.
type Facts struct {
	// Authored and Committed are Unix times.
	Authored, Committed int64
	Author, Committer   terms.Term
	// Files counts the paths that differ from the first parent.
	Files int32
	// Outcome is equal for commits that leave the same files with the same contents.
	Outcome terms.Term
	// Vulnerabilities counts the distinct CVE and GHSA ids in the message.
	Vulnerabilities int32
	// Revision is the Subversion revision that the commit was converted from, or 0.
	Revision int32
}

// A Place is where a commit lies in the graph.
type Place struct {
	// MergedBy is the merge that brought the commit in, or None; Brought counts a merge's own such commits.
	MergedBy, Brought int32
	// Twin is the next in the ring of the commit's twins, and itself if it has none.
	Twin int32
	// Release is the position in Releases of the earliest final release that holds the commit, or None.
	Release int32
	// Trunk is 1 if HEAD holds the commit.
	Trunk int32
}

func (x *Index) columns() []column {
	return []column{&x.refs, &x.boundary, &x.ids, &x.messages, &x.facts, &x.parents, &x.words, &x.tickets, &x.touched,
		&x.paths, &x.pathKinds, &x.pathWords, &x.tagged, &x.places}
}

// Len is one more than the last commit's position.
func (x *Index) Len() int { return len(x.facts) }

// ID returns a commit's hash.
func (x *Index) ID(commit int) string { return x.ids.text(commit) }

// Message returns the start of a commit's message.
func (x *Index) Message(commit int) string { return x.messages.text(commit) }

// Subject returns the first line of a commit's message.
func (x *Index) Subject(commit int) string {
	return (&git.Commit{Message: x.Message(commit)}).Subject()
}

// Facts returns what a commit says of itself.
func (x *Index) Facts(commit int) *Facts { return &x.facts[commit] }

// Place returns where a commit lies in the graph.
func (x *Index) Place(commit int) *Place { return &x.places[commit] }

// Parents returns a commit's parents, the first one first.
func (x *Index) Parents(commit int) []int32 { return x.parents.row(commit) }

// Words returns the sorted terms of a commit's message.
func (x *Index) Words(commit int) []terms.Term { return x.words.row(commit) }

// Tickets returns the sorted terms of the ids in a commit's message.
func (x *Index) Tickets(commit int) []terms.Term { return x.tickets.row(commit) }

// Touched returns the first maxPaths paths that a commit changes.
func (x *Index) Touched(commit int) []int32 { return x.touched.row(commit) }

// Paths counts the paths.
func (x *Index) Paths() int { return len(x.pathKinds) }

// Path returns the name of a path.
func (x *Index) Path(path int32) string { return x.paths.text(int(path)) }

// PathKind says what a path holds.
func (x *Index) PathKind(path int32) Kind { return x.pathKinds[path] }

// PathWords returns the sorted terms of a path.
func (x *Index) PathWords(path int32) []terms.Term { return x.pathWords.row(int(path)) }

// Twins returns the other commits that look like copies of one. Only their diffs can tell whether they are.
func (x *Index) Twins(commit int) []int {
	var twins []int
	for twin := int(x.places[commit].Twin); twin != commit; twin = int(x.places[twin].Twin) {
		twins = append(twins, twin)
	}
	return twins
}

// Positions maps each hash to its commit.
func (x *Index) Positions() map[string]int {
	positions := make(map[string]int, x.Len())
	for commit := range x.Len() {
		positions[x.ID(commit)] = commit
	}
	return positions
}

// Find returns the one commit whose hash starts with a prefix, or None.
func (x *Index) Find(prefix string) int {
	found := None
	for commit := range x.Len() {
		if strings.HasPrefix(x.ID(commit), prefix) {
			if found != None {
				return None
			}
			found = commit
		}
	}
	return found
}
