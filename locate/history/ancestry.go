package history

import (
	"iter"
	"slices"
)

// Reach walks the graph once for up to 64 sets of commits: bit i of a commit's result says that set i holds it or a descendant.
func (x *Index) Reach(sets ...[]int) []uint64 {
	reach := make([]uint64, x.Len())
	for i, set := range sets {
		for _, commit := range set {
			reach[commit] |= 1 << i
		}
	}
	for commit := range slices.Backward(reach) {
		for _, parent := range x.Parents(commit) {
			reach[parent] |= reach[commit]
		}
	}
	return reach
}

// Descendants are the commits that hold one commit in their history, itself included.
type Descendants struct {
	root  int
	holds []bool
}

// Has reports whether a commit is among them.
func (d Descendants) Has(commit int) bool {
	return commit >= d.root && commit-d.root < len(d.holds) && d.holds[commit-d.root]
}

// Descendants finds those of a commit.
func (x *Index) Descendants(root int) Descendants { return x.descendants(root, x.Len()-1) }

// Holds reports whether a commit is another or has it in its history.
func (x *Index) Holds(commit, ancestor int) bool {
	return commit >= ancestor && x.descendants(ancestor, commit).Has(commit)
}

func (x *Index) descendants(root, last int) Descendants {
	d := Descendants{root, make([]bool, last-root+1)}
	d.holds[0] = true
	for commit := root + 1; commit <= last; commit++ {
		for _, parent := range x.Parents(commit) {
			if int(parent) >= root && d.holds[int(parent)-root] {
				d.holds[commit-root] = x.Has(commit)
			}
		}
	}
	return d
}

// Head returns the commit that HEAD points to, or None.
func (x *Index) Head() int {
	for commit, place := range slices.Backward(x.places) {
		if place.Trunk != 0 {
			return commit
		}
	}
	return None
}

// Tips returns the commits that HEAD, the branches and the tags point to.
func (x *Index) Tips() []int {
	var tips []int
	for _, commit := range x.tagged {
		if commit != None {
			tips = append(tips, int(commit))
		}
	}
	return tips
}

// Cut returns the index of a clone whose only branch ends at tip. Commits keep their positions,
// so some positions are empty. It shares the index's memory, and cannot be refreshed.
func (x *Index) Cut(tip int) *Index {
	cut := &Index{Repo: x.Repo, commits: x.commits, tagged: list[int32]{int32(tip)}, isCut: true, inUse: x.inUse}
	cut.facts = x.facts[:tip+1]
	cut.places = make([]Place, tip+1)
	for commit, held := range cut.Reach([]int{tip}) {
		cut.places[commit].Trunk = int32(held)
	}
	paths := int32(0)
	for commit := range cut.Commits() {
		place := &cut.places[commit]
		*place = x.places[commit]
		place.Trunk, place.Release = 1, None
		if place.MergedBy != None && !cut.Has(int(place.MergedBy)) {
			place.MergedBy = None
		}
		for !cut.Has(int(place.Twin)) {
			place.Twin = x.places[place.Twin].Twin
		}
		for _, path := range x.Touched(commit) {
			paths = max(paths, path+1)
		}
	}
	cut.pathKinds = x.pathKinds[:paths]
	cut.Releases = slices.DeleteFunc(slices.Clone(x.Releases), func(r Release) bool { return !cut.Has(r.Commit) })
	cut.traceReleases()
	return cut
}

// Has reports whether a position holds a commit, as every position does unless the index is a Cut.
func (x *Index) Has(commit int) bool {
	return commit < len(x.places) && (!x.isCut || x.places[commit].Trunk != 0)
}

// Commits yields every commit, parents first.
func (x *Index) Commits() iter.Seq[int] {
	return func(yield func(int) bool) {
		for commit := range x.Len() {
			if x.Has(commit) && !yield(commit) {
				return
			}
		}
	}
}
