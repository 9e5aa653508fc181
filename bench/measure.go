package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Runs are repeated until there are this many, or they have taken this long.
const (
	enoughRuns = 21
	enoughTime = 10 * time.Second
)

// A measurement is a median time, and the most memory that the process doing the work held.
type measurement struct {
	elapsed time.Duration
	peakMB  float64
}

func (m measurement) time() string {
	if m.elapsed < time.Second {
		return fmt.Sprintf("%.3g ms", m.elapsed.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", m.elapsed.Seconds())
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func peakMB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}

// measureOnce returns what the command printed last on standard error, too.
func measureOnce(command *exec.Cmd) (measurement, string, error) {
	var log strings.Builder
	command.Stderr = &log
	start := time.Now()
	if err := command.Run(); err != nil {
		return measurement{}, "", fmt.Errorf("%s: %w\n%s", command, err, log.String())
	}
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	return measurement{time.Since(start), peakMB(command.ProcessState)}, lines[len(lines)-1], nil
}

// repeat takes the median of up to limit runs.
func repeat(limit int, run func(n int) (measurement, error)) (m measurement, err error) {
	var times []time.Duration
	for start := time.Now(); len(times) < limit && time.Since(start) < enoughTime; {
		one, err := run(len(times))
		if err != nil {
			return m, err
		}
		times, m.peakMB = append(times, one.elapsed), max(m.peakMB, one.peakMB)
	}
	m.elapsed = median(times)
	return m, nil
}

// after times a run once a preparation, which may be nil, is done.
func after(prepare func() error, run func() (measurement, error)) func() (measurement, error) {
	if prepare == nil {
		return run
	}
	return func() (measurement, error) {
		if err := prepare(); err != nil {
			return measurement{}, err
		}
		return run()
	}
}

// process times whole new processes. It calls before, if given, ahead of each.
func process(before func() error, command *exec.Cmd) func() (measurement, error) {
	once := after(before, func() (measurement, error) {
		m, _, err := measureOnce(exec.Command(command.Path, command.Args[1:]...))
		return m, err
	})
	return func() (measurement, error) {
		return repeat(enoughRuns, func(int) (measurement, error) { return once() })
	}
}

// timeEach calls work for each item in turn, and returns the median time of a call or, with total, the sum.
func timeEach[T any](items []T, total bool, work func(T) error) (time.Duration, error) {
	var times []time.Duration
	begin := time.Now()
	for _, item := range items {
		start := time.Now()
		if err := work(item); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	if total {
		return time.Since(begin), nil
	}
	return median(times), nil
}

// inGo runs one of the calls in a process of its own, which reports the time of the call alone.
func (s setting) inGo(before func() error, call string) func() (measurement, error) {
	return after(before, func() (measurement, error) {
		m, reported, err := measureOnce(s.callCommand(call))
		if err == nil {
			m.elapsed, err = time.ParseDuration(reported)
		}
		return m, err
	})
}

func (s setting) callCommand(call string) *exec.Cmd {
	return exec.Command(os.Args[0], "-call", call, "-work", s.work, "-corpus", s.corpus, "-repos", s.repos, "-advisories", s.advisories)
}
