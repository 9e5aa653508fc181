// Package serve offers qtr over HTTP: the API, its OpenAPI document, the web page, and jobs.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"qtr/serve/api"
	"qtr/serve/jobs"
)

// Defaults of [Config].
const (
	DefaultQueue = 256
	DefaultGrace = 25 * time.Second
)

// maxConnections bounds the memory of connections; further ones wait in the kernel.
const maxConnections = 4096

// cleanupTimeout is how long requests that were cut off may take to stop their tests and delete their files.
const cleanupTimeout = 4 * time.Second

// ErrNeedsToken reports an address that other machines could reach without a token.
var ErrNeedsToken = errors.New("an address other than loopback needs a token")

// Config describes a server. Service and Jobs are required.
type Config struct {
	Service *api.Service
	Jobs    *jobs.Queue
	// Token, if set, is the bearer token that requests must carry.
	Token string
	// Concurrency is the number of requests judged at once; by default, twice the cores.
	Concurrency int
	// Queue is the number of requests that may wait for their turn.
	Queue int
	// Grace is how long requests may go on once the server is told to stop.
	Grace   time.Duration
	Version string
	Log     *slog.Logger
}

// A Server answers HTTP requests.
type Server struct {
	config  Config
	handler http.Handler
	gate    *gate
	metrics *metrics
	// stopping ends when the server begins to stop.
	stopping context.Context
	stop     context.CancelFunc
}

// New builds a server.
func New(config Config) *Server {
	config.Concurrency = cmp.Or(config.Concurrency, 2*runtime.GOMAXPROCS(0))
	config.Queue = cmp.Or(config.Queue, DefaultQueue)
	config.Grace = cmp.Or(config.Grace, DefaultGrace)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	s := &Server{config: config, gate: newGate(config.Concurrency, config.Queue)}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.metrics = newMetrics(s)
	s.handler = s.observe(s.guard(s.routes()))
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Listen opens address, which must be on loopback unless there is a token.
func Listen(address, token string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if token == "" && !resolved.IP.IsLoopback() {
		return nil, ErrNeedsToken
	}
	return net.ListenTCP("tcp", resolved)
}

// Serve answers on listener until ctx ends, and then finishes the requests in flight.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		s.config.Log.Info("stopping")
		s.stop()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.config.Grace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			s.config.Log.Warn(fmt.Sprintf("cut off the requests that had not ended after %s", s.config.Grace))
		}
		defer s.gate.drain(cleanupTimeout)
		return server.Close()
	})
	return group.Wait()
}
