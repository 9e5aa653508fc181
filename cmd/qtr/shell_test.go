package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// shell runs a script in dir, with more environment, and returns what it printed.
func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "/bin/sh", "-ec", script)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// shellBlocks returns the scripts in a page of the manual.
func shellBlocks(t *testing.T, page string) (scripts []string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(contentOf(t, page), -1) {
		scripts = append(scripts, block[1])
	}
	return scripts
}

// inShell runs a script in which "$@" is qtr with the given arguments.
func inShell(t *testing.T, script string, args ...string) outcome {
	t.Helper()
	program := qtrProcess(t, args...)
	process := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-c", script, "sh"}, program.Args...)...)
	var stdout, stderr strings.Builder
	process.Env, process.Stdout, process.Stderr = program.Env, &stdout, &stderr
	_ = process.Run() // The outcome holds its status.
	return outcome{process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}
