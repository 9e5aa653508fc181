package change

// A Match pairs equal elements of two sequences by their positions.
type Match struct{ Old, New int }

// maxCells bounds the table of an exact alignment, so that time stays near linear in the input.
const maxCells = 1 << 16

// Align returns a common subsequence in order: the longest, unless the sequences differ over a long stretch.
func Align(before, after []string) []Match {
	a := aligner{before: before, after: after, matches: make([]Match, 0, min(len(before), len(after)))}
	a.align(Match{}, Match{len(before), len(after)}, 0)
	return a.matches
}

type aligner struct {
	before, after []string
	matches       []Match
}

func (a *aligner) align(from, to Match, depth int) {
	const maxDepth = 24
	for from.Old < to.Old && from.New < to.New && a.before[from.Old] == a.after[from.New] {
		a.matches = append(a.matches, from)
		from = Match{from.Old + 1, from.New + 1}
	}
	suffix := 0
	for from.Old < to.Old && from.New < to.New && a.before[to.Old-1] == a.after[to.New-1] {
		to = Match{to.Old - 1, to.New - 1}
		suffix++
	}
	switch cells := (to.Old - from.Old) * (to.New - from.New); {
	case cells == 0:
	case cells <= maxCells:
		a.alignExactly(from, to)
	case depth < maxDepth:
		if pivot, found := a.pivot(from, to); found {
			a.align(from, pivot, depth+1)
			a.align(pivot, to, depth+1)
		}
	}
	for i := range suffix {
		a.matches = append(a.matches, Match{to.Old + i, to.New + i})
	}
}

// pivot finds the middle one of the elements that occur once on each side.
func (a *aligner) pivot(from, to Match) (Match, bool) {
	type occurrences struct{ before, after, position int }
	seen := make(map[string]occurrences, to.New-from.New)
	for j := from.New; j < to.New; j++ {
		seen[a.after[j]] = occurrences{after: seen[a.after[j]].after + 1, position: j}
	}
	for _, element := range a.before[from.Old:to.Old] {
		if o, found := seen[element]; found {
			o.before++
			seen[element] = o
		}
	}
	var unique []Match
	for i := from.Old; i < to.Old; i++ {
		if o := seen[a.before[i]]; o.before == 1 && o.after == 1 {
			unique = append(unique, Match{i, o.position})
		}
	}
	if len(unique) == 0 {
		return Match{}, false
	}
	return unique[len(unique)/2], true
}

func (a *aligner) alignExactly(from, to Match) {
	before, after := a.before[from.Old:to.Old], a.after[from.New:to.New]
	width := len(after) + 1
	longest := make([]uint16, (len(before)+1)*width) // of the common subsequences of before[i:] and after[j:]
	for i := len(before) - 1; i >= 0; i-- {
		for j := len(after) - 1; j >= 0; j-- {
			if at := i*width + j; before[i] == after[j] {
				longest[at] = longest[at+width+1] + 1
			} else {
				longest[at] = max(longest[at+width], longest[at+1])
			}
		}
	}
	for i, j := 0, 0; i < len(before) && j < len(after); {
		switch at := i*width + j; {
		case before[i] == after[j]:
			a.matches = append(a.matches, Match{from.Old + i, from.New + j})
			i, j = i+1, j+1
		case longest[at+width] >= longest[at+1]:
			i++
		default:
			j++
		}
	}
}
