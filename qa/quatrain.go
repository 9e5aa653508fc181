package qa

import (
	"fmt"

	"qtr/data/report"
	"qtr/model/linear"
)

// relevanceOnly is the paper's method.
type relevanceOnly struct {
	Thresholds recallTable `json:"thresholds"`
	BaseRate   float64     `json:"base_rate"`
}

func (*relevanceOnly) trustsDescriptions() bool { return true }

func (r *relevanceOnly) weigh(_ *report.Report, subjects []*subject, settings Settings, _ bool) {
	for _, s := range subjects {
		verb := "answers"
		if s.relevance < 0.5 {
			verb = "does not answer"
		}
		s.alone = judgement{
			probability: s.relevance,
			threshold:   r.Thresholds.at(settings.recall()),
			baseRate:    r.BaseRate,
			reasons:     []Reason{{Text: fmt.Sprintf("the QA network finds that the description %s the report", verb), Effect: linear.Logit(s.relevance)}},
		}
		s.among = s.alone
	}
}
