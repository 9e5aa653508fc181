package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/internal/chattest"
	"qtr/internal/evaltest"
	"qtr/qa"
)

func TestReviewIsMeasuredBesideTheModelAlone(t *testing.T) {
	// It is wrong about every patch, so its figures cannot be the model's own.
	server := chattest.New(t, chattest.Reviewer(func(shown string) float64 {
		return map[bool]float64{true: 0.1, false: 0.9}[strings.Contains(shown, "return EMPTY")]
	}))
	options := ReviewOptions{Options: small("study", defaultName), Sample: 4, Settings: qa.Settings{LLM: server.Client(t), LLMWeight: new(1.0)}}
	options.Folds = 2
	result, err := Review(t.Context(), evaltest.Corpus(), options)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, result, "summary", "AUC", withReview, 0)
	expect(t, result, "summary", "AUC", withoutReview, 1)
	expect(t, result, "published-1", "detector", "balanced accuracy", 0.75)
	if result.Rows != 12 || len(result.Predictions) != 24 || len(server.Requests()) != 4 {
		t.Errorf("%d rows, %d predictions and %d calls", result.Rows, len(result.Predictions), len(server.Requests()))
	}
}

func TestSampleHasBothLabelsOfEachBugAndGrowsByAdding(t *testing.T) {
	var rows []row
	for b := range 20 {
		bug := &corpus.Bug{Group: fmt.Sprint(b / 2)}
		bug.ID = fmt.Sprint(b)
		for p := range 10 {
			rows = append(rows, row{id: fmt.Sprint(b, "/", p), bug: bug, correct: p == 0 && b > 3, patch: &corpus.Patch{}})
		}
	}
	all := sample(rows, 100, 1)
	for group := range slices.Chunk(all, samplePatches) {
		if !slices.ContainsFunc(group, labelOf) || group[0].bug != group[samplePatches-1].bug {
			t.Errorf("got %+v", group)
		}
	}
	slices.Reverse(rows)
	if few := sample(rows, 3, 1); len(all) != 8*samplePatches || !slices.Equal(few, all[:3*samplePatches]) || slices.Equal(few, sample(rows, 3, 2)) {
		t.Errorf("got %d rows, and then %+v", len(all), few)
	}
}
