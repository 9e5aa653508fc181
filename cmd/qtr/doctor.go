package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/cache"
	"qtr/internal/git"
	"qtr/model/ort"
	"qtr/qa"
)

// A check returns what it found, or what is wrong and how to mend it.
type check struct {
	name string
	// optional marks what scoring can do without.
	optional bool
	run      func(ctx context.Context, model string) (string, error)
}

// checks lists what doctor looks at, in order.
func checks(o *doctorOptions) []check {
	return append([]check{
		{"cache", true, checkCache},
		{"git", true, checkGit},
		{"sandbox", true, checkSandbox},
		{"runtime", false, checkRuntime},
		{"encoder", false, checkEncoder},
		{"model", false, checkModel},
	}, o.llm.checks()...)
}

type doctorOptions struct {
	model string
	llm   *llmFlags
}

func newDoctorCommand() *cobra.Command {
	o := new(doctorOptions)
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, without downloading anything",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return runDoctor(command, o) },
	}
	command.Flags().StringVar(&o.model, "model", "default", "check this `model`")
	o.llm = addLLMFlags(command)
	return command
}

func runDoctor(c console, o *doctorOptions) error {
	failed := false
	for _, check := range checks(o) {
		state, found := "skipped", "needs the above"
		if !failed || check.name != "model" {
			var err error
			state = "ok"
			if found, err = check.run(c.Context(), o.model); err != nil && check.optional {
				state, found = "warning", err.Error()
			} else if err != nil {
				state, found, failed = "FAILED", err.Error(), true
			}
		}
		if _, err := fmt.Fprintf(c.OutOrStdout(), "%-8s%-8s%s\n", state, check.name, printable(found)); err != nil {
			return err
		}
	}
	if failed {
		return errors.New("not ready to score offline")
	}
	return nil
}

func checkCache(context.Context, string) (string, error) {
	dir, err := cache.Dir()
	if err != nil {
		return "", err
	}
	probe, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return "", fmt.Errorf("cannot write in %s; run 'qtr setup', or set QTR_CACHE", dir)
	}
	return dir, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func checkGit(ctx context.Context, _ string) (string, error) {
	version, err := git.Version(ctx)
	if err != nil {
		return "", errors.New("not found; locate, --commit, --base and 'data mine' need it")
	}
	return version, nil
}

func checkRuntime(ctx context.Context, _ string) (string, error) {
	path, ok := ort.FindLibrary()
	if !ok {
		return "", errors.New("ONNX Runtime is missing or damaged; run 'qtr setup', or set QTR_ORT_LIB")
	}
	if err := ort.Start(ctx); err != nil {
		return "", err
	}
	return fmt.Sprintf("ONNX Runtime %s, %s", ort.LoadedVersion(), path), nil
}

func checkEncoder(_ context.Context, model string) (string, error) {
	card, err := qa.ReadCard(model)
	if err != nil {
		return "", err
	}
	if !card.Encoder.Downloaded() {
		return "", fmt.Errorf("%s is missing or damaged; run 'qtr setup'", card.Encoder.Source)
	}
	return strings.TrimSpace(card.Encoder.Source + " " + card.Encoder.Revision), nil
}

func checkModel(ctx context.Context, name string) (string, error) {
	model, err := qa.Open(ctx, name)
	if err != nil {
		return "", err
	}
	defer model.Close()
	sample, err := patch.Parse([]byte("--- Range.java\n+++ Range.java\n@@ -1 +1 @@\n-return i < end;\n+return i <= end;\n"))
	if err == nil {
		_, err = model.Score(ctx, &report.Report{Title: "Range leaves out its end"}, qa.Candidate{Patch: sample})
	}
	return model.Name() + " scores a sample patch", err
}
