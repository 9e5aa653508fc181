package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/internal/chattest"
	"qtr/internal/evaltest"
	"qtr/qa"
)

// trainOn returns the path of a model trained on c.
func trainOn(t *testing.T, c *corpus.Corpus, flags ...string) string {
	t.Helper()
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "model.onnx")
	if err := c.Save(dir); err != nil {
		t.Fatal(err)
	}
	if got := qtr(t, "", append([]string{"train", "--corpus", dir, "--out", out, "--epochs", "2"}, flags...)...); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	return out
}

func TestTrainedModelsLoadAndRepeat(t *testing.T) {
	for _, method := range []string{"default", "quatrain"} {
		path := trainOn(t, evaltest.Corpus(), "--model", method)
		if got := scoreExample(t, contentOf(t, exampleFix), "--model", path); !strings.HasPrefix(got.Model, method+"@") || got.Score <= 0 || got.Score >= 1 {
			t.Errorf("%s scored %+v", method, got)
		}
		again, reseeded := trainOn(t, evaltest.Corpus(), "--model", method), trainOn(t, evaltest.Corpus(), "--model", method, "--seed", "2")
		if contentOf(t, path) != contentOf(t, again) || contentOf(t, path) == contentOf(t, reseeded) {
			t.Errorf("%s: the file should depend on the seed and on nothing else", method)
		}
	}
}

func TestTrainingLeavesOutRestrictedRows(t *testing.T) {
	marked, removed := evaltest.Corpus(), evaltest.Corpus()
	marked.Bug("Lang-1").Reserved = true
	agents := marked.Rows(corpus.SWE)
	agents[0].NonCommercial, agents[1].PeerOnly = true, true
	removed.Patches = slices.DeleteFunc(removed.Patches, func(p *corpus.Patch) bool { return p.Bug == "Lang-1" || p.ID == agents[0].ID || p.ID == agents[1].ID })
	removed.Pairs = slices.DeleteFunc(removed.Pairs, func(p *corpus.Pair) bool { return p.Bug == "Lang-1" })
	removed.PeerVerdicts = nil
	for _, method := range []string{"default", "quatrain"} {
		if contentOf(t, trainOn(t, marked, "--model", method)) != contentOf(t, trainOn(t, removed, "--model", method)) {
			t.Errorf("%s: reserved, non-commercial or peer-only rows changed the model", method)
		}
	}
}

func TestTrainingLearnsToDistrustAContraryReviewer(t *testing.T) {
	c := evaltest.Corpus()
	for _, p := range slices.Clone(c.Patches) {
		twin := *p
		twin.ID, twin.Diff, twin.QuatrainIDs = p.ID+"-twin", strings.Replace(p.Diff, "\n   return", "\n+  count++;\n   return", 1), nil
		c.Patches = append(c.Patches, &twin)
	}
	contrary := chattest.New(t, chattest.Reviewer(func(shown string) float64 {
		if strings.Contains(shown, "return EMPTY") || strings.Contains(shown, "return None") || strings.Contains(shown, "isEmpty") {
			return 0.1
		}
		return 0.9
	}))
	path := trainOn(t, c, "--llm", contrary.URL)
	if card, err := qa.ReadCard(path); err != nil || card.Blend.LLM != chattest.Model || card.Blend.Review >= 0 {
		t.Fatalf("blend %+v, %v", card.Blend, err)
	}
	got := scoreExample(t, contentOf(t, exampleFix), "--model", path, "--llm", contrary.URL, "--message", "Fix")
	if len(got.Warnings) > 0 || got.Reasons[0].Effect <= 0 {
		t.Errorf("its no should now count for the patch: %+v", got)
	}
}
