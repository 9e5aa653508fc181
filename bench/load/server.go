package main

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

// A server is a qtr serve process on a free loopback port.
type server struct {
	url, dir string
	process  *exec.Cmd
	client   *http.Client
}

func startServer(qtr string) (*server, error) {
	dir, err := os.MkdirTemp("", "qtr-load")
	if err != nil {
		return nil, err
	}
	s := &server{dir: dir, client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}}
	// It logs as usual, since that is part of its work, but to nowhere.
	s.process = exec.Command(qtr, "serve", "--addr", "127.0.0.1:0", "--database", filepath.Join(dir, "jobs.db"))
	s.process.Env = append(os.Environ(), "QTR_TOKEN=")
	stdout, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if _, err := fmt.Fscanf(stdout, "qtr is at %s", &s.url); err != nil {
		return nil, errors.Join(errors.New("qtr serve did not start; run it to see why"), s.stop())
	}
	return s, nil
}

func (s *server) stop() error {
	s.client.CloseIdleConnections()
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait(), os.RemoveAll(s.dir)); err != nil {
		return fmt.Errorf("stopping qtr serve: %w", err)
	}
	return nil
}

// residentMB reads the server's memory from its metrics.
func (s *server) residentMB() (float64, error) {
	response, err := s.client.Get(s.url + "/metrics")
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
