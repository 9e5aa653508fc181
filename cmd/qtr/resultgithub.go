package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"qtr/qa"
)

// A githubStep is where a step of GitHub Actions leaves its results.
type githubStep struct {
	// log takes workflow commands. summary and outputs are the paths of files to add to, if there are any.
	log              io.Writer
	summary, outputs string
}

func newGitHubStep(log io.Writer) githubStep {
	return githubStep{log, os.Getenv("GITHUB_STEP_SUMMARY"), os.Getenv("GITHUB_OUTPUT")}
}

// report marks each flag on its line, and gives the job its summary and the step its outputs.
func (s githubStep) report(result *qa.Result) error {
	for _, flag := range result.Flags {
		level, properties := "error", "title="+commandProperty("qtr: "+flagCode(flag))
		if flag.Ignored {
			level = "notice"
		}
		if flag.File != "" {
			properties += ",file=" + commandProperty(flag.File)
			if flag.Line > 0 {
				properties += fmt.Sprint(",line=", flag.Line)
			}
		}
		if _, err := fmt.Fprintf(s.log, "::%s %s::%s\n", level, properties, commandText(flag.Text)); err != nil {
			return err
		}
	}
	return s.finish(resultMarkdown(result), fmt.Sprintf("verdict=%s\nscore=%s\n", result.Verdict, numberCell(result.Score)))
}

// skip reports a pull request that closes no issue. Many rightly close none, so that is no failure.
func (s githubStep) skip() error {
	const why = "The pull request closes no issue, so there is no report to judge it against."
	if _, err := fmt.Fprintln(s.log, "::notice title=qtr::"+why); err != nil {
		return err
	}
	return s.finish("## qtr: not judged\n\n"+why+" To name one, write `Fixes #N` in its description.\n", "verdict=none\n")
}

func (s githubStep) finish(summary, outputs string) error {
	return errors.Join(appendTo(s.summary, summary), appendTo(s.outputs, outputs))
}

func appendTo(path, text string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// commandText keeps a stranger's text on one line, where it cannot start a command of its own.
func commandText(text string) string { return strings.ReplaceAll(printable(text), "%", "%25") }

func commandProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(commandText(text))
}
