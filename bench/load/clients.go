package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"qtr/bench/daemon"
)

const memorySamples = 12

// A tally is what the clients saw.
type tally struct {
	sync.Mutex
	latencies       []time.Duration
	refused, failed int
	firstError      error
	// The first pass sends each pair once, so it gains no more from the server's caches than qtr rank does.
	firstPass, whole span
	// memory is in MB: before the load, then at even intervals.
	memory []float64
}

// A span counts the pairs answered up to a time.
type span struct {
	pairs int
	end   time.Duration
}

// apply sends the requests round and round. At the end of duration it waits for those in flight.
func apply(ctx context.Context, s *daemon.Server, path string, requests []request, clients int, duration time.Duration) *tally {
	t := new(tally)
	t.sample(s)
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	var next atomic.Int64
	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for ctx.Err() == nil {
				n := int(next.Add(1)) - 1
				if request := requests[n%len(requests)]; t.send(ctx, s, path, request.body) {
					t.Lock()
					t.whole = span{t.whole.pairs + request.pairs, time.Since(start)}
					if n < len(requests) {
						t.firstPass = span{t.firstPass.pairs + request.pairs, t.whole.end}
					}
					t.Unlock()
				}
			}
		})
	}
	for range memorySamples {
		pause(ctx, duration/memorySamples)
		t.sample(s)
	}
	group.Wait()
	return t
}

// send posts a body until the server has room for it, and tells whether it was answered.
func (t *tally) send(ctx context.Context, s *daemon.Server, path string, body []byte) bool {
	for ctx.Err() == nil {
		start := time.Now()
		response, err := s.Client.Post(s.URL+path, "application/json", bytes.NewReader(body))
		if err != nil {
			t.fail(err)
			return false
		}
		answer, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		wait, noWait := strconv.Atoi(response.Header.Get("Retry-After"))
		switch {
		case err == nil && response.StatusCode == http.StatusOK:
			t.Lock()
			t.latencies = append(t.latencies, time.Since(start))
			t.Unlock()
			return true
		case noWait == nil && response.StatusCode == http.StatusTooManyRequests:
			t.Lock()
			t.refused++
			t.Unlock()
			pause(ctx, time.Duration(wait)*time.Second)
		default:
			t.fail(cmp.Or(err, fmt.Errorf("%s: %.200s", response.Status, answer)))
			return false
		}
	}
	return false
}

func (t *tally) fail(err error) {
	t.Lock()
	defer t.Unlock()
	t.failed++
	t.firstError = cmp.Or(t.firstError, err)
}

func (t *tally) sample(s *daemon.Server) {
	mb, err := s.ResidentMB()
	if err != nil {
		t.fail(err)
	}
	t.memory = append(t.memory, mb)
}

func (t *tally) print(baseline float64) {
	fmt.Printf("  answers     %d good, %d refused with 429, %d errors\n", len(t.latencies), t.refused, t.failed)
	if len(t.latencies) == 0 {
		return
	}
	throughput := func(label string, s span) {
		rate := float64(s.pairs) / s.end.Seconds()
		fmt.Printf("  %-11s %d pairs, %.0f pairs/s, %.0f%% of qtr rank\n", label, s.pairs, rate, 100*rate/baseline)
	}
	throughput("first pass", t.firstPass)
	throughput("whole run", t.whole)
	slices.Sort(t.latencies)
	percentile := func(p int) time.Duration { return t.latencies[len(t.latencies)*p/100].Round(time.Millisecond) }
	fmt.Printf("  latency     median %s, 99th percentile %s\n", percentile(50), percentile(99))
	fmt.Printf("  memory, MB  %.0f idle, then %.0f\n", t.memory[0], t.memory[1:])
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
