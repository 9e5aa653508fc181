package feature

import (
	"context"
	"path"
	"slices"
	"strings"

	"qtr/locate/history"
	"qtr/model/bert"
)

// Meaning are the features that need BERT. They are unknown beyond the head of the shortlist.
type Meaning struct {
	// Similarity is the cosine of the description and the commit's heading, and SimilarityGap that less the best one.
	Similarity, SimilarityGap float32 `trend:"+"`
}

// Heading is a commit in a few words: the start of its message and the name of a file.
func Heading(x *history.Index, commit int) string {
	const maxWords = 14
	lines := strings.SplitN(x.Message(commit), "\n\n", 3)
	if len(lines) > 1 && strings.HasPrefix(lines[0], "Merge ") {
		lines = lines[1:]
	}
	words := slices.DeleteFunc(strings.Fields(lines[0]), func(word string) bool {
		return strings.Contains(word, "://") || strings.ContainsAny(word[max(0, len(word)-2):], "0123456789")
	})
	words = words[:min(len(words), maxWords)]
	for _, touched := range x.Touched(commit) {
		if name := path.Base(x.Path(touched)); x.PathKind(touched) == history.Source {
			words = append(words, strings.TrimSuffix(name, path.Ext(name)))
			break
		}
	}
	return strings.Join(words, " ")
}

// MeasureMeaning fills in Meaning for the candidates with the first few distinct headings.
func (q *Query) MeasureMeaning(ctx context.Context, e *Embedder, candidates []*Candidate, distinct int) error {
	var headings []string
	positions := make([]int, len(candidates))
	for i, c := range candidates {
		c.Meaning = Meaning{unknown, unknown}
		heading := Heading(q.Index, c.Commit)
		if positions[i] = slices.Index(headings, heading); positions[i] < 0 && len(headings) < distinct {
			positions[i], headings = len(headings), append(headings, heading)
		}
	}
	if len(headings) == 0 {
		return nil
	}
	description, err := e.Description(ctx, q)
	if err != nil {
		return err
	}
	embedded, err := e.Headings(ctx, headings)
	if err != nil {
		return err
	}
	similarities := make([]float32, len(headings))
	for i, vector := range embedded {
		similarities[i] = float32(bert.Cosine(description, vector))
	}
	for i, position := range positions {
		if position >= 0 {
			candidates[i].Meaning = Meaning{similarities[position], similarities[position] - slices.Max(similarities)}
		}
	}
	return nil
}
