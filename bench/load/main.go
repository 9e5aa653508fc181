// Command load starts qtr serve on loopback, puts it under many clients, and
// compares its throughput with that of qtr rank on the same pairs.
//
//	go run ./bench/load -qtr bin/qtr -bugs bugs.jsonl -candidates candidates.jsonl
//
// It fails if any answer is an error other than 429, or if the server does not stop cleanly.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"qtr/bench/daemon"
)

type options struct {
	qtr, bugs, candidates, endpoints string
	clients                          int
	duration                         time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.qtr, "qtr", "bin/qtr", "the qtr `binary`")
	flag.StringVar(&o.bugs, "bugs", "", "JSON Lines `file` of reports")
	flag.StringVar(&o.candidates, "candidates", "", "JSON Lines `file` of candidates")
	flag.StringVar(&o.endpoints, "endpoints", "rank,score", "the endpoints to load, one after the other, each on a new server")
	flag.IntVar(&o.clients, "clients", 64, "clients at once")
	flag.DurationVar(&o.duration, "duration", time.Minute, "length of the load on each endpoint")
	flag.Parse()
	if o.bugs == "" || o.candidates == "" || o.clients < 1 || o.duration <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	bugs, err := readBugs(ctx, o.bugs, o.candidates)
	if err != nil {
		return err
	}
	pairs := 0
	for _, bug := range bugs {
		pairs += len(bug.Candidates)
	}
	rank := exec.CommandContext(ctx, o.qtr, "rank", "--bugs", o.bugs, "--input", o.candidates, "--format", "jsonl")
	rank.Stderr = os.Stderr
	start := time.Now()
	if err := rank.Run(); err != nil {
		return fmt.Errorf("qtr rank: %w", err)
	}
	baseline := float64(pairs) / time.Since(start).Seconds()
	fmt.Printf("qtr rank: %d pairs of %d bugs, %.0f pairs/s, %.1f CPU s\n", pairs, len(bugs), baseline, cpuSeconds(rank.ProcessState))

	for endpoint := range strings.SplitSeq(o.endpoints, ",") {
		requests, err := requestsFor(endpoint, bugs)
		if err != nil {
			return err
		}
		server, err := daemon.Start(o.qtr)
		if err != nil {
			return err
		}
		tally := apply(ctx, server, "/v1/"+endpoint, requests, o.clients, o.duration)
		stopErr := server.Stop()
		fmt.Printf("\nPOST /v1/%s, %d clients, %s\n", endpoint, o.clients, o.duration)
		tally.print(baseline)
		fmt.Printf("  server      %.1f CPU s\n", cpuSeconds(server.Process.ProcessState))
		if err := errors.Join(ctx.Err(), tally.firstError, stopErr); err != nil {
			return err
		}
	}
	return nil
}

func cpuSeconds(state *os.ProcessState) float64 {
	return (state.UserTime() + state.SystemTime()).Seconds()
}
