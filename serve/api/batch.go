package api

import (
	"context"
	"reflect"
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
	bugs, err := batch.bugsByID()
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
	for _, group := range set.ByBug(nil) {
		request := RankRequest{Bug: bugs[group.Name], Source: source, Reverse: batch.Reverse}
		request.Bug.ID = group.Name
		if known, ok := s.Bugs.Known.Lookup(group.Name); ok && request.Bug.isKey() {
			request.Bug.fill(known)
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

func (b *Batch) bugsByID() (map[string]Bug, error) {
	bugs := make(map[string]Bug, len(b.Bugs))
	if b.Bug != nil {
		bugs[b.Bug.ID] = *b.Bug
	}
	for i, bug := range b.Bugs {
		if bug.ID == "" {
			return nil, errorf(ErrInvalid, `bugs[%d] needs an "id"`, i)
		}
		if earlier, ok := bugs[bug.ID]; ok && !reflect.DeepEqual(earlier, bug) {
			return nil, errorf(ErrInvalid, "bugs[%d]: the id %q already names another report; remove one", i, bug.ID)
		}
		bugs[bug.ID] = bug
	}
	return bugs, nil
}
