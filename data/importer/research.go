package importer

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/internal/atomicfile"
	"qtr/internal/filename"
	"qtr/internal/git"
	"qtr/internal/progress"
)

// A researchSource is some files of a public repository at a pinned commit.
type researchSource struct {
	repository, commit string
	// files is a regular expression for the paths that are read.
	files  string
	credit string
	add    func(r *research, ctx context.Context, dir string) error
}

// researchSources are imported in this order: bugs, their reports and tests, tools' patches, and the pairs that describe them.
var researchSources = []researchSource{
	{"rjust/defects4j", "ca4a0ef98686bcd375336b1066acd6a54e875e34", `^framework/projects/\w+/(\w+-bugs\.csv|patches/.*|trigger_tests/.*)$`,
		"Defects4J's bugs, failing tests and developers' fixes; MIT", (*research).addDefects4J},
	{"coinse/libro", "645473dbc9a8d4194d815e9be87ae7bdbeb4d968", `^` + libroReports + `/.*\.json$`,
		"the reports of Defects4J's bugs; no licence stated", (*research).addReports},
	{"CUHK-Shenzhen-SE/D4C", "33f63280da92951cbb07078ccbfda06bee4e3a3e", `^` + d4cTests + `$`,
		"the source of the failing tests; MIT", (*research).addTestSources},
	{pantherSource, "ef4b64f6f6cb422c2b0abc112d47e0f24a7cbd16", `^` + pantherPatches + `/.*\.patch$`,
		"the Panther set of labelled patches, collected by Tian et al.; MIT", (*research).addPanther},
	{efficiencySource, "e0d17803d3a85e3b1cf930bde01ff126309a4ece", `^Patches/`,
		"patches labelled by Liu et al.; no licence stated", (*research).addEfficiency},
	{quatrainSource, quatrainCommit, `^data/(BATS_RESULT_.*|PATCHSIM_RESULT|BugReport/Bug_Report_All|CommitMessage/(Developer_commit_message|Generated_commit_message_All))\.json$`,
		"the paper's descriptions, more reports, and the verdicts of BATS and PATCH-SIM; MIT", (*research).addPairs},
}

const (
	pantherSource    = "squaresLab/entropy-apr-replication"
	pantherPatches   = "patches/patches_panther"
	efficiencySource = "SerVal-DTF/APR-Efficiency"

	// researchNote credits the sources. The Makefile looks for it, to keep this corpus out of the shipped models.
	researchNote = "RESEARCH.txt"
)

// research is the state of one import of researchSources.
type research struct {
	*curate.Builder
	// pantherLabels holds the labels of Panther's patches under the ids of their pairs. An id with both labels has "".
	pantherLabels map[string]corpus.Label
}

// Research adds the public data for comparing methods, and keeps the files that it came from in the corpus's folder.
// Mirror is the address or folder that holds each repository as OWNER/NAME, or wherever "{owner}" and "{name}" stand in it.
func Research(ctx context.Context, b *curate.Builder, corpusDir, mirror string) error {
	return fetchResearch(ctx, b, corpusDir, mirror, researchSources)
}

func fetchResearch(ctx context.Context, b *curate.Builder, corpusDir, mirror string, sources []researchSource) error {
	if mirror = cmp.Or(mirror, "https://github.com"); !strings.Contains(mirror, "{name}") {
		mirror = strings.TrimRight(mirror, "/") + "/{owner}/{name}"
	}
	r := &research{b, map[string]corpus.Label{}}
	note := "This corpus is for comparing methods. It holds bugs that qtr's own models must never learn from.\n" +
		"Its patches and reports also carry the terms of the projects that they come from.\n\n"
	for _, source := range sources {
		owner, name, _ := strings.Cut(source.repository, "/")
		dir := filepath.Join(corpusDir, "sources", name+"-"+source.commit[:12])
		if !filename.Exists(dir) {
			progress.Printf(ctx, "fetching %s", source.repository)
			address := strings.NewReplacer("{owner}", owner, "{name}", name).Replace(mirror)
			if err := git.Export(ctx, address, source.commit, dir, regexp.MustCompile(source.files).MatchString); err != nil {
				return fmt.Errorf("%s: %w", source.repository, err)
			}
		}
		if err := source.add(r, ctx, dir); err != nil {
			return fmt.Errorf("%s: %w", source.repository, err)
		}
		note += fmt.Sprintf("%s at %.12s: %s\n", source.repository, source.commit, source.credit)
	}
	return atomicfile.WriteBytes(filepath.Join(corpusDir, researchNote), []byte(note))
}

func (r *research) addDefects4J(ctx context.Context, dir string) error {
	return Defects4J(ctx, r.Builder, dir)
}

func (r *research) addEfficiency(ctx context.Context, dir string) error {
	return walkFolder(ctx, r.Builder, dir, func(first filed, row corpus.Patch) {
		row.Origin, row.Source = corpus.APR, efficiencySource
		addFiled(r.Builder, first, row)
	})
}

// addPanther leaves out the set's copies of developers' fixes, which Defects4J has given.
func (r *research) addPanther(ctx context.Context, dir string) error {
	return walkFolder(ctx, r.Builder, dir, func(first filed, row corpus.Patch) {
		if originOf(row.Tool, corpus.APR) == corpus.Developer {
			return
		}
		id := pairID(first.name, first.bug, first.tool)
		if known, seen := r.pantherLabels[id]; !seen {
			r.pantherLabels[id] = row.Label
		} else if known != row.Label {
			r.pantherLabels[id] = ""
		}
		row.Origin, row.Source, row.QuatrainIDs = corpus.APR, pantherSource, []string{id}
		addFiled(r.Builder, first, row)
	})
}
