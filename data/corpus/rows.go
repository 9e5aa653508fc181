package corpus

import (
	"qtr/data/report"
	"qtr/internal/jsonl"
)

// A Bug is a report with its place in a benchmark. Its Title is empty if it has no report.
type Bug struct {
	report.Report
	Benchmark string `json:"benchmark,omitempty"`
	Project   string `json:"project,omitempty"`
	// Group is shared by bugs with the same report. Folds never split one.
	Group string `json:"group,omitempty"`
	// Reserved bugs are kept for the release check: no model is trained or tuned on them.
	Reserved   bool   `json:"reserved,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
	TrackerID  string `json:"tracker_id,omitempty"`
	URL        string `json:"url,omitempty"`
	FixURL     string `json:"fix_url,omitempty"`
	ReportFrom string `json:"report_from,omitempty"`
	// ReportKind is "issue", or "pull-request" for a text that may describe the fix.
	ReportKind string   `json:"report_kind,omitempty"`
	Subsets    []string `json:"subsets,omitempty"`

	// Set names the data set whose file holds the row; it is empty for bugs.jsonl.
	Set   string      `json:"-"`
	Place jsonl.Place `json:"-"`
}

// Visible returns what a model may see of the bug. Named sets are agents' benchmarks,
// whose failing tests are the hidden answers.
func (b *Bug) Visible() *report.Report {
	visible := b.Report
	if b.Set != "" {
		visible.FailingTests = nil
	}
	return &visible
}

// A Patch is a labelled diff. A model may see only Diff and Message.
type Patch struct {
	ID    string `json:"id"`
	Bug   string `json:"bug"`
	Label Label  `json:"label"`
	Diff  string `json:"diff"`
	// Message is the commit message, where one is known.
	Message string `json:"commit_message,omitempty"`

	Benchmark string `json:"benchmark,omitempty"`
	// Tools, Origins and Sources list all that were merged into this row.
	Tool       string   `json:"tool,omitempty"`
	Tools      []string `json:"tools,omitempty"`
	Origin     Origin   `json:"origin,omitempty"`
	Origins    []Origin `json:"origins,omitempty"`
	Source     string   `json:"source,omitempty"`
	Sources    []string `json:"sources,omitempty"`
	SourcePath string   `json:"source_path,omitempty"`
	Era        string   `json:"era,omitempty"`

	LabelBasis string `json:"label_basis,omitempty"`
	LabelDoubt string `json:"label_doubt,omitempty"`
	// PeerOnly rows exist so that every peer verdict has a diff. Nothing is trained on them.
	PeerOnly      bool `json:"peer_only,omitempty"`
	NonCommercial bool `json:"non_commercial,omitempty"`

	// SameAsDeveloper selects every developer fix. Where a tool made the same
	// change, Diff is the tool's and DeveloperDiff the developer's.
	SameAsDeveloper bool   `json:"same_as_developer,omitempty"`
	DeveloperDiff   string `json:"developer_diff,omitempty"`
	// CodeKey is shared by rows that differ only in comments and layout.
	CodeKey             string `json:"code_key,omitempty"`
	SameCodeAsDeveloper bool   `json:"same_code_as_developer,omitempty"`

	DiffMade     string `json:"diff_made,omitempty"`
	DiffEncoding string `json:"diff_encoding,omitempty"`
	// QuatrainIDs are the ids of the pairs that describe this patch.
	QuatrainID  string   `json:"quatrain_id,omitempty"`
	QuatrainIDs []string `json:"quatrain_ids,omitempty"`

	// Set names the data set whose file holds the row; it is empty for patches.jsonl.
	Set   string      `json:"-"`
	Place jsonl.Place `json:"-"`
}

// Correct reports whether the patch is labelled correct.
func (p *Patch) Correct() bool { return p.Label == Correct }

// DeveloperFix returns the developer's own diff, or "" if the row is another change.
func (p *Patch) DeveloperFix() string {
	switch {
	case p.DeveloperDiff != "":
		return p.DeveloperDiff
	case p.SameAsDeveloper || p.Origin == Developer:
		return p.Diff
	}
	return ""
}

// A Pair is a row of the Quatrain paper: a bug and a description of a patch, without the diff.
type Pair struct {
	ID          string `json:"id"`
	Bug         string `json:"bug"`
	QuatrainBug string `json:"quatrain_bug,omitempty"`
	Tool        string `json:"tool,omitempty"`
	Origin      Origin `json:"origin,omitempty"`
	Label       Label  `json:"label"`
	LabelFrom   string `json:"label_from,omitempty"`
	Generated   string `json:"generated_description"`
	// Message is the commit message of a developer's patch. It may be empty.
	Message string `json:"commit_message,omitempty"`

	// The published verdicts of BATS, at two cut-offs, and of PATCH-SIM: 1 is correct, nil is none.
	BATS00   *int `json:"bats_0_0,omitempty"`
	BATS08   *int `json:"bats_0_8,omitempty"`
	PatchSim *int `json:"patchsim,omitempty"`

	Place jsonl.Place `json:"-"`
}

// Correct reports whether the pair is labelled correct.
func (p *Pair) Correct() bool { return p.Label == Correct }

// A PeerVerdict holds what published detectors said of one patch.
type PeerVerdict struct {
	// Patch is the id of a Patch, and Name the study's name for it. Several rows may share a Patch.
	Patch string `json:"patch"`
	Name  string `json:"name,omitempty"`
	Bug   string `json:"bug"`
	Set   string `json:"set"`
	// Label is the study's own.
	Label      Label  `json:"label"`
	LabelDoubt string `json:"label_doubt,omitempty"`
	// Verdicts maps a detector to 1 for correct or 0. One that gave none is absent.
	Verdicts map[string]int `json:"verdicts"`

	Place jsonl.Place `json:"-"`
}

// Correct reports whether the study labelled the patch correct.
func (v *PeerVerdict) Correct() bool { return v.Label == Correct }
