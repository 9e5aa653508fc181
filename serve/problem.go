package serve

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"qtr/serve/api"
	"qtr/serve/jobs"
)

const (
	// statusClientLeft is nginx's name for a request that nobody waits for any more. Only logs see it.
	statusClientLeft = 499
	maxDetails       = 10
)

// retryAfter has the seconds after which a request that got a status may be sent again.
var retryAfter = map[int]string{http.StatusTooManyRequests: "1", http.StatusServiceUnavailable: "5"}

var errBusy = errors.New("the server is busy; try again shortly")

// writeProblem answers with an RFC 9457 problem.
func writeProblem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.NewError(status, detail)) // A client that has left needs no answer.
}

// problem gives a handler's error its status.
func problem(err error) error {
	if err == nil {
		return nil
	}
	return huma.NewError(statusOf(err), err.Error())
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, context.Canceled):
		return statusClientLeft
	case errors.Is(err, api.ErrInvalid):
		return http.StatusUnprocessableEntity
	case errors.Is(err, api.ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, api.ErrNotFound), errors.Is(err, jobs.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, api.ErrUpstream):
		return http.StatusBadGateway
	case errors.Is(err, errBusy), errors.Is(err, jobs.ErrFull):
		return http.StatusTooManyRequests
	case errors.Is(err, jobs.ErrUnavailable):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// trimProblem keeps a refusal small: huma would quote the whole body, once for every fault in it.
func trimProblem(_ huma.Context, _ string, value any) (any, error) {
	if model, ok := value.(*huma.ErrorModel); ok {
		model.Errors = model.Errors[:min(len(model.Errors), maxDetails)]
		for _, detail := range model.Errors {
			detail.Value = nil
		}
	}
	return value, nil
}
