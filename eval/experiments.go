package eval

import (
	"context"
	"fmt"
	"slices"

	"qtr/eval/document"
	"qtr/internal/fold"
	"qtr/internal/stats"
	"qtr/qa"
)

// An experiment repeats one of the paper's, for the given models and controls.
type experiment struct {
	name string
	run  func(layout, context.Context, []*column) (document.Section, error)
}

func experiments() []experiment {
	return []experiment{
		{"hypothesis", layout.hypothesis},
		{"rq1", layout.foldSizes},
		{"rq2.1", layout.descriptionLength},
		{"rq2.2", layout.randomReports},
		{"rq2.3", layout.generatedDescriptions},
		{"rq3", layout.rivals},
		{"leak", layout.leak},
	}
}

// ExperimentNames lists the paper's experiments in its order.
func ExperimentNames() []string {
	var names []string
	for _, e := range experiments() {
		names = append(names, e.name)
	}
	return names
}

// besidePaper sets the paper's headline figures beside ours.
func (l layout) besidePaper(columns []*column) document.Section {
	if !l.onPairs() {
		return document.Section{}
	}
	v := l.view(l.judgedByAll(columns))
	table := document.NewTable("beside-paper", v.String(), header(columns, "metric", "the paper")...)
	add := func(label string, theirs float64, m metric) {
		table.Add(label, append([]document.Cell{document.Number(theirs)}, v.across(m, columns)...)...)
	}
	note := "The paper's figures are for its 9,135 pairs, its folds and its encoder, BERT-large."
	if l.Protocol == Generated {
		add("AUC", 0.774, pooled(stats.AUC))
		note += " It trained on commit messages and tested on generated text, as the experiment rq2.3 does."
	} else {
		add("AUC", 0.886, pooled(stats.AUC))
		add("F1 at 0.5", 0.628, atThreshold(0.5, stats.Confusion.F1))
		add("F1 at 0.5, balanced test set", 0.793, atThreshold(0.5, stats.Confusion.BalancedF1))
		add("Recall of correct at 0.4", 0.927, atThreshold(paperThreshold, stats.Confusion.Recall))
		add("Recall of incorrect at 0.4", 0.617, atThreshold(paperThreshold, stats.Confusion.Specificity))
	}
	return document.Section{Title: "Beside the paper", Notes: []string{note}, Tables: []*document.Table{table}}
}

// foldSizes is what RQ1 adds to the results and thresholds that every run has.
func (l layout) foldSizes(context.Context, []*column) (document.Section, error) {
	table := document.NewTable("rq1-fold-sizes", fmt.Sprint("Seed ", l.Seeds[0]), "fold", "training patches", "test patches", "correct test patches", "test bug groups")
	figure := document.Figure{Name: "rq1-fold-sizes", Title: "Patches in each round", X: "Fold", Y: "Patches", Bars: []document.Series{{Name: "training"}, {Name: "test"}}}
	for held := range l.Folds {
		test := l.where(func(i int) bool { return l.splits[0].folds[i] == held })
		table.Add(fmt.Sprint(held+1), document.Count(l.counted-len(test)), document.Count(len(test)),
			document.Count(countTrue(gather(l.rows, test, labelOf))), document.Count(distinct(gather(l.rows, test, groupOf))))
		figure.Categories = append(figure.Categories, fmt.Sprint(held+1))
		figure.Bars[0].Values = append(figure.Bars[0].Values, float64(l.counted-len(test)))
		figure.Bars[1].Values = append(figure.Bars[1].Values, float64(len(test)))
	}
	return document.Section{Title: "RQ1: effectiveness", Tables: []*document.Table{table}, Figures: []document.Figure{figure},
		Notes: []string{"Folds hold equal numbers of bug groups, and so unequal numbers of patches. RQ1's figures are under \"Beside the paper\" and \"Thresholds\"."}}, nil
}

