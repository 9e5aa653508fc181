package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/change"
	"qtr/data/curate"
	"qtr/data/patch"
	"qtr/data/tracker"
	"qtr/internal/git"
	"qtr/internal/progress"
)

// maxFixFiles tells a fix from a sweeping change that happens to name an issue.
const maxFixFiles = 20

// A Search says which commits of a history to pair with which issues.
type Search struct {
	Repo     *git.Repo
	Revision string
	// Jira looks for keys, of the projects in Keys if it lists any.
	Jira bool
	Keys []string
	// GitHub is the owner/repo whose issues "fixes #12" means, or empty.
	GitHub string
	// Limit is the most fixes to pair, newest first; 0 means all.
	Limit int
}

var mentions = sync.OnceValue(func() (m struct{ key, closing, revert *regexp.Regexp }) {
	m.key = regexp.MustCompile(`\b([A-Z][A-Z0-9_]+)-[1-9]\d*\b`)
	m.closing = regexp.MustCompile(`(?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?\s+(?:for\s+)?(?:issue\s+|bug\s+)?(?:([\w.-]+/[\w.-]+)?#|gh-|https://[\w.-]+/([\w.-]+/[\w.-]+)/issues/)(\d+)\b`)
	m.revert = regexp.MustCompile(`This reverts commit ([0-9a-f]{40,64})`)
	return m
})

// standards are written like Jira keys.
var standards = []string{"AES", "CVE", "CWE", "GH", "HTTP", "IEEE", "ISO", "JEP", "JSR", "PEP", "RFC", "SHA", "TLS", "UCS", "UTF"}

// issuesIn returns the distinct issues that a commit message names.
func (s Search) issuesIn(message string) []string {
	var names []string
	for _, match := range mentions().key.FindAllStringSubmatch(message, -1) {
		if s.Jira && (slices.Contains(s.Keys, match[1]) || (len(s.Keys) == 0 && !slices.Contains(standards, match[1]))) {
			names = append(names, match[0])
		}
	}
	for _, match := range mentions().closing.FindAllStringSubmatch(message, -1) {
		if repo := match[1] + match[2]; s.GitHub != "" && (repo == "" || strings.EqualFold(repo, s.GitHub)) {
			names = append(names, s.GitHub+"#"+match[3])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Mine adds a developer's fix for each issue that exactly one change of the source answers.
// If the tracker fails, the fixes so far are in the corpus.
func Mine(ctx context.Context, b *curate.Builder, client *tracker.Client, search Search) error {
	names, commits, err := search.history(ctx)
	if err != nil {
		return err
	}
	bar := progress.Start(ctx, fmt.Sprintf("issues named in commits: %d", len(names)), len(names))
	defer bar.Done()
	asker, paired := asker{client: client, skip: b.Skip}, 0
	for _, name := range names {
		bar.Add(1)
		commit, fix, err := search.onlyFix(ctx, commits[name])
		if err != nil {
			b.Skip(fmt.Errorf("%s: %w", name, err))
		}
		if fix == nil {
			continue
		}
		issue, err := asker.ask(ctx, name)
		switch {
		case err != nil:
			return err
		case issue == nil:
			continue
		case issue.PullRequest:
			b.Skip(fmt.Errorf("%s is a pull request, whose text describes the fix", name))
			continue
		}
		bug := bugOf(name, issue)
		bug.Project, bug.BaseCommit = name[:strings.LastIndexAny(name, "#-")], commit.Parents[0]
		row := developerFix(b.AddBug(bug).ID, fix.String(), "git history")
		row.Message, row.SourcePath = commit.Subject(), commit.ID
		b.AddPatch(commit.ID, row)
		if paired++; paired == search.Limit {
			break
		}
	}
	return cmp.Or(ctx.Err(), asker.lastFault)
}

// history returns the issues that commits name, newest first, and each one's commits less those that were reverted.
func (s Search) history(ctx context.Context) (names []string, commits map[string][]*git.Commit, err error) {
	tip, err := s.Repo.Resolve(ctx, s.Revision)
	if err != nil {
		return nil, nil, err
	}
	commits, reverted := map[string][]*git.Commit{}, map[string]bool{}
	err = s.Repo.Log(ctx, []string{tip}, func(commit *git.Commit) error {
		if reverted[commit.ID] || len(commit.Parents) == 0 {
			return nil
		}
		if match := mentions().revert.FindStringSubmatch(commit.Message); match != nil {
			reverted[match[1]] = true
			return nil
		}
		for _, name := range s.issuesIn(commit.Message) {
			if commits[name] == nil {
				names = append(names, name)
			}
			commits[name] = append(commits[name], commit)
		}
		return nil
	}, "--no-merges", "--date-order")
	return names, commits, err
}

// onlyFix returns the one change of the source among an issue's commits, or nil if none touches the source.
func (s Search) onlyFix(ctx context.Context, commits []*git.Commit) (fixing *git.Commit, fix *patch.Patch, err error) {
	for _, commit := range commits {
		diff, err := s.Repo.Diff(ctx, commit)
		if err != nil {
			return nil, nil, err
		}
		parsed, err := patch.Parse(diff)
		if errors.Is(err, patch.ErrEmpty) {
			continue
		} else if err != nil {
			return nil, nil, fmt.Errorf("commit %.12s: %w", commit.ID, err)
		}
		switch source := sourceOnly(parsed); {
		case len(source.Files) == 0:
		case len(source.Files) > maxFixFiles:
			return nil, nil, fmt.Errorf("commit %.12s changes more than %d source files", commit.ID, maxFixFiles)
		case len(s.issuesIn(commit.Message)) > 1:
			return nil, nil, fmt.Errorf("commit %.12s names other issues too", commit.ID)
		case fix != nil && change.Of(fix).Likeness() != change.Of(source).Likeness():
			return nil, nil, errors.New("several commits change the source for it, so none is the whole fix")
		default:
			fixing, fix = commit, source
		}
	}
	return fixing, fix, nil
}

// sourceOnly drops tests and documents: no tool's patch has them, and a changelog repeats the report.
func sourceOnly(p *patch.Patch) *patch.Patch {
	isSource := map[string]bool{}
	for _, file := range change.Of(p).Files {
		isSource[file.Path] = file.Role == change.Source
	}
	return &patch.Patch{Files: slices.DeleteFunc(p.Files, func(file patch.File) bool { return !isSource[file.Path()] })}
}
