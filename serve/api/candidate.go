package api

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"qtr/data/candidate"
	"qtr/internal/text"
)

// A Candidate is a record of qtr rank's input: in qtr's shape, or in that of a benchmark or an agent.
type Candidate struct {
	ID         string `json:"id,omitempty" doc:"Names the candidate in results; by default, its ref or its place in the list"`
	Bug        string `json:"bug,omitempty" doc:"In a job, the id of its bug"`
	Diff       string `json:"diff,omitempty" doc:"The text of the diff. The fields of SWE-bench, Multi-SWE-bench, OpenHands and SWE-agent are read too"`
	DiffBase64 []byte `json:"diff_base64,omitempty" doc:"In place of diff, its bytes in any encoding"`
	Ref        string `json:"ref,omitempty" doc:"In place of diff, a branch or commit of repo, or the path of a worktree with its uncommitted files"`
	BaseCommit string `json:"base_commit,omitempty" doc:"The commit of repo that the diff was made against"`
	InstanceID string `json:"instance_id,omitempty" doc:"SWE-bench's name for bug"`
	Model      string `json:"model_name_or_path,omitempty" doc:"With instance_id, it makes the default id"`
	Error      string `json:"error,omitempty" doc:"Why there is no diff"`
}

// UnmarshalJSON never fails: a bad record gets an error row, and the others go on.
func (c *Candidate) UnmarshalJSON(data []byte) error {
	*c = Candidate(candidate.DecodeRecord(data))
	return nil
}

// TransformSchema leaves the checking of a candidate to its decoder.
func (Candidate) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	return lenient(schema)
}

// lenient makes an object's schema describe its fields without enforcing their types.
func lenient(schema *huma.Schema) *huma.Schema {
	schema.AdditionalProperties = true
	for _, field := range schema.Properties {
		if field.Type != "" {
			field.Extensions, field.Type = map[string]any{"type": field.Type}, ""
		}
	}
	return schema
}

// A Source names the repository that patches are tried on.
type Source struct {
	Repo string `json:"repo,omitempty" doc:"A registered repository to try the patches on. With base or ref, it may be left out if there is only one"`
	Base string `json:"base,omitempty" doc:"The branch that the patches are for. A ref is its change since their merge base; by default, since that with main"`
}

// resolve fills in the repository that a request may leave out. Repo stays empty if the request needs none.
func (s *Service) resolve(source Source, candidates []Candidate) (Source, error) {
	needed := source.Base != ""
	for _, c := range candidates {
		needed = needed || c.Ref != ""
	}
	names := s.Locator.Names()
	if source.Repo == "" && len(names) == 1 && (needed || s.RunsCode) {
		source.Repo = names[0]
	}
	switch {
	case source.Repo == "" && (needed || s.RunsCode):
		return source, errorf(ErrInvalid, "name the repo: %s", s.Locator.Hint())
	case source.Repo != "" && s.Locator.Repositories[source.Repo] == nil:
		return source, errorf(ErrNotFound, "unknown repo %.200q: %s", source.Repo, s.Locator.Hint())
	}
	return source, nil
}

// project opens a resolved source, or returns nil if there is none. Branches move, so it serves one request.
func (s *Service) project(ctx context.Context, source Source) (*candidate.Project, error) {
	if source.Repo == "" {
		return nil, nil
	}
	project, err := candidate.OpenProject(ctx, s.Locator.Repositories[source.Repo].Dir, source.Base)
	return project, refusal(ctx, err)
}

// gather reads a request's candidates. Close the set after use.
func (s *Service) gather(ctx context.Context, source Source, candidates []Candidate, reverse bool) (*candidate.Set, error) {
	source, err := s.resolve(source, candidates)
	if err != nil {
		return nil, err
	}
	sources := candidate.Sources{Records: make([]candidate.Record, len(candidates)), Reverse: reverse}
	for i, c := range candidates {
		sources.Records[i] = candidate.Record(c)
	}
	if sources.Project, err = s.project(ctx, source); err != nil {
		return nil, err
	}
	return candidate.Gather(ctx, sources)
}

// refusal blames an error in reading candidates on the request.
func refusal(ctx context.Context, err error) error {
	switch {
	case err == nil, ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, candidate.ErrTooLarge), errors.As(err, new(*text.LimitError)):
		return errorf(ErrTooLarge, "%w", err)
	}
	return errorf(ErrInvalid, "%w", err)
}

// settled returns a candidate that needs no file or branch to be read again.
func settled(set *candidate.Set, c *candidate.Candidate) (Candidate, error) {
	diff, err := set.Diff(c)
	sent := Candidate{ID: c.ID, BaseCommit: c.Base}
	switch {
	case c.Err != nil:
		sent.Error = c.Err.Error()
	case utf8.Valid(diff):
		sent.Diff = string(diff)
	default:
		sent.DiffBase64 = diff
	}
	return sent, err
}
