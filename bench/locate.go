package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"time"

	"qtr/data/advisory"
	"qtr/internal/jsonl"
	"qtr/locate"
	"qtr/serve/api"
)

// clones yields the name and the folder of each repository in -repos.
func (s setting) clones(yield func(name, dir string) bool) {
	for _, entry := range strings.FieldsFunc(s.repos, func(r rune) bool { return r == ',' }) {
		if name, dir, _ := strings.Cut(entry, "="); !yield(name, dir) {
			return
		}
	}
}

// writeAdvisories gives each repository some advisories, without the references that could name the fix.
func (s setting) writeAdvisories() error {
	type record struct {
		ID          string          `json:"id"`
		Repo        string          `json:"repo"`
		Published   string          `json:"published"`
		Description string          `json:"description"`
		CWE         json.RawMessage `json:"cwe,omitempty"`
		Affected    json.RawMessage `json:"affected,omitempty"`
	}
	for name := range s.clones {
		records, err := jsonl.ReadFile[record](s.advisories)
		if err != nil {
			return err
		}
		var requests []api.LocateRequest
		for _, r := range records {
			if r.Repo == name {
				requests = append(requests, api.LocateRequest{Advisory: r})
			}
		}
		if len(requests) < 2 {
			return fmt.Errorf("%s has too few advisories of %s", s.advisories, name)
		}
		var spread []api.LocateRequest
		for i := 0; i < len(requests); i += 1 + len(requests)/enoughRuns {
			spread, err = append(spread, requests[i]), errors.Join(err, s.writeJSON(advisoryFile(name, len(spread)), requests[i].Advisory))
		}
		if err := errors.Join(err, jsonl.WriteFile(s.path(path.Base(name)+".locate.jsonl"), spread), s.writeJSON(path.Base(name)+".first.json", spread[1])); err != nil {
			return err
		}
	}
	return nil
}

func advisoryFile(name string, n int) string {
	return path.Base(name) + "." + strconv.Itoa(n) + ".advisory.json"
}

func (s setting) locateTrials() (trials []trial) {
	for name, dir := range s.clones {
		short := path.Base(name)
		ask := func(n int) *exec.Cmd {
			return s.command("locate", "--repo", dir, "--advisory", s.path(advisoryFile(name, n)))
		}
		// A later answer is to an advisory not asked before, with only the index in the cache.
		index := func() error {
			_, err := s.inGo(s.forget, "index:"+name)()
			return err
		}
		trials = append(trials,
			trial{"index", short, goPackage, false, s.inGo(s.forget, "index:"+name)},
			trial{"locate, first", short, http1, false, after(s.forget, s.overHTTP("locate", short+".first.json", false, "--repo", dir))},
			trial{"locate, first", short, commandLine, false, process(s.forget, ask(1))},
			trial{"locate, first", short, "*git log -p -U0*", true, process(nil, exec.Command("git", "-C", dir, "log", "-p", "-U0", "--branches", "--tags"))},
			trial{"locate, later", short, goPackage, false, after(index, s.inGo(nil, "locate:"+name))},
			trial{"locate, later", short, http1, false, after(index, s.overHTTP("locate", short+".locate.jsonl", false, "--repo", dir))},
			trial{"locate, later", short, commandLine, false, after(index, func() (measurement, error) {
				requests, err := jsonl.ReadFile[json.RawMessage](s.path(short + ".locate.jsonl"))
				if err != nil {
					return measurement{}, err
				}
				return repeat(len(requests), func(n int) (measurement, error) {
					m, _, err := measureOnce(ask(n))
					return m, err
				})
			})})
	}
	return trials
}

// callLocate times opening the repository for the feature "index", and else the median answer.
func (s setting) callLocate(ctx context.Context, feature, wanted string) (time.Duration, error) {
	var source string
	for name, dir := range s.clones {
		if name == wanted {
			source = dir
		}
	}
	start := time.Now()
	repo, err := locate.OpenRepository(ctx, source)
	if err != nil || feature == "index" {
		return time.Since(start), err
	}
	model, err := locate.Open("")
	if err != nil {
		return 0, err
	}
	requests, err := jsonl.ReadFile[struct{ Advisory json.RawMessage }](s.path(path.Base(wanted) + ".locate.jsonl"))
	if err != nil {
		return 0, err
	}
	return timeEach(requests, false, func(request struct{ Advisory json.RawMessage }) error {
		advisories, err := advisory.Decode(request.Advisory)
		if err == nil {
			_, err = model.Locate(ctx, repo, advisories[0], locate.Options{Top: locate.DefaultTop})
		}
		return err
	})
}
