package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"qtr/data/candidate"
	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/report"
	"qtr/internal/jsonl"
)

const sweName = "SWE-bench"

// A Run is one agent's attempt at SWE-bench.
type Run struct {
	// Predictions and Results are the harness's input and output.
	Predictions, Results string
	// Instances is the benchmark's own rows as JSON. It may be empty if the corpus has them.
	Instances string
	// Era sets apart agents of different strength, which evaluation then reports apart.
	Era string
}

// SWE adds a run's patches, labelled by its results, and the developers' fixes of the issues that it tried.
func SWE(ctx context.Context, b *curate.Builder, run Run) error {
	results, err := readOutcomes(run.Results)
	if err != nil {
		return err
	}
	set, err := candidate.Gather(ctx, candidate.Sources{Lists: []string{run.Predictions}})
	if err != nil {
		return err
	}
	defer set.Close()
	tried := map[string]bool{}
	for _, prediction := range set.Candidates {
		if prediction.Bug != "" && tried[prediction.Bug] {
			return fmt.Errorf("%s: a second prediction for %s, and the results cannot say which they are for; import one run at a time", prediction.Source, prediction.Bug)
		}
		tried[prediction.Bug] = true
	}
	if err := results.checkAgainst(tried); err != nil {
		return fmt.Errorf("%s: %w", run.Results, err)
	}
	if run.Instances != "" {
		if err := addInstances(b, run.Instances, tried); err != nil {
			return err
		}
	}
	for _, prediction := range set.Candidates {
		row, err := predictionRow(set, prediction)
		row.Label, row.Era, row.Source = results.label(prediction.Bug), run.Era, filepath.Base(run.Predictions)
		switch bug := b.Corpus.Bug(row.Bug); {
		case err != nil:
		case bug == nil:
			err = fmt.Errorf("%q is not a known instance; give the benchmark's rows too", row.Bug)
		case row.Label == "":
			err = fmt.Errorf("the results have no outcome for %s, or it was not applied and tested", row.Bug)
		}
		if err != nil {
			b.Skip(fmt.Errorf("%s: %w", prediction.Source, err))
			continue
		}
		b.AddPatch(prediction.Source, row)
	}
	return ctx.Err()
}

// checkAgainst refuses another run's results, which would label every patch incorrect.
func (o *outcomes) checkAgainst(tried map[string]bool) error {
	for instance := range o.labels {
		if tried[instance] {
			return nil
		}
	}
	if len(o.labels) == 0 {
		return nil
	}
	return errors.New("these results name none of the predictions' instances; give the results of the same run")
}

func predictionRow(set *candidate.Set, prediction *candidate.Candidate) (corpus.Patch, error) {
	if prediction.Err != nil {
		return corpus.Patch{}, errors.New(strings.TrimPrefix(prediction.Err.Error(), prediction.Source+": "))
	}
	diff, diffErr := set.Diff(prediction)
	record, recordErr := set.Content(prediction)
	var fields struct {
		Model report.Name `json:"model_name_or_path"`
	}
	_ = json.Unmarshal(record, &fields) // The agent's name is an extra.
	row := corpus.Patch{Bug: prediction.Bug, Diff: string(diff), Tool: string(fields.Model), Origin: corpus.LLM, LabelBasis: "tests"}
	return row, cmp.Or(diffErr, recordErr)
}

func addInstances(b *curate.Builder, path string, wanted map[string]bool) error {
	for record, err := range jsonl.File(path) {
		if err != nil {
			return err
		}
		var instance struct {
			bugRow
			Repo     string `json:"repo"`
			Patch    string `json:"patch"`
			FixPatch string `json:"fix_patch"`
		}
		if err := record.Decode(&instance); err != nil {
			b.Skip(err)
			continue
		}
		bug := instance.bug()
		if bug.ID == "" || !wanted[bug.ID] {
			continue
		}
		bug.Set, bug.Project = corpus.SWE, cmp.Or(bug.Project, instance.Repo)
		bug.Benchmark = cmp.Or(bug.Benchmark, b.Set, sweName)
		b.AddBug(bug)
		if fix := cmp.Or(instance.Patch, instance.FixPatch); fix != "" {
			b.AddPatch(record.String(), developerFix(bug.ID, fix, filepath.Base(path)))
		}
	}
	return nil
}
