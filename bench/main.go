// Command bench times each feature of qtr through each of its interfaces, beside Python
// baselines that do the same work, and prints a Markdown table. 'make bench' runs it.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"qtr/qa/reader"
)

// A setting says where the programs and the inputs are.
type setting struct {
	qtr, python, corpus, repos, advisories string
	// work holds the prepared inputs and a cache of the run's own.
	work string
}

// A trial is one row of the table.
type trial struct {
	feature, input, through string
	// peer marks a baseline, which is compared with the last trial before it that is not one.
	peer bool
	run  func() (measurement, error)
}

func main() {
	var s setting
	flag.StringVar(&s.qtr, "qtr", "bin/qtr", "the qtr `binary`")
	flag.StringVar(&s.python, "python", "", "a Python with bench/baseline/requirements.txt; without it, no baselines")
	flag.StringVar(&s.corpus, "corpus", "", "the corpus `folder`")
	flag.StringVar(&s.repos, "repos", "", "clones to locate in, as `OWNER/NAME=DIR,...`")
	flag.StringVar(&s.advisories, "advisories", "", "JSON Lines `file` with advisories of those clones")
	flag.StringVar(&s.work, "work", "", "`folder` to keep the inputs in (default: a temporary one)")
	only := flag.String("only", "", "run the trials whose \"feature, input, interface\" matches this `pattern`")
	call := flag.String("call", "", "internal: do one piece of in-process work")
	flag.Parse()
	var err error
	if *call != "" {
		err = s.serveCall(*call)
	} else {
		err = s.runAll(*only)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s setting) runAll(only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if s.work == "" {
		if s.work, err = os.MkdirTemp("", "qtr-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(s.work)
	}
	if err := s.prepare(); err != nil {
		return err
	}
	fmt.Println("| Feature | Input | Through | Time | Peak memory | qtr is faster by |\n|---|---|---|--:|--:|--:|")
	var ours time.Duration
	for _, t := range s.trials() {
		if t.run == nil || !chosen.MatchString(t.feature+", "+t.input+", "+t.through) {
			continue
		}
		m, err := t.run()
		if err != nil {
			return fmt.Errorf("%s, %s, %s: %w", t.feature, t.input, t.through, err)
		}
		ratio := ""
		if !t.peer {
			ours = m.elapsed
		} else if ours > 0 {
			ratio = fmt.Sprintf("%.1f×", m.elapsed.Seconds()/ours.Seconds())
		}
		fmt.Printf("| %s | %s | %s | %s | %.0f MB | %s |\n", t.feature, t.input, t.through, m.time(), m.peakMB, ratio)
	}
	return nil
}

// prepare does its work in other processes, because a child's peak memory starts from this one's.
func (s setting) prepare() error {
	for name, value := range map[string]string{"QTR_CACHE": s.path("cache"), "ORT_DISABLE_TELEMETRY": "1"} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	steps := []*exec.Cmd{exec.Command(s.qtr, "setup"), s.callCommand(prepareCall)}
	if encoder := reader.DefaultEncoder; s.python != "" {
		steps = append(steps,
			s.script("prepare.py", s.work, encoder.Source, encoder.Revision, encoder.File, strconv.Itoa(encoder.Layers)),
			s.script("embed_sentence_transformers.py", s.path("small.texts.json")))
	}
	for _, step := range steps {
		if _, _, err := measureOnce(step); err != nil {
			return err
		}
	}
	// The baselines now have their files, and should not be timed asking for newer ones.
	return os.Setenv("HF_HUB_OFFLINE", "1")
}

func (s setting) path(name string) string { return filepath.Join(s.work, name) }

func (s setting) script(name string, args ...string) *exec.Cmd {
	return exec.Command(s.python, append([]string{filepath.Join("bench", "baseline", name)}, args...)...)
}
