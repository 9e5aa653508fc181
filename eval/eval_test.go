package eval

import (
	"bytes"
	"encoding/json"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/eval/document"
	"qtr/internal/evaltest"
	"qtr/internal/progress"
	"qtr/internal/stats"
	"qtr/qa"
	"qtr/qa/train"
)

func small(protocol string, models ...string) Options {
	return Options{Protocol: protocol, Models: models, Seeds: []uint64{1}, Folds: 3, Resamples: 100, Cutoff: 0.5}
}

func run(t *testing.T, c *corpus.Corpus, options Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), c, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expect checks one cell of a result's tables.
func expect(t *testing.T, result *Result, table, row, column string, want float64) {
	t.Helper()
	all := result.Measurements()
	at := slices.IndexFunc(all, func(m document.Measurement) bool { return m.Table == table && m.Row == row && m.Column == column })
	if at < 0 {
		t.Errorf("%s has no %s of %s", table, column, row)
	} else if got := *all[at].Value; math.Abs(got-want) > 1e-9 {
		t.Errorf("%s: %s of %s = %v, want %v", table, column, row, got, want)
	}
}

func TestControlsAndPeers(t *testing.T) {
	options := small(Tools, wordsName)
	options.Seeds = []uint64{1, 2}
	result := run(t, evaltest.Corpus(), options)
	expect(t, result, "summary", "AUC", "words", 1)
	expect(t, result, "summary", "AUC", "random", 0.5)
	expect(t, result, "summary", "Top-1", "random", 1.0/3)
	expect(t, result, "summary", "F1 at 0.5", "random", 0.4)
	expect(t, result, "paired", "words over random", "AUC", 0.5)
	// The detector keeps the correct patch, and one of the two incorrect ones.
	expect(t, result, "published-1", "detector", "balanced accuracy", 0.75)
	expect(t, result, "published-1", "random", "lead", -0.25)
	if len(result.Predictions) != 2*36 {
		t.Errorf("%d predictions, want one for each tool's patch and seed", len(result.Predictions))
	}
}

func TestErasAreReportedApart(t *testing.T) {
	result := run(t, evaltest.Corpus(), small(corpus.SWE, defaultName))
	for _, era := range []string{"all", "2024", "later"} {
		for _, name := range []string{"default rank", "default alone", "words", "random"} {
			if result.Metrics[era][name]["auc"].Low == nil {
				t.Errorf("%s has no AUC with an interval for %s", era, name)
			}
		}
	}
}

// Turning a fold's labels round must change nothing that its model says, thresholds included.
func TestNothingIsFittedOnTheTestFold(t *testing.T) {
	for protocol, models := range map[string][]string{
		Paper: {defaultName, quatrainName, wordsName, pairForest},
		Tools: {defaultName, quatrainName, batsName, tianLinear, tianForest},
	} {
		firstFold := func(c *corpus.Corpus) (*study, []judgement) {
			s, err := newStudy(c, small(protocol, models...))
			if err != nil {
				t.Fatal(err)
			}
			defer s.close()
			var judgements []judgement
			train, test := s.splits[0].parts(0)
			for _, name := range models {
				runFold, err := s.methodOf(name)(s, t.Context())
				if err != nil {
					t.Fatal(err)
				}
				found, err := runFold(t.Context(), task{split: s.splits[0], train: train, test: test})
				if err != nil {
					t.Fatal(err)
				}
				for _, j := range found {
					j.Scores = slices.DeleteFunc(j.Scores, math.IsNaN)
					judgements = append(judgements, j)
				}
			}
			return s, judgements
		}
		c := evaltest.Corpus()
		s, before := firstFold(c)
		opposite := map[corpus.Label]corpus.Label{corpus.Correct: corpus.Incorrect, corpus.Incorrect: corpus.Correct}
		for _, i := range s.where(func(i int) bool { return s.splits[0].folds[i] == 0 }) {
			r := s.rows[i]
			if r.patch.Label = opposite[r.patch.Label]; r.pair != nil {
				r.pair.Label = r.patch.Label
			}
		}
		if _, after := firstFold(c); !reflect.DeepEqual(before, after) {
			t.Errorf("%s: the test fold's labels changed its judgements:\n%v\n%v", protocol, before, after)
		}
	}
}

func TestProbesStayInTheirBugsFold(t *testing.T) {
	c := evaltest.Corpus()
	c.Bugs[1].Group = c.Bugs[0].Group
	rows, _ := selectRows(c, Paper)
	for seed := range uint64(20) {
		sp, foldOf := newSplit(rows, 3, seed), map[string]int{}
		for i, r := range sp.rows {
			if f, seen := foldOf[r.bug.Group]; seen && f != sp.folds[i] {
				t.Fatalf("seed %d: group %s lies in two folds", seed, r.bug.Group)
			}
			foldOf[r.bug.Group] = sp.folds[i]
			if r.role == mismatched && r.bug.Group == rows[r.original].bug.Group {
				t.Fatalf("seed %d: a random report is the patch's own", seed)
			}
		}
	}
}

