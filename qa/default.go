package qa

import (
	"qtr/data/report"
	"qtr/qa/evidence"
)

// withEvidence is the default method: relevance is one cue among those that the change itself gives.
type withEvidence struct{ model *evidence.Model }

func (withEvidence) trustsDescriptions() bool { return false }

func (w withEvidence) weigh(bug *report.Report, subjects []*subject, settings Settings, among bool) {
	known := evidence.NewBug(bug)
	cases := make([]*evidence.Case, len(subjects))
	for i, s := range subjects {
		cases[i] = evidence.Observe(known, s.change, s.relevance)
		s.alone = fromEvidence(w.model.Alone(cases[i]), settings)
	}
	if among {
		for i, j := range w.model.Among(cases) {
			subjects[i].among = fromEvidence(j, settings)
		}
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
