package agent

import (
	"context"
	"fmt"
	"slices"

	"qtr/qa"
	"qtr/serve/api"
)

// How much of a result an agent gets, unless it asks for all: its context is scarce.
const (
	briefReasons   = 2
	briefWitnesses = 2
	briefTests     = 5
)

// A brief is the part of a result that an agent acts on, under the same names.
type brief struct {
	Verdict   qa.Verdict   `json:"verdict"`
	Flags     []qa.Flag    `json:"flags,omitempty"`
	Basis     []qa.Basis   `json:"basis"`
	Score     float64      `json:"score"`
	Threshold float64      `json:"threshold"`
	Reasons   []qa.Reason  `json:"reasons,omitempty"`
	Review    *qa.Review   `json:"review,omitempty"`
	Run       *qa.Run      `json:"run,omitempty"`
	Behaviour int          `json:"behaviour,omitempty"`
	Witnesses []qa.Witness `json:"witnesses,omitempty"`
}

// A heading is what all the results of one bug share.
type heading struct {
	Title    string   `json:"title,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

type briefRow struct {
	ID     string `json:"id"`
	Rank   int    `json:"rank,omitempty"`
	SameAs string `json:"same_as,omitempty"`
	*brief
	Error string `json:"error,omitempty"`
}

func briefOf(r *qa.Result) *brief {
	b := &brief{
		Verdict: r.Verdict, Flags: r.Flags, Basis: r.Basis, Score: r.Score, Threshold: r.Threshold, Review: r.Review, Behaviour: r.Behaviour,
		Reasons: first(briefReasons, r.OtherReasons()), Witnesses: first(briefWitnesses, r.Witnesses),
	}
	if r.Run != nil {
		b.Run = &qa.Run{Fixed: fewTests(r.Run.Fixed), Broken: fewTests(r.Run.Broken), Failing: fewTests(r.Run.Failing)}
	}
	return b
}

func first[T any](n int, items []T) []T { return slices.Clip(items[:min(n, len(items))]) }

func fewTests(names []string) []string {
	if len(names) <= briefTests+1 {
		return names
	}
	return append(first(briefTests, names), fmt.Sprintf("and %d more", len(names)-briefTests))
}

type scoreRequest struct {
	api.ScoreRequest
	Explain bool `json:"explain,omitempty" doc:"Give every field of the result"`
}

func score(service *api.Service) func(context.Context, *scoreRequest) (any, error) {
	return func(ctx context.Context, request *scoreRequest) (any, error) {
		result, err := service.Score(ctx, &request.ScoreRequest)
		if err != nil || request.Explain {
			return result, err
		}
		return struct {
			*brief
			heading
		}{briefOf(result), heading{result.Title, result.Warnings}}, nil
	}
}

func rank(service *api.Service) func(context.Context, *api.RankRequest) (any, error) {
	return func(ctx context.Context, request *api.RankRequest) (any, error) {
		ranking, err := service.Rank(ctx, request)
		if err != nil || request.Explain {
			return ranking, err
		}
		var answer struct {
			Results []briefRow `json:"results"`
			heading
		}
		answer.Warnings = ranking.Warnings
		for _, row := range ranking.Results {
			short := briefRow{ID: row.ID, Error: row.Error}
			if row.Ranked != nil {
				short.Rank, short.SameAs, short.brief, answer.Title = row.Rank, row.SameAs, briefOf(&row.Result), row.Title
				answer.Warnings = append(answer.Warnings, row.Warnings...)
			}
			answer.Results = append(answer.Results, short)
		}
		slices.Sort(answer.Warnings)
		answer.Warnings = slices.Compact(answer.Warnings)
		return answer, nil
	}
}
