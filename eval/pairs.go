package eval

import (
	"context"
	"slices"
	"strings"

	"qtr/model/bert"
	"qtr/model/boost"
	"qtr/model/linear"
)

// networkShare is the QA network's part of the blended log-odds. It is fixed, since fitting it
// inside the training folds would need more networks for every fold.
const networkShare = 0.25

// networkWithWords is the default model for rows that have a description and no diff. It blends each fold's
// QA network with trees over evidence from the words, among which are bags of words and of letters, scored in inner folds.
func (s *study) networkWithWords(ctx context.Context) (foldFunc, error) {
	parts, err := s.columns(ctx, quatrainName, wordsName)
	if err != nil {
		return nil, err
	}
	embedded, err := s.embedTexts(ctx)
	if err != nil {
		return nil, err
	}
	evidence := make([][][]float32, len(s.splits))
	for seedAt, sp := range s.splits {
		for i, r := range sp.rows {
			evidence[seedAt] = append(evidence[seedAt], wordEvidence(r, embedded.reports[r.bug], embedded.descriptions[i]))
		}
	}
	letters := newBags(len(s.rows), func(i int) []string { return letterRuns(s.rows[i].description) })
	return func(ctx context.Context, t task) ([]judgement, error) {
		relevance, words := parts[0].folds[t.seedAt][t.held], parts[1].folds[t.seedAt][t.held]
		spelling, err := nested(ctx, t, letters.classifier(t.rows, 0.3))
		if err != nil {
			return nil, err
		}
		features := make([][]float32, len(t.rows))
		byWords, byLetters := slices.Concat(words.Inner, words.Scores), slices.Concat(spelling.Inner, spelling.Scores)
		for n, i := range slices.Concat(t.train, t.test) {
			features[i] = append([]float32{float32(byWords[n]), float32(byLetters[n])}, evidence[t.seedAt][i]...)
		}
		monotone := make([]int8, len(features[t.train[0]]))
		monotone[0], monotone[1] = 1, 1
		j, err := nested(ctx, t, trees(t.rows, features, boost.Options{Trees: 150, LearningRate: 0.05, Leaves: 12, L2: 1,
			Bins: 63, ColumnFraction: 0.5, Monotone: monotone, Seed: t.seed}))
		for n, score := range j.Scores {
			j.Scores[n] = linear.Sigmoid((1-networkShare)*linear.Logit(score) + networkShare*linear.Logit(relevance.Scores[n]))
		}
		return []judgement{j}, err
	}, nil
}

// letterRuns lists every four bytes in a row, which sees into identifiers.
func letterRuns(text string) []string {
	text = " " + strings.ToLower(text) + " "
	var runs []string
	for end := 4; end <= len(text); end++ {
		runs = append(runs, text[end-4:end])
	}
	return runs
}

// wordEvidence measures how a description is built, and how much of it the report shares.
func wordEvidence(r row, report, description *bert.Embedding) []float32 {
	title, body := strings.ToLower(r.bug.Title), strings.ToLower(r.bug.Description)
	words := slices.DeleteFunc(slices.Clone(description.Words), func(word string) bool { return len(word) < 3 })
	words = slices.Compact(slices.Sorted(slices.Values(words)))
	var inTitle, inReport float32
	for _, word := range words {
		if strings.Contains(title, word) {
			inTitle++
		}
		if strings.Contains(title, word) || strings.Contains(body, word) {
			inReport++
		}
	}
	sentences, tokens := strings.Split(r.description, ". "), tokens(r.description)
	size, length := float32(max(len(words), 1)), float32(max(len(tokens), 1))
	return []float32{
		float32(bert.Cosine(report.Mean(), description.Mean())),
		inTitle, inTitle / size, inReport, inReport / size,
		length, float32(distinct(tokens)) / length, float32(len(r.description)) / length,
		float32(len(sentences)), float32(len(sentences) - distinct(sentences)),
		float32(len(strings.Fields(r.description))) / length,
	}
}
