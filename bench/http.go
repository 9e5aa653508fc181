package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"qtr/bench/daemon"
)

// onServer times work on a new server.
func (s setting) onServer(flags []string, work func(*daemon.Server) (time.Duration, error)) (measurement, error) {
	server, err := daemon.Start(s.qtr, flags...)
	if err != nil {
		return measurement{}, err
	}
	elapsed, err := work(server)
	if err = errors.Join(err, server.Stop()); err != nil {
		return measurement{}, err
	}
	return measurement{elapsed, peakMB(server.Process.ProcessState)}, nil
}

// overHTTP posts each line of a file, from one client.
func (s setting) overHTTP(endpoint, bodies string, total bool, flags ...string) func() (measurement, error) {
	return func() (measurement, error) {
		data, err := os.ReadFile(s.path(bodies))
		if err != nil {
			return measurement{}, err
		}
		return s.onServer(flags, func(server *daemon.Server) (time.Duration, error) {
			return timeEach(slices.Collect(bytes.Lines(data)), total, func(body []byte) error {
				_, err := exchange(server, http.MethodPost, "/v1/"+endpoint, body)
				return err
			})
		})
	}
}

// asJob submits the job in a file, and follows its results to their end.
func (s setting) asJob(file string) func() (measurement, error) {
	return func() (measurement, error) {
		body, err := os.ReadFile(s.path(file))
		if err != nil {
			return measurement{}, err
		}
		return s.onServer(nil, func(server *daemon.Server) (time.Duration, error) {
			start := time.Now()
			header, err := exchange(server, http.MethodPost, "/v1/jobs", body)
			if err == nil {
				_, err = exchange(server, http.MethodGet, header.Get("Location")+"/results", nil)
			}
			return time.Since(start), err
		})
	}
}

// exchange reads a whole answer, which must be a success, and returns its header.
func exchange(server *daemon.Server, method, path string, body []byte) (http.Header, error) {
	request, err := http.NewRequest(method, server.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := server.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	}
	return response.Header, err
}
