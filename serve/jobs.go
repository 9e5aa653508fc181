package serve

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"qtr/serve/api"
	"qtr/serve/jobs"
)

const jsonLines = "application/x-ndjson"

type jobPath struct {
	ID string `path:"id" pattern:"^[!-~]+$"`
}

type resultsRequest struct {
	ID     string `path:"id" pattern:"^[!-~]+$"`
	After  int    `query:"after" minimum:"0" doc:"Skip this many lines, to resume a stream that broke off"`
	Follow bool   `query:"follow" default:"true" doc:"Wait for further results until the job has finished"`
}

type acceptedJob struct {
	Location string `header:"Location"`
	Body     *jobs.Job
}

func (s *Server) addJobRoutes(routes huma.API) {
	submit := s.post("submit-job", "/v1/jobs", "Rank the candidates of many bugs in the background", maxJobBody)
	submit.DefaultStatus = http.StatusAccepted
	huma.Register(routes, submit, s.submitJob)

	answerJob := func(action func(context.Context, string) (*jobs.Job, error)) func(context.Context, *jobPath) (*jsonBody[*jobs.Job], error) {
		return func(ctx context.Context, request *jobPath) (*jsonBody[*jobs.Job], error) {
			job, err := action(ctx, request.ID)
			return &jsonBody[*jobs.Job]{job}, problem(err)
		}
	}
	huma.Register(routes, huma.Operation{
		OperationID: "get-job", Method: http.MethodGet, Path: "/v1/jobs/{id}", Summary: "Show a job's progress",
	}, answerJob(s.config.Jobs.Get))
	huma.Register(routes, huma.Operation{
		OperationID: "cancel-job", Method: http.MethodDelete, Path: "/v1/jobs/{id}", Summary: "Cancel a job, keeping the results that it has",
	}, answerJob(s.config.Jobs.Cancel))
	huma.Register(routes, huma.Operation{
		OperationID: "get-job-results", Method: http.MethodGet, Path: "/v1/jobs/{id}/results", Summary: "Stream a job's results",
		Responses: map[string]*huma.Response{"200": {
			Description: "One line for each candidate",
			Content:     map[string]*huma.MediaType{jsonLines: {Schema: schemaOf[api.Row](routes)}},
		}},
	}, s.streamResults)
}

func (s *Server) submitJob(ctx context.Context, request *jsonBody[api.Batch]) (*acceptedJob, error) {
	tasks, err := s.config.Service.Split(ctx, &request.Body)
	if err != nil {
		return nil, problem(err)
	}
	job, err := s.config.Jobs.Submit(ctx, tasks)
	if err != nil {
		return nil, problem(err)
	}
	s.config.Log.Info("job accepted", "job", job.ID, "bugs", len(tasks), "candidates", job.Total)
	return &acceptedJob{"/v1/jobs/" + job.ID, job}, nil
}

func (s *Server) streamResults(ctx context.Context, request *resultsRequest) (*huma.StreamResponse, error) {
	if _, err := s.config.Jobs.Get(ctx, request.ID); err != nil {
		return nil, problem(err)
	}
	return &huma.StreamResponse{Body: func(stream huma.Context) {
		_, w := humago.Unwrap(stream)
		if !s.gate.streams.TryAcquire(1) {
			writeProblem(w, http.StatusTooManyRequests, errBusy.Error())
			return
		}
		defer s.gate.streams.Release(1)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if request.Follow {
			// A job may outlast the server, so a stream that follows one cannot be waited for.
			defer context.AfterFunc(s.stopping, cancel)()
		}
		w.Header().Set("Content-Type", jsonLines)
		send := func(lines string) error {
			if _, err := io.WriteString(w, lines); err != nil {
				return err
			}
			return http.NewResponseController(w).Flush()
		}
		if send("") != nil || s.config.Jobs.Results(ctx, request.ID, request.After, request.Follow, send) != nil {
			panic(http.ErrAbortHandler) // Only a broken connection tells the client that lines are missing.
		}
	}}, nil
}
