package serve

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"qtr/qa"
	"qtr/serve/api"
)

// Info tells a client what this server offers.
type Info struct {
	Version      string     `json:"version"`
	Model        string     `json:"model"`
	BugSources   []string   `json:"bug_sources" doc:"Where a bug that has only an id is looked up"`
	Repositories []string   `json:"repositories" doc:"The names that a request's repo takes"`
	Evidence     []qa.Basis `json:"evidence" doc:"The kinds of evidence that the server gathers: text, and run or review if it was started for them"`
	Limits       Limits     `json:"limits"`
}

// Limits are the largest requests that the server takes.
type Limits struct {
	BodyBytes     int `json:"body_bytes"`
	BugCandidates int `json:"bug_candidates"`
	JobBodyBytes  int `json:"job_body_bytes"`
	JobCandidates int `json:"job_candidates"`
}

// Health is the answer of a server that is well.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *Server) addStatusRoutes(routes huma.API) {
	get := func(id, path, summary string) huma.Operation {
		operation := huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary}
		if isPublic(path) {
			operation.Security = []map[string][]string{{}}
		}
		return operation
	}
	well := &jsonBody[Health]{Health{"ok"}}
	huma.Register(routes, get("health", "/healthz", "Check that the server runs"), func(context.Context, *struct{}) (*jsonBody[Health], error) {
		return well, nil
	})
	huma.Register(routes, get("ready", "/readyz", "Check that the server can take work"), func(ctx context.Context, _ *struct{}) (*jsonBody[Health], error) {
		if s.stopping.Err() != nil {
			return nil, huma.Error503ServiceUnavailable("the server is stopping")
		}
		if _, err := s.config.Jobs.Pending(ctx); err != nil {
			return nil, problem(err)
		}
		return well, nil
	})
	huma.Register(routes, get("info", "/v1/info", "Show the model, the sources and the limits"), func(context.Context, *struct{}) (*jsonBody[Info], error) {
		service, evidence := s.config.Service, []qa.Basis{qa.TextBasis}
		if service.RunsCode {
			evidence = append(evidence, qa.RunBasis)
		}
		if service.LLM != nil {
			evidence = append(evidence, qa.ReviewBasis)
		}
		return &jsonBody[Info]{Info{
			Version: s.config.Version, Model: service.Scorer.Name(),
			BugSources: service.Bugs.Sources(), Repositories: service.Locator.Names(), Evidence: evidence,
			Limits: Limits{maxBody, api.MaxBugCandidates, maxJobBody, api.MaxBatchCandidates},
		}}, nil
	})
}
