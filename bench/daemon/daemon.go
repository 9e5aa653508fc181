// Package daemon runs qtr serve for the benchmarks.
package daemon

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A Server is a qtr serve process on a free loopback port.
type Server struct {
	URL, dir string
	Process  *exec.Cmd
	Client   *http.Client
}

// Start runs the binary with more flags, and returns when it listens.
func Start(qtr string, flags ...string) (*Server, error) {
	dir, err := os.MkdirTemp("", "qtr-load")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, Client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}}
	// It logs as usual, since that is part of its work, but to nowhere.
	s.Process = exec.Command(qtr, append([]string{"serve", "--addr", "127.0.0.1:0", "--database", filepath.Join(dir, "jobs.db")}, flags...)...)
	s.Process.Env = append(os.Environ(), "QTR_TOKEN=")
	stdout, err := s.Process.StdoutPipe()
	if err == nil {
		err = s.Process.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if _, err := fmt.Fscanf(stdout, "qtr is at %s", &s.URL); err != nil {
		return nil, errors.Join(errors.New("qtr serve did not start; run it to see why"), s.Stop())
	}
	return s, nil
}

// Stop ends the server as an operator would, and fails unless it exits cleanly.
func (s *Server) Stop() error {
	s.Client.CloseIdleConnections()
	if err := errors.Join(s.Process.Process.Signal(syscall.SIGTERM), s.Process.Wait(), os.RemoveAll(s.dir)); err != nil {
		return fmt.Errorf("stopping qtr serve: %w", err)
	}
	return nil
}

// ResidentMB reads the server's memory from its metrics.
func (s *Server) ResidentMB() (float64, error) {
	response, err := s.Client.Get(s.URL + "/metrics")
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	var bytes float64
	_, value, _ := strings.Cut(string(metrics), "\nprocess_resident_memory_bytes ")
	if _, err := fmt.Sscan(value, &bytes); err != nil {
		return 0, fmt.Errorf("the metrics do not give the memory: %w", err)
	}
	return bytes / 1e6, nil
}
