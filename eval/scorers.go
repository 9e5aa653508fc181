package eval

import (
	"context"
	"maps"
	"slices"

	"qtr/data/corpus"
	"qtr/qa"
	"qtr/qa/scorecard"
	"qtr/qa/train"
)

// networkSeed is that of the default model's QA network, which learns from other bugs and so serves every fold and seed.
const networkSeed = 1

// trainedDefault, like trainedQuatrain, goes through the same calls as `qtr train`, `rank` and `score`.
func (s *study) trainedDefault(ctx context.Context) (foldFunc, error) {
	trainer, err := train.NewTrainer(ctx, s.corpus, train.Options{Seed: networkSeed})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, t task) ([]judgement, error) {
		model, err := trainer.Fit(ctx, t.seed, t.holdsOut())
		if err != nil {
			return nil, err
		}
		defer model.Close()
		return s.judgeWith(ctx, model, t)
	}, nil
}

func (s *study) trainedQuatrain(context.Context) (foldFunc, error) {
	return func(ctx context.Context, t task) ([]judgement, error) {
		model, err := train.Model(ctx, reserving(s.corpus, t.holdsOut()), train.Options{Method: qa.Quatrain, Seed: t.seed})
		if err != nil {
			return nil, err
		}
		defer model.Close()
		return s.judgeWith(ctx, model, t)
	}, nil
}

// holdsOut tells the bug groups that a task tests.
func (t task) holdsOut() func(group string) bool {
	held := map[string]bool{}
	for _, group := range gather(t.rows, t.test, groupOf) {
		held[group] = true
	}
	return func(group string) bool { return held[group] }
}

// reserving returns a corpus in which some bug groups are reserved, so that training leaves them out.
func reserving(original *corpus.Corpus, chosen func(group string) bool) *corpus.Corpus {
	c := *original
	c.Bugs = slices.Clone(c.Bugs)
	for i, bug := range c.Bugs {
		c.Bugs[i] = new(*bug)
		c.Bugs[i].Reserved = bug.Reserved || chosen(bug.Group)
	}
	c.Index()
	return &c
}

// modelFile is a model that is already trained.
func modelFile(path string) method {
	return func(s *study, ctx context.Context) (foldFunc, error) {
		model, err := qa.Open(ctx, path)
		if err != nil {
			return nil, err
		}
		s.closers = append(s.closers, model.Close)
		return func(ctx context.Context, t task) ([]judgement, error) { return s.judgeWith(ctx, model, t) }, nil
	}
}

func (s *study) judgeWith(ctx context.Context, model *qa.Model, t task) ([]judgement, error) {
	if model.Card().Method == qa.Quatrain {
		// It ranks as it scores, and has no threshold for balanced accuracy.
		judgements, err := judgeBatches(ctx, t, together(model))
		judgements[0].Threshold = baseRate(gather(t.rows, t.train, labelOf))
		return judgements, err
	}
	judgements, err := judgeBatches(ctx, t, together(model), apart(model))
	if err != nil {
		return nil, err
	}
	balanced := withBalancedThresholds(model)
	// Only rows that a rival may have judged need the other threshold. They are the last.
	contested := t
	if len(s.Against) == 0 {
		contested.test = slices.DeleteFunc(slices.Clone(t.test), func(i int) bool { return t.rows[i].role != peerJudged })
	}
	verdicts, err := judgeBatches(ctx, contested, together(balanced), apart(balanced))
	for n, j := range verdicts {
		judgements[n].Balanced = append(make([]bool, len(t.test)-len(j.Keep)), j.Keep...)
	}
	return judgements, err
}

// withBalancedThresholds returns a default model whose verdicts aim at balanced accuracy, whatever the recall.
func withBalancedThresholds(model *qa.Model) *qa.Model {
	card := model.Card()
	card.Evidence = new(*card.Evidence)
	card.Evidence.Families = maps.Clone(card.Evidence.Families)
	for family, pair := range card.Evidence.Families {
		pair = new(*pair)
		for _, thresholds := range []*scorecard.Thresholds{&pair.Alone.Thresholds, &pair.Among.Thresholds} {
			for i := range thresholds.ByRecall {
				thresholds.ByRecall[i] = thresholds.Balanced
			}
		}
		card.Evidence.Families[family] = pair
	}
	return model.WithCard(card)
}
