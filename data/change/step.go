package change

import (
	"cmp"
	"slices"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// An Action is what a step does to a statement.
type Action uint8

// The actions.
const (
	Insert Action = iota
	Delete
	// Rewrite replaces a statement with a similar one.
	Rewrite
	// Move puts a statement elsewhere in its hunk or, in Python, at another depth.
	Move
)

// A Step is what a hunk does to one statement.
type Step struct {
	Action Action
	// Old is unset for an Insert, and New for a Delete.
	Old, New Line
	// At is the position in Hunk.Lines of New, or else of Old.
	At int
	// Body is the start of the block that an inserted or deleted header opens.
	Body []Line
	// Wraps is true if some of Body is there both before and after the change.
	Wraps bool
	// Nested is true if the statement comes or goes with a whole block around it.
	Nested bool
}

// Line returns the statement as it becomes or, if it is deleted, as it was.
func (s Step) Line() Line {
	if s.Action == Delete {
		return s.Old
	}
	return s.New
}

// Difference returns the tokens of a rewrite that differ, from the first to the last, and how many precede them.
func (s Step) Difference() (removed, added []syntax.Token, prefix int) {
	removed, added = s.Old.Tokens, s.New.Tokens
	for len(removed) > 0 && len(added) > 0 && removed[0].Text == added[0].Text {
		removed, added = removed[1:], added[1:]
		prefix++
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1].Text == added[len(added)-1].Text {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	return removed, added, prefix
}

// reach bounds, in statements, the search for a similar statement and the length of a Body.
const reach = 40

// stepsOf pairs the removed statements of a hunk with the added ones, and tells the rest apart.
func stepsOf(lines []Line) []Step {
	partner := make([]int, len(lines))
	for i := range partner {
		partner[i] = -1
	}
	pairMoves(lines, partner)
	moved := slices.Clone(partner)
	pairRewrites(lines, partner)

	var steps []Step
	nested := make([]bool, len(lines))
	for i, line := range lines {
		switch {
		case line.Op == patch.Context, line.Kind == syntax.End, line.Op == patch.Removed && partner[i] >= 0:
		case moved[i] >= 0:
			steps = append(steps, Step{Action: Move, Old: lines[partner[i]], New: line, At: i})
		case partner[i] >= 0:
			steps = append(steps, Step{Action: Rewrite, Old: lines[partner[i]], New: line, At: i})
		default:
			step := Step{Action: Insert, New: line, At: i, Nested: nested[i]}
			if line.Op == patch.Removed {
				step = Step{Action: Delete, Old: line, At: i, Nested: nested[i]}
			}
			body := bodyOf(lines, i)
			step.Body = pick(lines, body)
			for _, j := range body {
				step.Wraps = step.Wraps || lines[j].Kind != syntax.End && (lines[j].Op == patch.Context || partner[j] >= 0)
				nested[j] = true
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// pick returns the lines at some positions. It copies none if they are in one run, or deep nesting would cost much memory.
func pick(lines []Line, positions []int) (picked []Line) {
	if n := len(positions); n > 0 && positions[n-1]-positions[0] == n-1 {
		return slices.Clip(lines[positions[0] : positions[0]+n])
	}
	for _, at := range positions {
		picked = append(picked, lines[at])
	}
	return picked
}

// bodyOf returns the positions of the statements in the block that a changed line opens.
func bodyOf(lines []Line, header int) []int {
	var body []int
	for j := header + 1; lines[header].Opens && j < min(len(lines), header+4*reach) && len(body) < reach; j++ {
		if lines[j].Op != patch.Context && lines[j].Op != lines[header].Op {
			continue
		}
		depth := lines[j].Depth
		if lines[header].Op == patch.Removed {
			depth = lines[j].OldDepth
		}
		if depth <= lines[header].Depth {
			break
		}
		body = append(body, j)
	}
	return body
}

func pairMoves(lines []Line, partner []int) {
	removed := map[string][]int{}
	for i, line := range lines {
		if line.Op == patch.Removed && line.Kind != syntax.End {
			text := line.String()
			removed[text] = append(removed[text], i)
		}
	}
	for i, line := range lines {
		if line.Op != patch.Added || len(removed) == 0 {
			continue
		}
		text := line.String()
		if waiting := removed[text]; len(waiting) > 0 {
			partner[i], partner[waiting[0]], removed[text] = waiting[0], i, waiting[1:]
		}
	}
}

// pairRewrites pairs the most similar statements first.
func pairRewrites(lines []Line, partner []int) {
	const enough = 0.5
	type pair struct {
		removed, added int
		similarity     float64
	}
	free := func(i int, op patch.Op) bool {
		return lines[i].Op == op && partner[i] < 0 && lines[i].Kind != syntax.End
	}
	words := make([][]string, len(lines))
	for i, line := range lines {
		if free(i, patch.Removed) || free(i, patch.Added) {
			words[i] = syntax.Texts(line.Tokens)
			slices.Sort(words[i])
		}
	}
	var pairs []pair
	for i := range lines {
		for j := max(0, i-reach); free(i, patch.Removed) && j < min(len(lines), i+reach); j++ {
			if !free(j, patch.Added) {
				continue
			}
			// A function of Kotlin may get or lose its braces.
			isSameFunction := lines[i].Kind == syntax.Function && lines[j].Kind == syntax.Function && lines[i].Name() == lines[j].Name()
			if lines[i].Opens != lines[j].Opens && !isSameFunction {
				continue
			}
			similarity := Overlap(words[i], words[j])
			if len(words[i]) == 1 && len(words[j]) == 1 && lines[i].Tokens[0].Kind == syntax.String && lines[j].Tokens[0].Kind == syntax.String {
				similarity = enough
			}
			if lines[i].Kind != lines[j].Kind {
				similarity -= 0.15
			} else if j == i+1 {
				similarity += 0.3 // it takes the other's place
			}
			if similarity >= enough {
				pairs = append(pairs, pair{i, j, similarity})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, p := range pairs {
		if partner[p.removed] < 0 && partner[p.added] < 0 {
			partner[p.removed], partner[p.added] = p.added, p.removed
		}
	}
}

// Overlap is the share, from 0 to 1, of the elements of two sorted lists that are in both.
func Overlap[T cmp.Ordered](a, b []T) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			shared, i, j = shared+2, i+1, j+1
		case a[i] < b[j]:
			i++
		default:
			j++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)))
}