func TestExperiments(t *testing.T) {
	options := small(Paper, quatrainName, defaultName)
	options.Experiments = ExperimentNames()
	result := run(t, evaltest.Corpus(), options)
	expect(t, result, "beside-paper", "AUC", "the paper", 0.886)
	expect(t, result, "hypothesis", "report to message", "n, random pairs", 12)
	expect(t, result, "rq1-fold-sizes", "1", "training patches", 32)
	expect(t, result, "rq2-1-length", "words", "n, right", 48)
	expect(t, result, "rq2-2-random-reports", "words", "kept with their own", 12)
	expect(t, result, "rq2-2-random-reports", "words", "lost", 0)
	expect(t, result, "rq2-3-generated", "AUC, generated text for all", "words", 1)
	expect(t, result, "rq3-case", "BATS 0.8", "balanced accuracy", 0.25)
	expect(t, result, "rq3-tian-scores", "AUC", "tian-lr", 1)
	expect(t, result, "leak", "words", "row folds", 1)
	names := map[string]bool{}
	for _, table := range result.Tables() {
		if names[table.Name] {
			t.Errorf("two tables are named %s", table.Name)
		}
		names[table.Name] = true
	}
	if err := result.WriteFolder(t.TempDir()); err != nil {
		t.Error(err)
	}
}

func TestBATSReportsCoverage(t *testing.T) {
	c := evaltest.Corpus()
	c.Bugs[0].FailingTests = nil
	result := run(t, c, small(Tools, batsName))
	expect(t, result, "bats-cutoffs", "0", "patches", 33)
	expect(t, result, "summary", "Top-1", "bats", 1)
	if result.Predictions[0].Score != nil {
		t.Error("BATS scored a bug without a failing test")
	}
}

func TestResumesOnlyTheSameRun(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	c, options := evaltest.Corpus(), small(Generated, wordsName)
	options.Build = "one"
	attempt := func() (resumed bool, output string) {
		var log bytes.Buffer
		result, err := Run(progress.With(t.Context(), &log), c, options)
		if err != nil {
			t.Fatal(err)
		}
		data, err := json.Marshal(result)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(log.String(), "3 of 3 folds are kept"), string(data)
	}
	_, first := attempt()
	if resumed, second := attempt(); !resumed || first != second {
		t.Errorf("the second run: resumed %v, same output %v", resumed, first == second)
	}
	for name, change := range map[string]func(){
		"build":       func() { options.Build = "two" },
		"seed":        func() { options.Seeds = []uint64{2} },
		"protocol":    func() { options.Protocol = Paper },
		"description": func() { c.Pairs[0].Generated = "other" },
		"report":      func() { c.Bugs[0].Title = "other" },
	} {
		change()
		if resumed, _ := attempt(); resumed {
			t.Errorf("folds were kept although the %s changed", name)
		}
	}
}

func TestUnusableCorporaAreExplained(t *testing.T) {
	for want, spoil := range map[string]func(*corpus.Corpus){
		"no rows":       func(c *corpus.Corpus) { c.Patches = nil },
		"lower --folds": func(c *corpus.Corpus) { c.Patches = c.Patches[:8] },
		"one label only": func(c *corpus.Corpus) {
			c.Patches = slices.DeleteFunc(c.Patches, (*corpus.Patch).Correct)
		},
	} {
		c := evaltest.Corpus()
		spoil(c)
		if _, err := Run(t.Context(), c, small(Tools, wordsName)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestAModelFileScoresAsItDoesForUsers(t *testing.T) {
	c, path := evaltest.Corpus(), filepath.Join(t.TempDir(), "model.onnx")
	model, err := train.Model(t.Context(), c, train.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	options := small(Tools, path)
	options.Against = []string{writeFile(t, "mine.jsonl", verdictLines)}
	result := run(t, c, options)
	balanced := withBalancedThresholds(model)
	// The fixture's study of detectors has the same rows as the protocol.
	var verdicts, labels []bool
	for i, row := range c.ToolRows() {
		parsed, _ := parse(row)
		want, err := balanced.Score(t.Context(), c.Bug(row.Bug).Visible(), qa.Candidate{Patch: parsed})
		if got := result.Predictions[i]; err != nil || got.ID != row.ID || *got.ScoreAlone != want.Score {
			t.Fatalf("%s: eval gave %v, and Score %+v, %v", row.ID, *got.ScoreAlone, want, err)
		}
		verdicts, labels = append(verdicts, want.Verdict == qa.Keep), append(labels, row.Correct())
	}
	expect(t, result, "published-1", path+" alone", "balanced accuracy", stats.Count(verdicts, labels, nil).BalancedAccuracy())
	expect(t, result, "against-1", path+" alone", "+Recall", baseRate([]bool{verdicts[0], verdicts[3]}))
}
