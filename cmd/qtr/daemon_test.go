package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// TestAsProgram is not a test: it lets the test binary stand in for qtr where a test needs a real process.
func TestAsProgram(t *testing.T) {
	if flag.NArg() == 0 {
		t.Skip("only for child processes")
	}
	os.Args = append([]string{"qtr"}, flag.Args()...)
	main()
}

// qtrProcess returns a command that runs qtr in a process of its own.
func qtrProcess(t *testing.T, args ...string) *exec.Cmd {
	process := exec.CommandContext(t.Context(), os.Args[0], append([]string{"-test.run=^TestAsProgram$", "--"}, args...)...)
	process.Env = append(os.Environ(), "QTR_TOKEN=", "QTR_DATABASE=", "JIRA_URL=")
	return process
}

// A daemon is a running qtr serve or qtr worker.
type daemon struct {
	t       *testing.T
	process *exec.Cmd
	url     string
	log     bytes.Buffer
}

const daemonToken = "open-sesame"

func startDaemon(t *testing.T, args ...string) *daemon {
	t.Helper()
	return startDaemonWith(t, nil, args...)
}

// startDaemonWith adds variables to the daemon's environment.
func startDaemonWith(t *testing.T, env []string, args ...string) *daemon {
	t.Helper()
	isServer := args[0] == "serve"
	if isServer {
		args = append(args, "--addr", "127.0.0.1:0")
	}
	d := &daemon{t: t, process: qtrProcess(t, args...)}
	d.process.Env, d.process.Stderr = append(d.process.Env, env...), &d.log
	stdout, err := d.process.StdoutPipe()
	if err == nil {
		err = d.process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.kill)
	if isServer {
		if _, err := fmt.Fscanf(stdout, "qtr is at %s", &d.url); err != nil {
			d.kill()
			t.Fatalf("qtr %v: %v\n%s", args, err, &d.log)
		}
	}
	return d
}

func (d *daemon) kill() {
	_, _ = d.process.Process.Kill(), d.process.Wait() // It may have ended already.
}

// terminate sends SIGTERM, which must end in status 0, and returns the log.
func (d *daemon) terminate() string {
	d.t.Helper()
	http.DefaultClient.CloseIdleConnections()
	_ = d.process.Process.Signal(syscall.SIGTERM) // Wait says why, if it has ended.
	if err := d.process.Wait(); err != nil {
		d.t.Errorf("after SIGTERM: %v\n%s", err, &d.log)
	}
	return d.log.String()
}

// call posts a body as JSON, or gets the path if it is nil. The request must succeed.
func (d *daemon) call(path string, body any) string {
	d.t.Helper()
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method, data = http.MethodPost, []byte(toJSON(d.t, body))
	}
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.url+path, bytes.NewReader(data))
	if err != nil {
		d.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+daemonToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		d.t.Fatalf("%s: %s, %v: %s", path, response.Status, err, answer)
	}
	return string(answer)
}
