package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"qtr/data/candidate"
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
	Source
	Reverse bool `json:"reverse,omitempty" doc:"Turn the patches round, if they run from fixed to buggy"`
	Explain bool `json:"explain,omitempty" doc:"Add the report, and each patch's hunks and attention"`
}

// A Ranking has a row for every candidate: best first, then those that could not be read.
type Ranking struct {
	Results  []Row          `json:"results" nullable:"false"`
	Report   *report.Report `json:"report,omitempty" doc:"With explain, the report as it was judged"`
	Warnings []string       `json:"warnings,omitempty"`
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
	set, err := s.gather(ctx, request.Source, request.Candidates, request.Reverse)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	target := candidate.Target{Report: bug, Known: s.Bugs.Known, SharesIDs: bug.ID != ""}
	if own := new(report.Set); request.Bug.TrackerID+request.Bug.URL != "" && request.Bug.addTo(own) == nil {
		target.Known = own
	}
	groups, warning := set.ForBug(target)
	var judged, others []Row
	for _, group := range groups {
		rows, err := batch.Ranker{Scorer: s.Scorer, Explain: request.Explain, RunsCode: s.RunsCode}.Group(ctx, set, group)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if row.Ranked != nil {
				judged = append(judged, Row{row, hunksOf(row.Patch)})
			} else {
				others = append(others, Row{Row: row})
			}
		}
	}
	ranking := &Ranking{Results: slices.Concat(judged, others)}
	if warning != "" {
		ranking.Warnings = []string{warning}
	}
	if request.Explain {
		ranking.Report = bug
	}
	return ranking, nil
}

func (r *RankRequest) checkSize() error {
	if len(r.Candidates) > MaxBugCandidates {
		return errorf(ErrTooLarge, "the candidates of %s are past the limit of %d for one bug", cmp.Or(r.Bug.ID, "the bug"), MaxBugCandidates)
	}
	return nil
}

// Failed returns the rows of a job's request that could not be answered.
func (r *RankRequest) Failed(err error) []Row {
	rows := make([]Row, len(r.Candidates))
	for i, c := range r.Candidates {
		rows[i].Row = batch.Row{ID: c.ID, Bug: r.Bug.ID, Error: err.Error()}
	}
	return rows
}

func hunksOf(p *patch.Patch) []Hunk {
	if p == nil {
		return nil
	}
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
