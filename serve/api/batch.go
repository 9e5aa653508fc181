package api

import "reflect"

// MaxBatchCandidates is the most candidates of one job.
const MaxBatchCandidates = 100_000

// A Batch is the input of a job: the rows of qtr rank's --bugs and --input.
type Batch struct {
	Bug        *Bug        `json:"bug,omitempty" doc:"The bug of the candidates that name none"`
	Bugs       []Bug       `json:"bugs,omitempty" doc:"Reports, each with an id. A bug that is not here is looked up"`
	Candidates []Candidate `json:"candidates" minItems:"1" nullable:"false"`
}

// Split makes one request of each bug's candidates. Reports that the service
// holds go with them, so that a worker needs no copy of the file.
func (s *Service) Split(batch *Batch) ([]RankRequest, error) {
	if len(batch.Candidates) > MaxBatchCandidates {
		return nil, errorf(ErrTooLarge, "%d candidates are past the limit of %d for one job; split it", len(batch.Candidates), MaxBatchCandidates)
	}
	bugs, err := batch.bugsByID()
	if err != nil {
		return nil, err
	}
	var requests []RankRequest
	place := map[string]int{}
	for i, candidate := range batch.Candidates {
		id := candidate.bugID()
		if id == "" && batch.Bug == nil {
			return nil, errorf(ErrInvalid, `candidates[%d] names no bug; give it a "bug"`, i)
		} else if id == "" {
			id = batch.Bug.ID
		}
		if _, ok := place[id]; !ok {
			place[id] = len(requests)
			bug := bugs[id]
			bug.ID = id
			if known := s.Bugs.Known[id]; known != nil && bug.isKey() {
				bug.Title, bug.Description, bug.FailingTests = known.Title, known.Description, known.FailingTests
			}
			requests = append(requests, RankRequest{Bug: bug})
		}
		request := &requests[place[id]]
		candidate.ID = candidate.name(i)
		request.Candidates = append(request.Candidates, candidate)
		if err := request.checkSize(); err != nil {
			return nil, err
		}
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
