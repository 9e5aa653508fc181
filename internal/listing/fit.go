package listing

import (
	"cmp"
	"slices"
	"sort"

	"qtr/model/chat"
)

// A need says how much a reader needs a line. Room goes to the lowest first.
type need int

const (
	// differing lines are changes that some rival lacks, with their context.
	differing need = iota
	// shared lines are changes that all the patches make, in the first of them.
	shared
	// repeated lines are the same in the later ones.
	repeated
	// aside lines are of tests and documentation.
	aside
	// distant lines are context far from any change.
	distant
)

const (
	// nearLines is the usual context of a diff.
	nearLines = 3
	// asideBytes bounds one patch's tests and documentation, whatever the room.
	asideBytes = 3000
)

// Fit writes some rival patches in about the given tokens together. Where they do not fit,
// the room goes to the lines in which they differ, in equal shares to each patch and each of its files.
// It must not run twice at once on one Listing.
func Fit(listings []*Listing, tokens int) []Text {
	turns := setTurns(listings)
	texts := make([]Text, len(listings))
	overflows := func(end int) bool {
		total := 0
		for i, l := range listings {
			texts[i] = l.write(end)
			total += chat.Tokens(texts[i].Text)
		}
		return total > tokens
	}
	if overflows(turns) {
		overflows(max(sort.Search(turns, overflows)-1, 0))
	}
	return texts
}

// A claim is a line's case for room.
type claim struct {
	*line
	// before counts the bytes of the same need that come first: in its file, and then in its patch.
	before int
}

// setTurns orders all the lines, and returns how many of them may be shown.
func setTurns(listings []*Listing) int {
	type key struct{ path, text string }
	holders, last := map[key]int{}, map[key]*Listing{}
	for _, l := range listings {
		for _, f := range l.files {
			for _, h := range f.hunks {
				for _, line := range h.lines {
					if k := (key{f.path, line.text}); line.changed && last[k] != l {
						holders[k], last[k] = holders[k]+1, l
					}
				}
			}
		}
	}
	var all []claim
	for n, l := range listings {
		var claims []claim
		for _, f := range l.files {
			claims = append(claims, f.claims(func(text string) need {
				switch {
				case f.aside:
					return aside
				case holders[key{f.path, text}] < max(len(listings), 2):
					return differing
				case n == 0:
					return shared
				}
				return repeated
			})...)
		}
		sortClaims(claims)
		countBefore(claims)
		all = append(all, claims...)
	}
	sortClaims(all)
	turns := 0
	for _, c := range all {
		if c.turn = len(all); c.need != aside || c.before < asideBytes {
			c.turn, turns = turns, turns+1
		}
	}
	return turns
}

// claims gives each line the need of the most needed change near it.
func (f file) claims(needOf func(changed string) need) (claims []claim) {
	for _, h := range f.hunks {
		first := len(claims)
		for i := range h.lines {
			h.lines[i].need = distant
			claims = append(claims, claim{line: &h.lines[i]})
		}
		for i, line := range h.lines {
			if line.changed {
				own := needOf(line.text)
				for j := first + max(i-nearLines, 0); j <= min(first+i+nearLines, len(claims)-1); j++ {
					claims[j].need = min(claims[j].need, own)
				}
			}
		}
	}
	countBefore(claims)
	return claims
}

func countBefore(claims []claim) {
	var bytes [distant + 1]int
	for i, c := range claims {
		claims[i].before = bytes[c.need]
		bytes[c.need] += len(c.text) + 1
	}
}

func sortClaims(claims []claim) {
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Or(cmp.Compare(a.need, b.need), a.before-b.before) })
}
