package qa

import (
	"context"
	"fmt"

	"qtr/data/report"
	"qtr/internal/stats"
	"qtr/model/linear"
)

// relevanceOnly is the paper's method.
type relevanceOnly struct {
	Thresholds stats.RecallTable `json:"thresholds"`
	BaseRate   float64           `json:"base_rate"`
}

func (*relevanceOnly) trustsDescriptions() bool { return true }

func (r *relevanceOnly) prepare(_ *report.Report, settings Settings) weighing {
	return func(_ context.Context, subjects []*subject, _ bool) error {
		for _, s := range subjects {
			verb := "answers"
			if s.relevance < 0.5 {
				verb = "does not answer"
			}
			s.alone = judgement{
				probability: s.relevance,
				threshold:   r.Thresholds.At(settings.recall()),
				baseRate:    r.BaseRate,
				reasons:     []Reason{{Text: fmt.Sprintf("the QA network finds that the description %s the report", verb), Effect: linear.Logit(s.relevance)}},
			}
			s.among = s.alone
		}
		return nil
	}
}
