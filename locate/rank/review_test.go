package rank

import (
	"slices"
	"testing"
)

func TestAReviewNeedsEveryCandidate(t *testing.T) {
	got, err := readOpinions(`So: {"candidates": [{"id": 2, "probability": "0.25"}, {"id": "1", "probability": 1, "reason": "It checks."}]}`, 2)
	if err != nil || !slices.Equal(got, []Opinion{{1, "It checks."}, {0.25, ""}}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, answer := range []string{
		"The first.",
		`{"candidates": [{"id": "1", "probability": 0.9}]}`,
		`{"candidates": [{"id": "1", "probability": 0.9}, {"id": "2"}]}`,
		`{"candidates": [{"id": "1", "probability": 90}, {"id": "2", "probability": 10}]}`,
	} {
		if got, err := readOpinions(answer, 2); err == nil {
			t.Errorf("%s gave %v", answer, got)
		}
	}
}

func TestHashesAreHiddenAndNumbersKept(t *testing.T) {
	if got, want := hideHashes("Reverts 3f7ce8c for bug 1490362, defaced"), "Reverts [hash] for bug 1490362, defaced"; got != want {
		t.Errorf("got %q", got)
	}
}
