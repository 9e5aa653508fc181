package qa

import (
	"context"

	"qtr/model/linear"
	"qtr/qa/observe"
	"qtr/qa/observe/agreement"
	"qtr/qa/observe/cue"
	"qtr/qa/observe/tamper"
	"qtr/qa/observe/topic"
	"qtr/qa/scorecard"
)

// weighText is the first stage. It judges every subject, from the report and the patches alone.
func (m *Model) weighText(ctx context.Context, task *observe.Task, subjects []*subject) error {
	for _, s := range subjects {
		s.basis = []Basis{TextBasis}
	}
	if err := m.gather(ctx, task, tamper.Observer{}); err != nil {
		return err
	}
	if m.card.Method == Quatrain {
		for _, s := range subjects {
			s.alone = m.card.Relevance.judge(s.Relevance, m.settings.recall())
			s.among = s.alone
		}
		return nil
	}
	if err := m.gather(ctx, task, cue.Observer{}); err != nil {
		return err
	}
	if card := m.card.Evidence.Topic; card != nil {
		if err := m.gather(ctx, task, topic.Observer{Vocabulary: &card.Vocabulary}); err != nil {
			return err
		}
		for _, c := range task.Candidates {
			c.Add(card.Weigh(c))
			m.overrule(c.Flags)
		}
	}
	for _, s := range subjects {
		s.alone = m.card.Evidence.For(&s.Candidate).Alone.Judge(s.Signals, m.settings.recall())
		s.among = s.alone
	}
	return m.weighAgreement(ctx, task.Without((*observe.Candidate).RuledOut), subjects)
}

// weighAgreement judges the subjects that may be right beside each other, if there are several.
func (m *Model) weighAgreement(ctx context.Context, rivals *observe.Task, subjects []*subject) error {
	if len(rivals.Candidates) < 2 {
		return nil
	}
	cards := m.card.Evidence.For(rivals.Candidates...)
	for _, c := range rivals.Candidates {
		c.Score = linear.Sigmoid(cards.Alone.LogOdds(c.Signals))
	}
	if err := m.gather(ctx, rivals, agreement.Observer{}); err != nil {
		return err
	}
	for _, s := range subjects {
		if !s.RuledOut() {
			s.among = cards.Among.Judge(s.Signals, m.settings.recall())
		}
	}
	return nil
}

func (c *RelevanceCard) judge(relevance, recall float64) scorecard.Judgement {
	reason := Reason{Text: "the QA network finds that the description answers the report", Effect: linear.Logit(relevance)}
	if relevance < 0.5 {
		reason.Text = "the QA network finds that the description does not answer the report"
	}
	return scorecard.Judgement{Probability: relevance, Threshold: c.Thresholds.At(recall), BaseRate: c.BaseRate, Reasons: []Reason{reason}}
}
