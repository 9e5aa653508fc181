package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"qtr/data/corpus"
	"qtr/internal/jsonl"
)

const (
	generatedName = "CommitMessage/Generated_commit_message_All.json"
	reportsName   = "BugReport/Bug_Report_All.json"

	// The last part of a pair's id names the set that its patch is from: Panther's, or that of Ye et al.
	pantherSuffix = "PatchNaturalness"
	yeSuffix      = "PatchNaturalnessYe"
)

// pairID returns the id that the Quatrain authors give a patch of the Panther set.
func pairID(patch, bug, tool string) string {
	return patch + "-" + strings.ToLower(bug) + "_" + tool + "_" + pantherSuffix
}

// addPairs rebuilds the paper's pairs from the authors' descriptions, so that each can be tied to its diff.
// A developer's patch is correct, a tool's from Ye et al. is overfitting, and any other has its label in Panther.
func (r *research) addPairs(_ context.Context, dir string) error {
	dir = filepath.Join(dir, "data")
	extras, extrasErr := readPairExtras(QuatrainFiles{}, dir)
	reports, reportsErr := readTable[[2]string]("", dir, reportsName)
	tables, err := jsonl.ReadFile[map[string]string](filepath.Join(dir, generatedName))
	if err = cmp.Or(extrasErr, reportsErr, err); err != nil {
		return err
	}
	fixes := map[string]*corpus.Patch{}
	for _, row := range r.Corpus.DeveloperFixes() {
		fixes[row.Bug] = row
	}
	for _, descriptions := range tables {
		for _, id := range slices.Sorted(maps.Keys(descriptions)) {
			pair, known := r.pairOf(id)
			if !known || reports[pair.QuatrainBug] == nil {
				r.Skip(fmt.Errorf("%s: the pair has no label or no report", id))
				continue
			}
			bug, written := researchBug(pair.QuatrainBug), reports[pair.QuatrainBug]
			setQuatrainReport(&bug, written[0], written[1])
			pair.Bug, pair.Generated = r.AddBug(bug).ID, strings.TrimSpace(descriptions[id])
			extras.fill(&pair)
			r.AddPair(pair)
			if fix := fixes[pair.Bug]; fix != nil && pair.Origin == corpus.Developer && !slices.Contains(fix.QuatrainIDs, id) {
				fix.QuatrainIDs, fix.Message = append(fix.QuatrainIDs, id), cmp.Or(fix.Message, pair.Message)
			}
		}
	}
	return nil
}

// pairOf reads an id such as "patch1-math-34_HDRepair_PatchNaturalness".
func (r *research) pairOf(id string) (pair corpus.Pair, labelled bool) {
	_, rest, _ := strings.Cut(id, "-")
	parts := strings.Split(rest, "_")
	if len(parts) != 3 {
		return pair, false
	}
	pair = corpus.Pair{ID: id, QuatrainBug: parts[0], Tool: parts[1], Origin: originOf(parts[1], corpus.APR)}
	switch {
	case pair.Origin == corpus.Developer:
		pair.Label, pair.LabelFrom = corpus.Correct, "developer"
	case parts[2] == yeSuffix:
		pair.Label, pair.LabelFrom = corpus.Incorrect, "ye"
	default:
		pair.Label, pair.LabelFrom = r.pantherLabels[id], "panther-folder"
	}
	return pair, pair.Label != ""
}