// rivals is RQ3, less the published verdicts that every run has.
func (l layout) rivals(ctx context.Context, ours []*column) (document.Section, error) {
	section := document.Section{Title: "RQ3: against other methods", Notes: []string{
		"Tian et al.'s classifiers read code, so they are trained and tested on the pairs whose diff the corpus has. " +
			"The paper gives them zeros for the rest; here, having a diff would give the label away.",
		"BATS and PATCH-SIM are under \"Published verdicts\". The paper counts only the patches that Quatrain alone gets right: " +
			"2,735 against the random forest, 180 against BATS and 1,856 against PATCH-SIM."}}
	if len(l.where(func(i int) bool { return l.rows[i].patch != nil })) > 0 {
		theirs, err := l.columns(ctx, tianLinear, tianForest)
		if err != nil {
			return section, err
		}
		ours := slices.DeleteFunc(slices.Clone(ours), func(c *column) bool { return slices.Contains(theirs, c) })
		addTables(&section, l.scoreTables("rq3-tian", "Pairs with a diff", slices.Concat(ours, theirs))...)
		for _, rival := range theirs {
			addTables(&section, l.duel("rq3-"+rival.name, rival.name, rival, ours, l.where(nil)))
		}
	}
	addTables(&section, l.caseStudy("Lang-7", ours)...)
	return section, nil
}

// caseStudy compares with BATS on one bug, and lists the verdicts on its correct patches.
func (l layout) caseStudy(bug string, ours []*column) []*document.Table {
	rival := l.pairVerdicts()[1]
	rows := onlyJudged(l.where(func(i int) bool { return l.rows[i].bug.ID == bug }), append(slices.Clone(ours), rival))
	if len(rows) == 0 {
		return nil
	}
	columns := []*column{rival}
	for _, c := range ours {
		if !c.coin {
			columns = append(columns, l.decided(c, rows))
		}
	}
	table := document.NewTable("rq3-case-patches", fmt.Sprintf("The correct patches of %s, seed %d", bug, l.Seeds[0]), header(columns, "patch")...)
	for _, i := range slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !l.rows[i].correct }) {
		var cells []document.Cell
		for _, c := range columns {
			verdict := string(qa.Drop)
			if c.keep[0][i] {
				verdict = string(qa.Keep)
			}
			if c != rival {
				verdict += fmt.Sprintf(" (%.2f)", c.scores[0][i])
			}
			cells = append(cells, document.Words(verdict))
		}
		table.Add(l.rows[i].id, cells...)
	}
	return []*document.Table{l.duel("rq3-case", "The case of "+bug, rival, ours, rows), table}
}

// leak shows what plain 10-fold cross-validation adds, by letting a model meet the test bugs in training.
func (l layout) leak(ctx context.Context, _ []*column) (document.Section, error) {
	section := document.Section{Title: "The leak in row folds", Notes: []string{
		"The same rows and models under two splits. Row folds put a bug's patches on both sides, so they flatter; nothing else here uses them.",
		"pair-rf is a random forest on the vectors of both texts. The paper's two runs also differ in their texts and negatives, and it averages its row folds."}}
	names := []string{pairForest, wordsName}
	byGroup, err := l.columns(ctx, names...)
	if err != nil {
		return section, err
	}
	leaky := *l.study
	leaky.splits, leaky.runs, leaky.digest = nil, map[string][]*column{}, l.digest+" by row"
	for _, seed := range l.Seeds {
		folds := fold.ByRow(gather(l.rows, l.where(nil), labelOf), l.Folds, seed)
		leaky.splits = append(leaky.splits, &split{seed, l.rows[:l.counted], folds})
	}
	byRow, err := leaky.columns(ctx, names...)
	l.closers = leaky.closers
	if err != nil {
		return section, err
	}
	v, auc := l.view(l.where(nil)), pooled(stats.AUC)
	table := document.NewTable("leak", "AUC on "+v.String(), "model", "row folds", "group folds", "leak", "p")
	table.Add("the paper's forest", document.Number(0.978), document.Number(0.780), document.Number(0.978-0.780), document.Cell{})
	for n, name := range names {
		difference, p := v.lead(v.measure(auc, byRow[n]), v.measure(auc, byGroup[n]))
		table.Add(name, v.estimate(auc, byRow[n]), v.estimate(auc, byGroup[n]), difference, p)
	}
	section.Tables = append(section.Tables, table)
	return section, nil
}
