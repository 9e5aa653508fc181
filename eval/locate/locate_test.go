package locate

import (
	"math"
	"slices"
	"testing"

	"qtr/data/advisory"
	"qtr/internal/locatetest"
	"qtr/locate"
	"qtr/locate/rank"
)

func TestRanksFollowTheProtocol(t *testing.T) {
	scores := []float64{9, 8, 7, 7, 1}
	labels := []rank.Label{rank.Ignored, rank.Fix, rank.Fix, rank.Other, rank.Other}
	got := ranksOf(scores, labels, 2)
	if !slices.Equal(got, Ranks{1, 3}) {
		t.Fatalf("got %v; a copy must leave the ranking and a tie count against the fix", got)
	}
	if got.Recall(2) != 0 || got.Recall(3) != 1 || got.Effort(2) != 2 || got.Effort(10) != 3 {
		t.Error("recall and effort must wait for the last fix")
	}
	if want := 1.5 / (1 + 1/math.Log2(3)); math.Abs(got.NDCG(10)-want) > 1e-12 || got.NDCG(1) != 1 {
		t.Errorf("NDCG@10 is %g, want %g", got.NDCG(10), want)
	}
	if missed := ranksOf(scores, labels, 3); missed.Recall(10) != 0 || missed.Effort(10) != 10 {
		t.Errorf("a fix that missed the shortlist gives %v", missed)
	}
}

func TestFoldsAndSamplesKeepTheAnswersApart(t *testing.T) {
	root := locatetest.Dataset(t)
	labelled, err := advisory.ReadLabelled(root)
	if err != nil {
		t.Fatal(err)
	}
	d, err := locate.NewDataset(t.Context(), labelled, root, 5, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	examples, err := d.Examples(t.Context(), sampledScopes(d))
	if err != nil {
		t.Fatal(err)
	}
	for i, task := range d.Tasks {
		if (task.Repo == d.Tasks[0].Repo) != (task.Fold == d.Tasks[0].Fold) {
			t.Fatal("a fold is not one whole repository")
		}
		if task.Cut != locate.Uncut {
			continue
		}
		if hashes, _ := examples[i].Advisory.LinkedCommits(); len(hashes) > 0 {
			t.Fatal("a ranker sees the link to the fix")
		}
		if !slices.Contains(examples[i].Labels, rank.Fix) {
			t.Fatal("the sample lacks the fix")
		}
	}
}
