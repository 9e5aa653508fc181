package locate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qtr/eval/document"
	"qtr/internal/stats"
	"qtr/locate"
)

const (
	maxK      = 10
	resamples = 1000
)

type outcomes []Outcome

func (all outcomes) where(keep func(Outcome) bool) outcomes {
	return slices.DeleteFunc(slices.Clone(all), func(o Outcome) bool { return !keep(o) })
}

// by parts the outcomes by a key, in the order of first appearance.
func (all outcomes) by(key func(Outcome) string) (keys []string, parts map[string]outcomes) {
	parts = map[string]outcomes{}
	for _, o := range all {
		if parts[key(o)] == nil {
			keys = append(keys, key(o))
		}
		parts[key(o)] = append(parts[key(o)], o)
	}
	return keys, parts
}

func model(o Outcome) string      { return o.Model }
func oneFix(o Outcome) bool       { return len(o.Ranks) == 1 }
func severalFixes(o Outcome) bool { return len(o.Ranks) > 1 }

func (all outcomes) mean(metric func(Ranks, int) float64, k int) stats.Statistic {
	values := make([]float64, len(all))
	for i, o := range all {
		values[i] = metric(o.Ranks, k)
	}
	return stats.Mean(values)
}

func (all outcomes) cell(metric func(Ranks, int) float64, k int) document.Cell {
	return document.Number(all.mean(metric, k).Value())
}

var viewTitles = map[string]string{
	string(locate.Full):  "the whole advisory",
	string(locate.Bare):  "without versions or weakness type",
	string(locate.Prose): "the description alone",
}

// Report lays out the outcomes: summaries first, and then every metric for k from 1 to 10.
func Report(ctx context.Context, found []Outcome, seed uint64) (*document.Document, error) {
	summary := document.Section{Title: "Summary"}
	detail := document.Section{Title: "By cut-off"}
	byRepo := document.Section{Title: "By repository"}
	protocols, ofProtocol := outcomes(found).where(func(o Outcome) bool { return o.Cut == locate.Uncut }).by(func(o Outcome) string { return o.Protocol })
	for _, protocol := range protocols {
		add := func(name, title string, part outcomes) {
			name, title = protocol+"-"+name, protocol+": "+title
			summary.Tables = append(summary.Tables, summaryTable(ctx, name, title, part, seed))
			detail.Tables = append(detail.Tables, detailTable(name+"-by-k", title, part))
		}
		views, ofView := ofProtocol[protocol].where(func(o Outcome) bool { return !strings.Contains(o.Model, withLLM) }).by(func(o Outcome) string { return string(o.View) })
		for _, view := range views {
			add(view, viewTitles[view], ofView[view])
		}
		if judged := ofProtocol[protocol].where(func(o Outcome) bool { return o.Judged }); len(judged) > 0 {
			add("judged", "the advisories that the LLM was asked about", judged)
		}
		byRepo.Tables = append(byRepo.Tables, repoTable(protocol, ofView[string(locate.Full)]))
	}
	if answered := outcomes(found).where(func(o Outcome) bool { return o.Answer != nil }); len(answered) > 0 {
		summary.Tables = append(summary.Tables, answerTable(ctx, answered, seed))
	}
	return &document.Document{
		Title: "Locating the commits that fix an advisory",
		Notes: []string{
			"Folds are whole repositories, and intervals resample them. Links to commits were removed from the advisories.",
			"R@k needs every fix within the top k; M@k is the mean of min(place of the last fix, k). Ties count against the fix.",
			"Every model orders the sieve's shortlist, so the rivals profit from the sieve's features too.",
		},
		Sections: []document.Section{summary, byRepo, detail},
	}, ctx.Err()
}

func summaryTable(ctx context.Context, name, title string, all outcomes, seed uint64) *document.Table {
	table := document.NewTable(name, title, "model", "advisories", "R@10", "R@10, one fix", "R@10, several", "R@1, one fix", "NDCG@10", "M@10", "off the shortlist")
	models, ofModel := all.by(model)
	for _, name := range models {
		part := ofModel[name]
		repos := make([]string, len(part))
		for i, o := range part {
			repos[i] = o.Repo
		}
		recall := stats.NewBootstrap(repos, resamples, seed).Estimate(ctx, part.mean(Ranks.Recall, maxK))
		table.Add(name, document.Count(len(part)), document.Estimate(recall), part.where(oneFix).cell(Ranks.Recall, maxK), part.where(severalFixes).cell(Ranks.Recall, maxK),
			part.where(oneFix).cell(Ranks.Recall, 1), part.cell(Ranks.NDCG, maxK), part.cell(Ranks.Effort, maxK), part.cell(Ranks.Misses, Missed-1))
	}
	return table
}

func detailTable(name, title string, all outcomes) *document.Table {
	columns := []string{"metric, advisories, model"}
	for k := 1; k <= maxK; k++ {
		columns = append(columns, strconv.Itoa(k))
	}
	table := document.NewTable(name, title, columns...)
	for m, metric := range []func(Ranks, int) float64{Ranks.Recall, Ranks.NDCG, Ranks.Effort} {
		for g, group := range []outcomes{all, all.where(oneFix), all.where(severalFixes)} {
			models, ofModel := group.by(model)
			for _, name := range models {
				var cells []document.Cell
				for k := 1; k <= maxK; k++ {
					cells = append(cells, ofModel[name].cell(metric, k))
				}
				table.Add(fmt.Sprintf("%s, %s, %s", []string{"R@k", "NDCG@k", "M@k"}[m], []string{"all", "one fix", "several"}[g], name), cells...)
			}
		}
	}
	return table
}

func repoTable(protocol string, all outcomes) *document.Table {
	models, _ := all.by(model)
	table := document.NewTable(protocol+"-by-repository", protocol+": R@10 with the whole advisory", append([]string{"repository", "advisories"}, models...)...)
	repos, ofRepo := all.by(func(o Outcome) string { return o.Repo })
	for _, repo := range slices.Sorted(slices.Values(repos)) {
		_, ofModel := ofRepo[repo].by(model)
		cells := []document.Cell{document.Count(len(ofModel[sieveName]))}
		for _, name := range models {
			cells = append(cells, ofModel[name].cell(Ranks.Recall, maxK))
		}
		table.Add(repo, cells...)
	}
	return table
}
