package api

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/qa/batch"
)

// MaxBugCandidates is the most candidates of one bug.
const MaxBugCandidates = 10_000

// A RankRequest holds the candidates of one bug.
type RankRequest struct {
	Bug        Bug         `json:"bug"`
	Candidates []Candidate `json:"candidates" minItems:"1" nullable:"false"`
	Explain    bool        `json:"explain,omitempty" doc:"Add the report, and each patch's hunks and attention"`
}

// A Candidate is a line of qtr rank's input: in qtr's shape or in SWE-bench's.
type Candidate struct {
	_          struct{} `additionalProperties:"true"`
	ID         string   `json:"id,omitempty" doc:"Names the candidate in results; by default, its place in the list"`
	Bug        string   `json:"bug,omitempty" doc:"In a job, the id of its bug"`
	Diff       string   `json:"diff,omitempty" nullable:"true" doc:"The text of the diff"`
	DiffBase64 []byte   `json:"diff_base64,omitempty" doc:"In place of diff, the bytes of a file in any encoding"`

	Patch      string `json:"patch,omitempty" nullable:"true" doc:"Another name for diff"`
	ModelPatch string `json:"model_patch,omitempty" nullable:"true" doc:"SWE-bench's name for diff"`
	InstanceID string `json:"instance_id,omitempty" doc:"SWE-bench's name for bug"`
	Model      string `json:"model_name_or_path,omitempty" doc:"With instance_id, it makes the default id"`
}

// name returns the id of the candidate at an index.
func (c *Candidate) name(index int) string {
	return cmp.Or(c.ID, strings.Trim(c.InstanceID+":"+c.Model, ":"), strconv.Itoa(index+1))
}

func (c *Candidate) parse() (*patch.Patch, error) {
	if len(c.DiffBase64) > 0 {
		return patch.Parse(c.DiffBase64)
	}
	return patch.Parse([]byte(cmp.Or(c.ModelPatch, c.Diff, c.Patch)))
}

// A Ranking has a row for every candidate: best first, then those that could not be read.
type Ranking struct {
	Results []Row          `json:"results" nullable:"false"`
	Report  *report.Report `json:"report,omitempty" doc:"With explain, the report as it was judged"`
}

// A Row is a line of qtr rank's output.
type Row struct {
	batch.Row
	Hunks []Hunk `json:"hunks,omitempty" doc:"With explain, the patch as it was read"`
}

// TransformSchema allows for an error row, which has none of a result's fields.
func (Row) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Required = []string{"id", "bug"}
	return schema
}

// A Hunk is a run of changed lines, in a form that is easy to draw.
type Hunk struct {
	File     string   `json:"file"`
	Section  string   `json:"section"`
	OldStart int      `json:"old_start" doc:"0 where the diff gives no position"`
	NewStart int      `json:"new_start"`
	Lines    []string `json:"lines" doc:"Each begins with a space, + or -"`
}

// Rank orders the candidates of one bug, as qtr rank does.
func (s *Service) Rank(ctx context.Context, request *RankRequest) (*Ranking, error) {
	if err := request.checkSize(); err != nil {
		return nil, err
	}
	bug, err := s.report(ctx, request.Bug)
	if err != nil {
		return nil, err
	}
	patches, items := make([]*patch.Patch, len(request.Candidates)), make([]batch.Item, len(request.Candidates))
	for i := range items {
		candidate := &request.Candidates[i]
		items[i] = batch.Item{ID: candidate.name(i), Parse: func() (_ *patch.Patch, err error) {
			// Judged against this report, another bug's patch would get a score that means nothing.
			if other := candidate.bugID(); other != "" && bug.ID != "" && other != bug.ID {
				return nil, fmt.Errorf("it is for %s, not %s; to judge several bugs, submit a job", other, bug.ID)
			}
			patches[i], err = candidate.parse()
			return patches[i], err
		}}
	}
	rows, err := batch.Ranker{Scorer: s.Scorer, Attention: request.Explain}.Bug(ctx, bug, items)
	if err != nil {
		return nil, err
	}
	ranking := &Ranking{Results: make([]Row, len(rows))}
	for i, row := range rows {
		ranking.Results[i].Row = row
		if request.Explain && row.Error == "" {
			ranking.Results[i].Hunks = hunksOf(patches[row.Index])
		}
	}
	if request.Explain {
		ranking.Report = bug
	}
	return ranking, nil
}

func (c *Candidate) bugID() string { return strings.TrimSpace(cmp.Or(c.Bug, c.InstanceID)) }

func (r *RankRequest) checkSize() error {
	if len(r.Candidates) > MaxBugCandidates {
		return errorf(ErrTooLarge, "the candidates of %s are past the limit of %d for one bug", cmp.Or(r.Bug.ID, "the bug"), MaxBugCandidates)
	}
	return nil
}

// Failed returns the rows of a request that could not be answered.
func (r *RankRequest) Failed(err error) []Row {
	rows := make([]Row, len(r.Candidates))
	for i, candidate := range r.Candidates {
		rows[i].Row = batch.Row{ID: candidate.name(i), Bug: r.Bug.ID, Error: err.Error()}
	}
	return rows
}

func hunksOf(p *patch.Patch) []Hunk {
	var hunks []Hunk
	for _, file := range p.Files {
		if len(file.Hunks) == 0 {
			hunks = append(hunks, Hunk{File: file.Path(), Section: "no lines to show", Lines: []string{}})
		}
		for _, hunk := range file.Hunks {
			lines := make([]string, len(hunk.Lines))
			for i, line := range hunk.Lines {
				lines[i] = string(rune(line.Op)) + line.Text
			}
			hunks = append(hunks, Hunk{file.Path(), hunk.Section, hunk.OldStart, hunk.NewStart, lines})
		}
	}
	return hunks
}
