package api

import (
	"cmp"
	"context"
	"reflect"

	"qtr/data/report"
)

// MaxBatchCandidates is the most candidates of one job.
const MaxBatchCandidates = 100_000

// A Batch is the input of a job: the rows of qtr rank's --bugs and --input.
type Batch struct {
	Bug        *Bug        `json:"bug,omitempty" doc:"The bug of the candidates that name none"`
	Bugs       []Bug       `json:"bugs,omitempty" doc:"Reports, each with an id. A bug that is not here is looked up"`
	Candidates []Candidate `json:"candidates" minItems:"1" nullable:"false"`
	Source
	Reverse bool `json:"reverse,omitempty" doc:"Turn the patches round, if they run from fixed to buggy"`
}

// Split makes one request of each bug's candidates. The reports that the service holds, and the
// changes of refs, go with them: a worker needs no copy of the file, and a branch may move on.
func (s *Service) Split(ctx context.Context, batch *Batch) ([]RankRequest, error) {
	if len(batch.Candidates) > MaxBatchCandidates {
		return nil, errorf(ErrTooLarge, "%d candidates are past the limit of %d for one job; split it", len(batch.Candidates), MaxBatchCandidates)
	}
	bugs, known, err := batch.reports()
	if err != nil {
		return nil, err
	}
	source, err := s.resolve(batch.Source, batch.Candidates)
	if err != nil {
		return nil, err
	}
	set, err := s.gather(ctx, source, batch.Candidates, batch.Reverse)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	for i, c := range set.Candidates {
		if c.Bug == "" && batch.Bug == nil {
			return nil, errorf(ErrInvalid, `candidates[%d] names no bug; give it a "bug"`, i)
		} else if c.Bug == "" {
			c.Bug = batch.Bug.ID
		}
	}
	var requests []RankRequest
	for _, group := range set.ByBug(known, s.Bugs.Known) {
		request := RankRequest{Bug: bugs[cmp.Or(known.Canonical(group.Name), group.Name)], Source: source, Reverse: batch.Reverse}
		request.Bug.ID = group.Name
		if held, _ := s.Bugs.Known.Lookup(group.Name); request.Bug.isKey() && cmp.Or(group.Report, held) != nil {
			request.Bug.fill(cmp.Or(group.Report, held))
		}
		for _, c := range group.Candidates {
			next, err := settled(set, c)
			if err != nil {
				return nil, err
			}
			request.Candidates = append(request.Candidates, next)
		}
		if err := request.checkSize(); err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// reports returns the batch's own bugs, by their ids and under all their names.
func (b *Batch) reports() (map[string]Bug, *report.Set, error) {
	bugs, known := make(map[string]Bug, len(b.Bugs)), new(report.Set)
	if b.Bug != nil {
		bugs[b.Bug.ID] = *b.Bug
		_ = b.Bug.addTo(known) // This one needs no id.
	}
	for i, bug := range b.Bugs {
		if earlier, ok := bugs[bug.ID]; ok && bug.ID != "" && !reflect.DeepEqual(earlier, bug) {
			return nil, nil, errorf(ErrInvalid, "bugs[%d]: the id %q already names another report; remove one", i, bug.ID)
		}
		if err := bug.addTo(known); err != nil {
			return nil, nil, errorf(ErrInvalid, "bugs[%d]: %w", i, err)
		}
		bugs[bug.ID] = bug
	}
	return bugs, known, nil
}
