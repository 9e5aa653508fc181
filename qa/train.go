package qa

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
	"qtr/qa/network"
)

// TrainOptions are the settings of Train. The zero value trains the default method on the default encoder.
type TrainOptions struct {
	Method  Method
	Encoder bert.Spec
	Seed    uint64
	// Epochs is the most passes of the QA network over its examples; 0 lets it choose.
	Epochs int
	// LLM, if set, judges some held-out patches, and the default method learns how far to trust it.
	LLM *chat.Client
}

// Train makes a model from a corpus. It leaves out reserved bugs, and rows marked non-commercial or peer-only.
func Train(ctx context.Context, c *corpus.Corpus, options TrainOptions) (*Model, error) {
	switch cmp.Or(options.Method, Default) {
	case Default:
		return trainDefault(ctx, c, options)
	case Quatrain:
		if options.LLM != nil {
			return nil, errors.New("only the default method can be trained with an LLM judge")
		}
		return trainQuatrain(ctx, c, options)
	default:
		return nil, fmt.Errorf("no method is named %q", options.Method)
	}
}

func trainDefault(ctx context.Context, c *corpus.Corpus, options TrainOptions) (*Model, error) {
	trainer, err := NewTrainer(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	var weights *blend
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
	model, err := trainer.Fit(ctx, options.Seed, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	model.card.Blend = weights
	return model, nil
}

// trainNetwork returns a model that has its network and nothing after it.
func trainNetwork(ctx context.Context, rows []row, objective network.Objective, options TrainOptions) (*Model, error) {
	spec := cmp.Or(options.Encoder, DefaultEncoder)
	encoder, err := bert.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	examples, err := embedRows(ctx, encoder, rows)
	if err != nil {
		return nil, err
	}
	weights, err := network.Train(ctx, examples, network.Options{Seed: options.Seed, Objective: objective, Epochs: options.Epochs})
	if err != nil {
		return nil, err
	}
	method := cmp.Or(options.Method, Default)
	model := &Model{name: string(method), graph: weights.Export(), card: Card{
		Method: method, Encoder: spec, ReportTokens: ReportTokens, DescriptionTokens: DescriptionTokens, Seed: options.Seed,
	}}
	model.reader, err = openReader(ctx, spec, model.graph)
	return model, err
}

func (m *Model) relevances(ctx context.Context, rows []row) ([]float64, error) {
	examples, err := embedRows(ctx, m.reader.encoder, rows)
	if err != nil {
		return nil, err
	}
	var reports, descriptions []*bert.Embedding
	for _, example := range examples {
		reports, descriptions = append(reports, example.Report), append(descriptions, example.Description)
	}
	return m.reader.network.Relevances(ctx, reports, descriptions)
}

func trainQuatrain(ctx context.Context, c *corpus.Corpus, options TrainOptions) (*Model, error) {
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
	model, err := trainNetwork(ctx, training, network.Correctness, options)
	if err != nil {
		return nil, err
	}
	// Thresholds are for tools' patches, which score lower than developers' own words.
	if tools, _ := splitRows(others, held); len(correctRows(tools)) > 0 {
		heldOut = tools
	}
	scores, err := model.relevances(ctx, heldOut)
	if err != nil {
		model.Close()
		return nil, err
	}
	labels := make([]bool, len(heldOut))
	for i, r := range heldOut {
		labels[i] = r.correct
	}
	fitted := &relevanceOnly{Thresholds: *stats.NewRecallTable(scores, labels), BaseRate: float64(len(correct)+1) / float64(len(rows)+2)}
	model.card.Relevance, model.card.Sources = fitted, countSources(rows)
	return model, nil
}
