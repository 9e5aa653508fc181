package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"qtr/data/change"
	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/internal/fold"
	"qtr/internal/parallel"
	"qtr/qa/observe/tamper"
)

// A row is a labelled description of a patch.
type row struct {
	bug         *corpus.Bug
	description string
	correct     bool
	source      string
	// era is that of an agent's patch; byDeveloper marks a developer's own fix.
	era         string
	byDeveloper bool
	// patch and change are nil where the corpus holds only a description.
	patch  *patch.Patch
	change *change.Change
}

func usable(bug *corpus.Bug) bool { return !bug.Reserved && !bug.Visible().Empty() }

// describeRows reads the patches that may be trained on, and gives each its built-in description.
func describeRows(ctx context.Context, c *corpus.Corpus, patches []*corpus.Patch, diffOf func(*corpus.Patch) string) ([]row, error) {
	patches = slices.DeleteFunc(slices.Clone(patches), func(p *corpus.Patch) bool {
		return p.PeerOnly || p.NonCommercial || !usable(c.Bug(p.Bug))
	})
	rows := make([]row, len(patches))
	return rows, parallel.For(ctx, len(patches), func(i int) error {
		p := patches[i]
		parsed, err := patch.Parse([]byte(diffOf(p)))
		if err != nil {
			return fmt.Errorf("%s: %w", p.Place, err)
		}
		canonical := tamper.ForReport(c.Bug(p.Bug).Visible(), change.Of(parsed))
		rows[i] = row{
			bug: c.Bug(p.Bug), description: describe.Builtin(canonical), correct: p.Correct(), source: cmp.Or(p.Source, p.Benchmark, "patches"),
			era: p.Era, byDeveloper: p.Origin == corpus.Developer, patch: parsed, change: canonical,
		}
		return nil
	})
}

// toolRows are tools' and agents' patches.
func toolRows(ctx context.Context, c *corpus.Corpus) ([]row, error) {
	patches := c.ToolRows()
	for _, set := range c.Sets() {
		patches = append(patches, c.Rows(set)...)
	}
	return describeRows(ctx, c, patches, func(p *corpus.Patch) string { return p.Diff })
}

// fixRows are developers' fixes, under their built-in descriptions and under their commit messages.
func fixRows(ctx context.Context, c *corpus.Corpus) ([]row, error) {
	fixes := c.DeveloperFixes()
	rows, err := describeRows(ctx, c, fixes, (*corpus.Patch).DeveloperFix)
	addMessage := func(bug *corpus.Bug, message, source string) {
		if message != "" && usable(bug) {
			rows = append(rows, row{bug: bug, description: message, correct: true, source: source})
		}
	}
	for _, fix := range fixes {
		if !fix.PeerOnly && !fix.NonCommercial {
			addMessage(c.Bug(fix.Bug), fix.Message, "commit messages")
		}
	}
	for _, pair := range c.Pairs {
		if pair.Correct() {
			addMessage(c.Bug(pair.Bug), pair.Message, pairsSource)
		}
	}
	return rows, err
}

const pairsSource = "quatrain-pairs"

// pairRows are the paper's generated descriptions, for a corpus that holds no diffs.
func pairRows(c *corpus.Corpus) []row {
	var rows []row
	for _, pair := range c.Pairs {
		if bug := c.Bug(pair.Bug); usable(bug) && pair.Message == "" {
			rows = append(rows, row{bug: bug, description: pair.Generated, correct: pair.Correct(), source: pairsSource})
		}
	}
	return rows
}

func countSources(rows ...[]row) map[string]int {
	counts := map[string]int{}
	for _, r := range slices.Concat(rows...) {
		counts[r.source]++
	}
	return counts
}

// splitRows separates the rows whose bug group is chosen from the rest.
func splitRows(rows []row, chosen func(group string) bool) (in, out []row) {
	for _, r := range rows {
		if chosen(r.bug.Group) {
			in = append(in, r)
		} else {
			out = append(out, r)
		}
	}
	return in, out
}

func correctRows(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.correct })
}

func groupsOf(rows []row) []string {
	groups := make([]string, len(rows))
	for i, r := range rows {
		groups[i] = r.bug.Group
	}
	return slices.Compact(slices.Sorted(slices.Values(groups)))
}

// oneIn chooses one in n of the rows' bug groups at random.
func oneIn(n int, rows []row, seed uint64) func(group string) bool {
	groups := groupsOf(rows)
	chosen := map[string]bool{}
	for i, number := range fold.ByGroup(groups, n, seed) {
		chosen[groups[i]] = number == 0
	}
	return func(group string) bool { return chosen[group] }
}
