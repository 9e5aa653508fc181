package api

import (
	"context"

	"qtr/data/candidate"
	"qtr/qa"
	"qtr/qa/batch"
)

// A ScoreRequest asks about one patch: a diff, a ref or, with only a base, the repository's own checkout.
type ScoreRequest struct {
	Bug Bug `json:"bug"`
	DescribeRequest
	Ref string `json:"ref,omitempty" doc:"In place of patch, a branch or commit of repo, or the path of a worktree with its uncommitted files"`
	Source
}

// A DescribeRequest holds one patch.
type DescribeRequest struct {
	Patch   string `json:"patch,omitempty" doc:"The text of the diff"`
	Message string `json:"message,omitempty" doc:"A commit message to use as the description"`
	Reverse bool   `json:"reverse,omitempty" doc:"Turn the patch round, for one that runs from fixed to buggy"`
}

// parse reads the request's patch or, if sources has a ref, that.
func (r *DescribeRequest) parse(ctx context.Context, sources candidate.Sources, bugBase string) (candidate.Parsed, error) {
	if sources.Reverse = r.Reverse; sources.Refs == nil {
		sources.Uploads = []candidate.Upload{{Path: "patch", Data: []byte(r.Patch)}}
	}
	set, err := candidate.Gather(ctx, sources)
	if err != nil {
		return candidate.Parsed{}, refusal(ctx, err)
	}
	defer set.Close()
	parsed, err := set.ParseOne(ctx, bugBase)
	parsed.Message = r.Message
	return parsed, refusal(ctx, err)
}

// sources opens the repository of a request, if it has one.
func (s *Service) sources(ctx context.Context, request *ScoreRequest) (sources candidate.Sources, _ error) {
	source, err := s.resolve(request.Source, []Candidate{{Ref: request.Ref}})
	if err == nil {
		sources.Project, err = s.project(ctx, source)
	}
	switch {
	case err != nil:
	case request.Ref != "" && request.Patch != "":
		err = errorf(ErrInvalid, "give a patch or a ref, not both")
	case request.Ref != "":
		sources.Refs = []string{request.Ref}
	case request.Patch == "" && source.Base != "":
		var checkout string
		checkout, err = sources.Project.Checkout()
		sources.Refs, err = []string{checkout}, refusal(ctx, err)
	}
	return sources, err
}

// Score judges one patch alone, as qtr score does.
func (s *Service) Score(ctx context.Context, request *ScoreRequest) (*qa.Result, error) {
	sources, err := s.sources(ctx, request)
	if err != nil {
		return nil, err
	}
	bug, err := s.report(ctx, request.Bug)
	if err != nil {
		return nil, err
	}
	parsed, err := request.parse(ctx, sources, bug.BaseCommit)
	if err != nil {
		return nil, err
	}
	ranked, err := batch.Score(ctx, s.Scorer, bug, parsed)
	if err != nil {
		return nil, err
	}
	if ranked.Err != nil {
		return nil, refusal(ctx, ranked.Err)
	}
	return &ranked.Result, nil
}

// Describe says what a patch does, as qtr describe does.
func (s *Service) Describe(ctx context.Context, request *DescribeRequest) (*qa.Description, error) {
	parsed, err := request.parse(ctx, candidate.Sources{}, "")
	if err != nil {
		return nil, err
	}
	description, err := qa.Describe(ctx, qa.Candidate{Patch: parsed.Patch, Description: parsed.Message}, s.LLM)
	if err != nil {
		return nil, errorf(ErrUpstream, "%w", err)
	}
	return &description, nil
}
