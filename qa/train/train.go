// Package train fits the models that package qa runs.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"qtr/data/corpus"
	"qtr/internal/stats"
	"qtr/model/bert"
	"qtr/model/chat"
	"qtr/qa"
	"qtr/qa/network"
)

// Options are the settings of training. The zero value trains the default method on the default encoder.
type Options struct {
	Method  qa.Method
	Encoder bert.Spec
	Seed    uint64
	// Epochs is the most passes of the QA network over its examples; 0 lets it choose.
	Epochs int
	// LLM, if set, reviews some held-out patches, and the default method learns how far to trust it.
	LLM *chat.Client
	// Runs, if set, teach the default method how to weigh the signals of running the tests.
	Runs Runs
}

// Model makes a model from a corpus. It leaves out reserved bugs, and rows marked non-commercial or peer-only.
func Model(ctx context.Context, c *corpus.Corpus, options Options) (*qa.Model, error) {
	switch cmp.Or(options.Method, qa.Default) {
	case qa.Default:
		return trainDefault(ctx, c, options)
	case qa.Quatrain:
		if options.LLM != nil || options.Runs != nil {
			return nil, errors.New("only the default method can be trained with an LLM or with runs")
		}
		return trainQuatrain(ctx, c, options)
	default:
		return nil, fmt.Errorf("no method is named %q", options.Method)
	}
}

func trainDefault(ctx context.Context, c *corpus.Corpus, options Options) (*qa.Model, error) {
	trainer, err := NewTrainer(ctx, c, options)
	if err != nil {
		return nil, err
	}
	var weights *qa.Blend
	if options.LLM != nil {
		held := oneIn(3, trainer.tools, options.Seed)
		probe, err := trainer.Fit(ctx, options.Seed, held)
		if err != nil {
			return nil, err
		}
		defer probe.Close()
		rows, _ := splitRows(trainer.tools, held)
		if weights, err = fitBlend(ctx, probe, rows, options.LLM, options.Seed); err != nil {
			return nil, err
		}
	}
	runCard, err := trainer.fitRunCard(ctx, c)
	if err != nil {
		return nil, err
	}
	model, err := trainer.Fit(ctx, options.Seed, func(string) bool { return false })
	if err != nil {
		return model, err
	}
	card := model.Card()
	card.Blend, card.Run = weights, runCard
	return model.WithCard(card), nil
}

func trainQuatrain(ctx context.Context, c *corpus.Corpus, options Options) (*qa.Model, error) {
	fixes, err := fixRows(ctx, c)
	if err != nil {
		return nil, err
	}
	others, err := toolRows(ctx, c)
	if err != nil {
		return nil, err
	}
	if len(others) == 0 {
		others = pairRows(c)
	}
	rows := slices.Concat(fixes, others)
	correct := correctRows(rows)
	held := oneIn(8, correct, options.Seed)
	heldOut, training := splitRows(rows, held)
	if len(heldOut) == 0 {
		return nil, errors.New("the corpus has no correct patch for a bug with a report; 'qtr data stats' shows what it holds")
	}
	trained, err := trainNetwork(ctx, training, network.Correctness, options)
	if err != nil {
		return nil, err
	}
	// Thresholds are for tools' patches, which score lower than developers' own words.
	if tools, _ := splitRows(others, held); len(correctRows(tools)) > 0 {
		heldOut = tools
	}
	scores, err := trained.relevances(ctx, heldOut)
	if err != nil {
		return nil, err
	}
	labels := make([]bool, len(heldOut))
	for i, r := range heldOut {
		labels[i] = r.correct
	}
	fitted := &qa.RelevanceCard{Thresholds: *stats.NewRecallTable(scores, labels), BaseRate: float64(len(correct)+1) / float64(len(rows)+2)}
	trained.card.Relevance, trained.card.Sources = fitted, countSources(rows)
	return qa.New(ctx, trained.graph, trained.card)
}
