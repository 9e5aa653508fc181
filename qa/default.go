package qa

import (
	"context"

	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/qa/evidence"
)

// withEvidence is the default method: relevance is one cue among those that the change itself gives.
type withEvidence struct{ model *evidence.Model }

func (withEvidence) trustsDescriptions() bool { return false }

func (w withEvidence) prepare(bug *report.Report, settings Settings) weighing {
	known := evidence.NewBug(bug)
	return func(ctx context.Context, subjects []*subject, among bool) error {
		cases := make([]*evidence.Case, len(subjects))
		err := parallel.For(ctx, len(subjects), func(i int) error {
			cases[i] = evidence.Observe(known, subjects[i].change, subjects[i].relevance)
			subjects[i].alone = fromEvidence(w.model.Alone(cases[i]), settings)
			return nil
		})
		if err == nil && among {
			for i, j := range w.model.Among(cases) {
				subjects[i].among = fromEvidence(j, settings)
			}
		}
		return err
	}
}

func fromEvidence(found evidence.Judgement, settings Settings) judgement {
	j := judgement{probability: found.Probability, threshold: found.Threshold(settings.recall()), baseRate: found.BaseRate}
	if settings.Balanced {
		j.threshold = found.BalancedThreshold()
	}
	for _, reason := range found.Reasons {
		j.reasons = append(j.reasons, Reason(reason))
	}
	return j
}
