package locate

import (
	"context"
	"slices"
	"strings"

	"qtr/eval/document"
	"qtr/internal/stats"
	"qtr/locate"
)

// An Answer is what became of the commits that a result gives as fixed.
type Answer struct {
	// Fixed counts them, and Right those that are a labelled fix or a copy of one.
	Fixed int `json:"fixed"`
	Right int `json:"right"`
	// Releases counts the tagged releases that the advisory gives as fixed, and Found those that got a commit.
	Releases int `json:"releases"`
	Found    int `json:"found"`
	// Score is that of the best commit.
	Score float64 `json:"score"`
}

func answerOf(result *locate.Result, task *locate.Task) *Answer {
	answer := &Answer{Fixed: len(result.Fixed)}
	for commit := range task.Labels {
		if slices.Contains(result.Fixed, task.Index.ID(commit)) {
			answer.Right++
		}
	}
	for _, release := range result.FixedReleases {
		answer.Releases += min(1, len(release.Tag))
		answer.Found += min(1, len(release.Commit))
	}
	if len(result.Commits) > 0 {
		answer.Score = result.Commits[0].Score
	}
	return answer
}

var cutTitles = map[locate.Cut]string{
	locate.Uncut:         "whole",
	locate.BeforeFix:     "cut just before the fix",
	locate.AtFix:         "cut just after the fix",
	locate.BeforeRelease: "cut between fix and release",
	locate.AtRelease:     "cut at the release",
}

func answerTable(ctx context.Context, all outcomes, seed uint64) *document.Table {
	table := document.NewTable("whole-fixed", "whole: the commits given as fixed", "history", "advisories", "any", "a right one", "a wrong one", "releases with a commit")
	titles, parts := all.by(func(o Outcome) string {
		title := cutTitles[o.Cut]
		if oneFix(o) {
			title += ", one fix"
		} else if severalFixes(o) {
			title += ", several fixes"
		}
		if strings.Contains(o.Model, withLLM) {
			title += "," + withLLM
		}
		return string(o.View) + ": " + title
	})
	for _, title := range slices.Sorted(slices.Values(titles)) {
		part := parts[title]
		var repos []string
		var releases, found float64
		for _, o := range part {
			repos, releases, found = append(repos, o.Repo), releases+float64(o.Answer.Releases), found+float64(o.Answer.Found)
		}
		share := func(holds func(*Answer) bool) document.Cell {
			values := make([]float64, len(part))
			for i, o := range part {
				if holds(o.Answer) {
					values[i] = 1
				}
			}
			return document.Estimate(stats.NewBootstrap(repos, resamples, seed).Estimate(ctx, stats.Mean(values)))
		}
		table.Add(title, document.Count(len(part)), share(func(a *Answer) bool { return a.Fixed > 0 }), share(func(a *Answer) bool { return a.Right > 0 }),
			share(func(a *Answer) bool { return a.Fixed > a.Right }), document.Number(found/releases))
	}
	return table
}
