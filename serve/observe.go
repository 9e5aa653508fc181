package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"qtr/serve/api"
)

// stallTimeout is how long a client may leave an answer unread.
const stallTimeout = time.Minute

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "qtr_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "qtr_request_seconds", Help: "Time to answer a request.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 16),
		}, []string{"route"}),
	}
	gauge := func(name, help string, value func() float64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	m.registry.MustRegister(m.requests, m.seconds,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauge("qtr_requests_admitted", "Requests that are being judged or wait for their turn.", func() float64 { return float64(len(s.gate.admitted)) }),
		gauge("qtr_requests_working", "Requests that are being judged.", func() float64 { return float64(len(s.gate.working)) }),
		gauge("qtr_job_candidates_pending", "Candidates of jobs that wait for a result.", func() float64 {
			pending, err := s.config.Jobs.Pending(context.Background())
			if err != nil {
				return math.NaN()
			}
			return float64(pending)
		}))
	return m
}

// observe logs and counts each request. It records the route's pattern and
// nothing that the client wrote, so no report, code or token can reach a log.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, id := time.Now(), rand.Text()[:12]
		w.Header().Set("X-Request-Id", id)
		response := &recorder{ResponseWriter: w}
		defer func() {
			value := recover()
			started := response.status != 0
			if err, _ := value.(error); value != nil && !errors.Is(err, http.ErrAbortHandler) {
				if err := api.LogPanic(s.config.Log.With("request", id), value); !started {
					writeProblem(response, http.StatusInternalServerError, err.Error())
				}
			}
			s.record(r, id, cmp.Or(response.status, http.StatusOK), time.Since(start))
			if value != nil && started {
				panic(http.ErrAbortHandler) // The client must not take half an answer for a whole one.
			}
		}()
		next.ServeHTTP(response, r)
	})
}

func (s *Server) record(r *http.Request, id string, status int, took time.Duration) {
	route := cmp.Or(r.Pattern, "none")
	s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	s.metrics.seconds.WithLabelValues(route).Observe(took.Seconds())
	level := slog.LevelInfo
	switch {
	case status >= http.StatusInternalServerError:
		level = slog.LevelError
	case status == http.StatusOK && (isPublic(r.URL.Path) || r.URL.Path == "/metrics"):
		level = slog.LevelDebug
	}
	s.config.Log.LogAttrs(r.Context(), level, "request", slog.String("request", id), slog.String("route", route),
		slog.Int("status", status), slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", r.RemoteAddr))
}

// A recorder notes the status of an answer, and gives up on a client that stops reading.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) WriteHeader(status int) {
	r.status = status
	if seconds, ok := retryAfter[status]; ok {
		r.Header().Set("Retry-After", seconds)
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTimeout)) // Only test recorders have no deadline.
	return r.ResponseWriter.Write(p)
}
