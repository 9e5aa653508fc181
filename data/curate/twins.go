package curate

import (
	"context"
	"strings"
	"unicode"

	"qtr/data/change"
	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/internal/parallel"
)

// Twins are two bugs so alike that training on one gives the other away.
type twins struct {
	first, second *corpus.Bug
	// shared names what they have in common.
	shared string
}

func findTwins(ctx context.Context, c *corpus.Corpus) ([]twins, error) {
	var found []twins
	firstWith := map[[2]string]*corpus.Bug{}
	note := func(bug *corpus.Bug, trait, value string) {
		switch first := firstWith[[2]string{trait, value}]; {
		case value == "" || bug == nil || first == bug:
		case first == nil:
			firstWith[[2]string{trait, value}] = bug
		default:
			found = append(found, twins{first, bug, trait})
		}
	}
	for _, bug := range c.Bugs {
		note(bug, "report", fingerprint(bug))
		note(bug, "URL", strings.TrimRight(bug.URL, "/"))
	}
	fixes := c.DeveloperFixes()
	keys := make([]string, len(fixes))
	err := parallel.For(ctx, len(fixes), func(i int) error {
		if parsed, err := patch.Parse([]byte(fixes[i].DeveloperFix())); err == nil {
			if fix := change.Of(parsed); !fix.Empty() {
				keys[i] = fix.Likeness()
			}
		}
		return nil
	})
	for i, fix := range fixes {
		note(c.Bug(fix.Bug), "developer's fix", keys[i])
	}
	return found, err
}

// fingerprint is a report's title and opening in bare letters and digits,
// so that one copy with markup and another without, or cut short, still match.
func fingerprint(bug *corpus.Bug) string {
	const opening = 200
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	description := bare(bug.Description[:min(len(bug.Description), 10*opening)])
	return bare(bug.Title) + description[:min(len(description), opening)]
}

// regroup joins the groups of twins under the first of their names. A group with a reserved bug is reserved whole.
func regroup(ctx context.Context, c *corpus.Corpus) error {
	found, err := findTwins(ctx, c)
	if err != nil {
		return err
	}
	joined := map[string]string{}
	var root func(group string) string
	root = func(group string) string {
		if joined[group] == "" {
			return group
		}
		joined[group] = root(joined[group])
		return joined[group]
	}
	for _, pair := range found {
		if a, b := root(pair.first.Group), root(pair.second.Group); a != b {
			joined[max(a, b)] = min(a, b)
		}
	}
	bugs, reserved := c.Bugs, map[string]bool{}
	for _, bug := range bugs {
		bug.Group = root(bug.Group)
		reserved[bug.Group] = reserved[bug.Group] || bug.Reserved
	}
	for _, bug := range bugs {
		bug.Reserved = reserved[bug.Group]
	}
	return nil
}
