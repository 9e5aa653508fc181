package bench

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"qtr/bench/daemon"
	"qtr/internal/jsonl"
)

var (
	binary = flag.String("qtr", "../bin/qtr", "the qtr `binary`")
	python = flag.String("python", "", "a Python with baseline/requirements.txt; without it, no baselines")
	data   = flag.String("data", "", "the `folder` that holds corpus/ and advisories/")
	clones = flag.String("repos", "", "clones to locate in, as `OWNER/NAME=DIR,...`")
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// ownCache gives a benchmark a cache with only the downloads in it, and returns how to empty it again.
func ownCache(b *testing.B) (forget func()) {
	dir := b.TempDir()
	b.Setenv("QTR_CACHE", dir)
	b.Setenv("ORT_DISABLE_TELEMETRY", "1")
	execute(b, *binary, "setup")
	return func() {
		entries, err := os.ReadDir(dir)
		check(b, err)
		for _, entry := range entries {
			if entry.Name() != "files" && entry.Name() != "encoders" {
				check(b, os.RemoveAll(filepath.Join(dir, entry.Name())))
			}
		}
	}
}

// execute runs a program to its end, and returns its standard error.
func execute(b *testing.B, args ...string) string {
	b.Helper()
	var log strings.Builder
	command := exec.CommandContext(b.Context(), args[0], args[1:]...)
	command.Stderr = &log
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, log.String())
	}
	return log.String()
}

// timeProcess times new processes, each after an untimed preparation, which may be nil.
// GNU time reads their peak memory, because a child of this process would start from this one's.
func timeProcess(b *testing.B, prepare func(), args ...string) {
	peak := 0
	for b.Loop() {
		untimed(b, prepare)
		log := strings.Fields(execute(b, append([]string{"time", "-f", " %M"}, args...)...))
		kilobytes, err := strconv.Atoi(log[len(log)-1])
		check(b, err)
		peak = max(peak, kilobytes)
	}
	b.ReportMetric(float64(peak)*1024, "peak-bytes")
}

func untimed(b *testing.B, work func()) {
	if work != nil {
		b.StopTimer()
		work()
		b.StartTimer()
	}
}

// timeCalls times passes over some inputs. Each pass begins anew with start, untimed, so that no cache answers.
// With each set, the time is that of one call.
func timeCalls[T any](b *testing.B, inputs []T, each bool, start func() (call func(T), stop func())) {
	for b.Loop() {
		var call func(T)
		var stop func()
		untimed(b, func() { call, stop = start() })
		for _, input := range inputs {
			call(input)
		}
		untimed(b, stop)
	}
	if each {
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(inputs)), "ns/op")
	}
}

// posting starts a server, and posts each input to it from one client. It follows a job's results to their end.
func posting[T any](b *testing.B, path string, flags ...string) func() (func(T), func()) {
	return func() (func(T), func()) {
		server, err := daemon.Start(*binary, flags...)
		check(b, err)
		read := func(response *http.Response, err error) string {
			check(b, err)
			defer response.Body.Close()
			if answer, err := io.ReadAll(response.Body); err != nil || response.StatusCode >= http.StatusMultipleChoices {
				b.Fatal(response.Status, string(answer), err)
			}
			return response.Header.Get("Location")
		}
		return func(request T) {
			body, err := json.Marshal(request)
			check(b, err)
			if job := read(server.Client.Post(server.URL+path, "application/json", bytes.NewReader(body))); job != "" { //nolint:bodyclose // read closes it.
				read(server.Client.Get(server.URL + job + "/results")) //nolint:bodyclose // So here.
			}
		}, func() { check(b, server.Stop()) }
	}
}

// save writes values as JSON Lines, and returns the file.
func save[T any](b *testing.B, name string, values ...T) string {
	path := filepath.Join(b.TempDir(), name)
	check(b, jsonl.WriteFile(path, values))
	return path
}
