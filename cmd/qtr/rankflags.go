package main

import (
	"slices"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
)

// rankFlags are what rank and filter share: the candidates, their bugs and how to judge them.
type rankFlags struct {
	lists  []string
	source *sourceFlags
	bugs   *bugFlags
	model  *modelFlags
}

func addRankFlags(command *cobra.Command) *rankFlags {
	f := &rankFlags{source: addSourceFlags(command), bugs: addBugFlags(command), model: addModelFlags(command)}
	command.Flags().StringArrayVar(&f.lists, "input", nil, "`file` of candidates as JSON records or agents' predictions, or - for standard input")
	return f
}

// open reads everything that can be wrong with the input before it loads the model. Close the job's set after use.
func (f *rankFlags) open(c console, paths []string, ignore ...string) (*rankJob, error) {
	inputs := slices.Concat(paths, f.lists)
	if len(inputs)+len(f.bugs.pulls) == 0 && !f.source.namesPatch() {
		return nil, usageErrorf("give the candidates: files, folders, --input FILE or --ref BRANCH")
	}
	if err := checkStdinOnce(append(inputs, f.bugs.bug, f.bugs.tests)...); err != nil {
		return nil, err
	}
	pulls, err := f.bugs.fetchPulls(c)
	if err != nil {
		return nil, err
	}
	set, err := f.source.gather(c, candidate.Sources{Paths: paths, Lists: f.lists, Records: pulls, Ignore: append(ignore, f.bugs.files()...)})
	if err != nil {
		return nil, err
	}
	job := &rankJob{set: set}
	if job.groups, err = f.bugs.group(c, set); err == nil {
		err = job.check(c)
	}
	if err == nil {
		job.ranker.RunsCode = f.model.run.enabled()
		job.ranker.Scorer, err = f.model.open(c)
	}
	if err != nil {
		_ = set.Close() // The error to report is the first.
		return nil, err
	}
	if llm, _ := f.model.llm.client(); llm != nil { // The model has opened it.
		job.ranker.InHand = llm.Parallel()
	}
	return job, nil
}
