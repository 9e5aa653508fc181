// Package api holds the requests that the service takes, and answers them.
// HTTP, MCP and jobs are three ways to the same methods.
package api

import (
	"context"
	"errors"

	"qtr/data/patch"
	"qtr/eval/bats"
	"qtr/internal/text"
	"qtr/model/chat"
	"qtr/qa"
)

// A Service answers requests. It reads only the files, and asks only the
// hosts, that its fields name. It is safe for concurrent use.
type Service struct {
	Scorer  qa.Scorer
	Bugs    BugFinder
	Locator Locator
	// LLM, if set, describes patches and reads commits.
	LLM *chat.Client
}

// A ScoreRequest asks about one patch.
type ScoreRequest struct {
	Bug Bug `json:"bug"`
	DescribeRequest
}

// A DescribeRequest holds one patch.
type DescribeRequest struct {
	Patch   string `json:"patch" doc:"The text of the diff"`
	Message string `json:"message,omitempty" doc:"A commit message to use as the description"`
	Reverse bool   `json:"reverse,omitempty" doc:"Turn the patch round, for one that runs from fixed to buggy"`
}

func (r *DescribeRequest) candidate() (qa.Candidate, error) {
	parsed, err := patch.Parse([]byte(r.Patch))
	if errors.As(err, new(*text.LimitError)) {
		return qa.Candidate{}, errorf(ErrTooLarge, "patch: %w", err)
	} else if err != nil {
		return qa.Candidate{}, errorf(ErrInvalid, "patch: %w", err)
	}
	if r.Reverse {
		parsed = parsed.Reverse()
	}
	return qa.Candidate{Patch: parsed, Description: r.Message}, nil
}

// Score judges one patch alone, as qtr score does.
func (s *Service) Score(ctx context.Context, request *ScoreRequest) (*qa.Result, error) {
	candidate, err := request.candidate()
	if err != nil {
		return nil, err
	}
	bug, err := s.report(ctx, request.Bug)
	if err != nil {
		return nil, err
	}
	result, err := s.Scorer.Score(ctx, bug, candidate)
	if errors.Is(err, bats.ErrAbstains) {
		return nil, errorf(ErrInvalid, "%w", err)
	}
	return result, err
}

// Describe says what a patch does, as qtr describe does.
func (s *Service) Describe(ctx context.Context, request *DescribeRequest) (*qa.Description, error) {
	candidate, err := request.candidate()
	if err != nil {
		return nil, err
	}
	description, err := qa.Describe(ctx, candidate, s.LLM)
	if err != nil {
		return nil, errorf(ErrUpstream, "%w", err)
	}
	return &description, nil
}
