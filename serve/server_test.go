package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/internal/servetest"
	"qtr/serve/api"
	"qtr/serve/jobs"
)

type object = map[string]any

var uploadBug = object{"id": "UP-1", "title": "Upload stops after one error"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A testServer is a server on loopback, with a worker.
type testServer struct {
	*Server
	t   testing.TB
	url string
	// halt does what SIGTERM does, and returns the log.
	halt func() string
}

func start(t testing.TB, config Config) *testServer {
	t.Helper()
	if config.Service == nil {
		config.Service = new(api.Service)
	}
	if config.Service.Scorer == nil {
		config.Service.Scorer = servetest.Scorer{}
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	config.Log = slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	config.Jobs, err = jobs.Open(t.Context(), jobs.Options{Database: filepath.Join(t.TempDir(), "jobs.db"), MaxPending: 10, Log: config.Log})
	must(t, err)
	listener, err := Listen("127.0.0.1:0", "")
	must(t, err)
	s := &testServer{Server: New(config), t: t, url: "http://" + listener.Addr().String()}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 2)
	go func() { ended <- s.Serve(ctx, listener) }()
	go func() { ended <- config.Jobs.Work(ctx, jobs.WorkOptions{Rank: config.Service.Rank}) }()
	s.halt = sync.OnceValue(func() string {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		stopErr := errors.Join(<-ended, <-ended, config.Jobs.Close(), log.Close())
		lines, err := os.ReadFile(log.Name())
		if err := errors.Join(stopErr, err); err != nil {
			t.Error(err)
		}
		return string(lines)
	})
	t.Cleanup(func() { s.halt() })
	return s
}

func withModel(before func(context.Context, *report.Report) error) *api.Service {
	return &api.Service{Scorer: servetest.Scorer{Before: before}}
}

// held returns a service whose model waits for release.
func held() (service *api.Service, release func()) {
	released := make(chan struct{})
	return withModel(func(ctx context.Context, _ *report.Report) error {
		select {
		case <-released:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}), func() { close(released) }
}

type answer struct {
	t      testing.TB
	status int
	header http.Header
	body   string
	err    error
}

// call sends "METHOD /path" with a body (a reader, text, or a value for JSON) and pairs of header name and value.
func (s *testServer) call(route string, body any, headers ...string) answer {
	content, ok := body.(io.Reader)
	if text, isText := body.(string); isText {
		content = strings.NewReader(text)
	} else if !ok && body != nil {
		data, _ := json.Marshal(body)
		content = bytes.NewReader(data)
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.url+path, content)
	if err != nil {
		return answer{t: s.t, err: err}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{t: s.t, err: err}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return answer{s.t, response.StatusCode, response.Header, string(data), err}
}

// want checks the status, the form of a refusal, and that the body holds each part.
func (a answer) want(status int, parts ...string) answer {
	a.t.Helper()
	must(a.t, a.err)
	if a.status != status {
		a.t.Fatalf("status %d, want %d: %.500s", a.status, status, a.body)
	}
	if kind := a.header.Get("Content-Type"); status >= 400 && (kind != "application/problem+json" || len(a.body) > 2000) {
		a.t.Errorf("a refusal of %d bytes of %s", len(a.body), kind)
	}
	if (status == 429 || status == 503) != (a.header.Get("Retry-After") != "") {
		a.t.Errorf("status %d with Retry-After %q", status, a.header.Get("Retry-After"))
	}
	for _, part := range parts {
		if !strings.Contains(a.body, part) {
			a.t.Errorf("no %q in %.1500s", part, a.body)
		}
	}
	return a
}

func scoreBody() object { return object{"bug": uploadBug, "patch": servetest.Diff(1)} }

func TestStoppingFinishesWhatIsInFlight(t *testing.T) {
	service, release := held()
	s := start(t, Config{Service: service, Concurrency: 1})
	answers := make(chan answer)
	for range 2 {
		go func() { answers <- s.call("POST /v1/score", scoreBody()) }()
	}
	servetest.Eventually(t, "one request at work and one waiting", func() bool { return len(s.gate.admitted) == 2 })
	go s.halt()
	servetest.Eventually(t, "the port to close", func() bool { return s.call("GET /healthz", nil).err != nil })
	release()
	(<-answers).want(200, `"score":0.5`)
	(<-answers).want(200, `"score":0.5`)
}

func TestListenNeedsATokenBeyondLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := Listen(address, ""); !errors.Is(err, ErrNeedsToken) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestLogsAndMetricsHoldNothingOfARequest(t *testing.T) {
	s := start(t, Config{Token: "s3cret-token", Service: withModel(func(_ context.Context, bug *report.Report) error {
		if bug.ID == "panics" {
			panic(bug.Title)
		}
		return map[string]error{"fails": errors.New(bug.Title)}[bug.ID]
	})})
	token := []string{"Authorization", "Bearer s3cret-token"}
	diff := strings.ReplaceAll(servetest.Diff(1), "stop", "s3cret")
	for id, status := range map[string]int{"s3cret-id": 200, "fails": 500, "panics": 500} {
		bug := object{"id": id, "title": "s3cret title"}
		s.call("POST /v1/score?s3cret", object{"bug": bug, "patch": diff}, token...).want(status)
		job := s.call("POST /v1/jobs", object{"bug": bug, "candidates": []object{{"diff": diff}}}, token...).want(202)
		s.call("GET "+job.header.Get("Location")+"/results", nil, token...).want(200, id)
	}
	s.call("POST /v1/score", `{"s3cret`, token...).want(400)
	s.call("S3CRET /s3cret", nil, token...).want(404)
	s.call("GET /v1/info", nil, "Authorization", "Bearer s3cret-guess").want(401)
	metrics := s.call("GET /metrics", nil, token...).want(200, `qtr_requests_total{route="POST /v1/score",status="500"} 2`, "qtr_job_candidates_pending 0")
	log := s.halt()
	if strings.Contains(strings.ToLower(log+metrics.body), "s3cret") || !strings.Contains(log, `"route":"POST /v1/score","status":200`) {
		t.Errorf("log:\n%s", log)
	}
}

func TestPanicOnAnotherCoreCostsOneRequest(t *testing.T) {
	s := start(t, Config{Service: withModel(func(ctx context.Context, _ *report.Report) error {
		return parallel.Do(ctx, func(context.Context) error { panic("s3cret") })
	})})
	s.call("POST /v1/score", object{"bug": object{"title": "t"}, "patch": servetest.Diff(1)}).want(500)
	s.call("GET /healthz", nil).want(200)
	if log := s.halt(); !strings.Contains(log, "TestPanicOnAnotherCore") || strings.Contains(log, "s3cret") {
		t.Errorf("log:\n%s", log)
	}
}
