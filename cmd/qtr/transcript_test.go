package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"qtr/internal/cache"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/transcripts")

// TestTranscripts runs the commands in testdata/transcripts. Each starts with a copy of examples/, and may use
//
//	status N ARG...   to run qtr, which must exit with N
//	mask              to blank out of its last output what a retrained model may change
func TestTranscripts(t *testing.T) {
	bin := folderOfPrograms(t, map[string]string{"qtr": qtrScript()})
	cacheDir, err := cache.Dir()
	if err != nil {
		t.Fatal(err)
	}
	// The first command downloads the encoder, and says so.
	if got := qtr(t, "", "setup"); got.status != 0 {
		t.Fatal(got.stderr)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/transcripts", UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": wantStatus, "mask": mask},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			env.Setenv("QTR_CACHE", cacheDir)
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "QTR_ORT_LIB"} {
				env.Setenv(name, os.Getenv(name))
			}
			env.Vars = append(env.Vars, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS("../../examples"))
		},
	})
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[interface {
		error
		ExitCode() int
	}](ts.Exec("qtr", args[1:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d", got)
	}
}

// mask keeps the layout of the last output. Scores become N, and what the model or a message says goes.
func mask(ts *testscript.TestScript, _ bool, _ []string) {
	output := ts.ReadFile("stdout")
	for _, rule := range [][2]string{
		{`\b[01]\.\d+`, "N"},
		{`(?m)^( +Flag: off-topic.*\n)`, ""},
		{`(?m)^ +(Flag: [\w-]+): .*`, "$1"},
		{`(?m)^(error +\S+): .*`, "$1"},
		{`(?m)^(Attention|Reasons|Description| |- For|- Against).*\n`, ""},
	} {
		output = regexp.MustCompile(rule[0]).ReplaceAllString(output, rule[1])
	}
	fmt.Fprint(ts.Stdout(), output)
}
