package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/eval"
	"qtr/internal/jsonl"
	"qtr/model/bert"
	"qtr/qa"
	"qtr/qa/network"
	"qtr/qa/reader"
	"qtr/qa/train"
	"qtr/serve/api"
)

const prepareCall = "prepare"

// serveCall does the work named "feature:input" through the Go packages, and reports its time on standard error.
func (s setting) serveCall(call string) error {
	feature, input, _ := strings.Cut(call, ":")
	if feature == prepareCall {
		return cmp.Or(s.writeInputs(), s.writeAdvisories())
	}
	ctx := context.Background()
	var elapsed time.Duration
	var err error
	switch feature {
	case "rank":
		elapsed, err = s.callRank(ctx, input)
	case "index", "locate":
		elapsed, err = s.callLocate(ctx, feature, input)
	case "train", "eval":
		elapsed, err = s.callOnCorpus(ctx, feature, input)
	case "network":
		elapsed, err = s.callNetwork(ctx)
	default:
		elapsed, err = s.callOnPairs(ctx, feature, input)
	}
	fmt.Fprintln(os.Stderr, elapsed)
	return err
}

func reportOf(bug api.Bug) *report.Report {
	r := report.New(bug.Title, bug.Description)
	r.FailingTests = bug.FailingTests
	return r
}

// callOnPairs times parse, describe or score. Each includes parsing the patch, as the other interfaces do.
func (s setting) callOnPairs(ctx context.Context, feature, input string) (time.Duration, error) {
	pairs, err := jsonl.ReadFile[api.ScoreRequest](s.path(input + ".score.jsonl"))
	var model *qa.Model
	if err == nil && feature == "score" {
		model, err = qa.Open(ctx, "")
	}
	if err != nil {
		return 0, err
	}
	return timeEach(pairs, false, func(pair api.ScoreRequest) error {
		parsed, err := patch.Parse([]byte(pair.Patch))
		switch {
		case err != nil:
		case feature == "describe":
			_, err = qa.Describe(ctx, qa.Candidate{Patch: parsed}, nil)
		case feature == "score":
			_, err = model.Score(ctx, reportOf(pair.Bug), qa.Candidate{Patch: parsed})
		}
		return err
	})
}

func (s setting) callRank(ctx context.Context, input string) (time.Duration, error) {
	requests, err := jsonl.ReadFile[api.RankRequest](s.path(input + ".rank.jsonl"))
	if err != nil {
		return 0, err
	}
	model, err := qa.Open(ctx, "")
	if err != nil {
		return 0, err
	}
	return timeEach(requests, true, func(request api.RankRequest) error {
		candidates := make([]qa.Candidate, len(request.Candidates))
		for i, c := range request.Candidates {
			parsed, err := patch.Parse([]byte(c.Diff))
			if err != nil {
				return err
			}
			candidates[i] = qa.Candidate{ID: c.ID, Patch: parsed}
		}
		_, err := model.Rank(ctx, reportOf(request.Bug), candidates)
		return err
	})
}

// callOnCorpus times training or evaluating the default model, with the command line's defaults.
func (s setting) callOnCorpus(ctx context.Context, feature, size string) (time.Duration, error) {
	start := time.Now()
	c, err := corpus.Load(s.corpusOf(size))
	switch {
	case err != nil:
	case feature == "train":
		_, err = train.Model(ctx, c, train.Options{Seed: 1})
	default:
		_, err = eval.Run(ctx, c, eval.Options{Protocol: eval.Tools, Models: []string{string(qa.Default)}, Seeds: []uint64{1}, Folds: 10, Resamples: 1000})
	}
	return time.Since(start), err
}

// callNetwork embeds the rows of the protocol "paper" and trains one network on them.
func (s setting) callNetwork(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	c, err := corpus.Load(s.corpus)
	if err != nil {
		return 0, err
	}
	encoder, err := bert.Open(ctx, reader.DefaultEncoder)
	if err != nil {
		return 0, err
	}
	var bugs []*report.Report
	var descriptions []string
	for _, pair := range c.Pairs {
		bugs, descriptions = append(bugs, &c.Bug(pair.Bug).Report), append(descriptions, cmp.Or(pair.Message, pair.Generated))
	}
	asked, err := reader.EmbedReports(ctx, encoder, bugs)
	if err != nil {
		return 0, err
	}
	told, err := reader.EmbedDescriptions(ctx, encoder, descriptions)
	if err != nil {
		return 0, err
	}
	examples := make([]network.Example, len(c.Pairs))
	for i, pair := range c.Pairs {
		examples[i] = network.Example{Report: asked[i], Description: told[i], Correct: pair.Correct(), Group: c.Bug(pair.Bug).Group}
	}
	_, err = network.Train(ctx, examples, network.Options{Seed: 1})
	return time.Since(start), err
}
