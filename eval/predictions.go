package eval

import "qtr/data/corpus"

// A Prediction is what a model made of one row while its bug group was held out.
type Prediction struct {
	ID  string `json:"id"`
	Bug string `json:"bug"`
	// Fold counts from 1.
	Fold  int          `json:"fold"`
	Label corpus.Label `json:"label"`
	// Score is nil where the model abstains. On tools and swe it is the score among the bug's other rows.
	Score *float64 `json:"score"`
	// ScoreAlone is set on tools and swe.
	ScoreAlone *float64 `json:"score_alone,omitempty"`
	Model      string   `json:"model"`
	Seed       uint64   `json:"seed"`
}

func (s *study) predictions() []Prediction {
	var all []Prediction
	for _, name := range s.Models {
		columns := s.runs[name]
		for seedAt, sp := range s.splits {
			for i, r := range s.rows[:s.counted] {
				p := Prediction{ID: r.id, Bug: r.bug.ID, Fold: sp.folds[i] + 1, Label: corpus.Incorrect, Model: name, Seed: sp.seed}
				if r.correct {
					p.Label = corpus.Correct
				}
				if columns[0].judged(i) {
					p.Score = &columns[0].scores[seedAt][i]
					if !s.onPairs() {
						p.ScoreAlone = &columns[len(columns)-1].scores[seedAt][i]
					}
				}
				all = append(all, p)
			}
		}
	}
	return all
}
