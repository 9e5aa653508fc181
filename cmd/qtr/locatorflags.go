package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/internal/git"
	"qtr/locate"
	"qtr/serve/api"
)

// locatorFlags name the repositories in which requests may look for fixes.
type locatorFlags struct {
	command *cobra.Command
	repos   []string
	model   string
	fetch   bool
}

func addLocatorFlags(command *cobra.Command) *locatorFlags {
	f := &locatorFlags{command: command}
	flags := command.Flags()
	flags.StringArrayVar(&f.repos, "repo", nil, "let requests locate fixes in this clone, given as `[NAME=]DIR`; may be repeated")
	flags.StringVar(&f.model, "locate-model", locate.Default, "the `model` of 'qtr locate' to use")
	flags.BoolVar(&f.fetch, "fetch-advisories", false, "let requests look up advisories' ids at OSV and NVD")
	return f
}

func (f *locatorFlags) open(c console) (locator api.Locator, err error) {
	if len(f.repos) == 0 {
		return locator, nil
	}
	locator.Repositories = map[string]*api.Repository{}
	for _, repo := range f.repos {
		name, dir, named := strings.Cut(repo, "=")
		if !named {
			dir = repo
		}
		if git.IsURL(dir) {
			return locator, usageErrorf("--repo takes a folder; clone the repository first")
		}
		if dir, err = filepath.Abs(dir); err != nil {
			return locator, err
		}
		if !named {
			name = strings.TrimSuffix(filepath.Base(dir), ".git")
		}
		if name == "" || locator.Repositories[name] != nil {
			return locator, usageErrorf("--repo %s needs a name of its own; write NAME=DIR", repo)
		}
		if _, err := git.Open(c.Context(), dir); err != nil {
			return locator, err
		}
		locator.Repositories[name] = &api.Repository{Dir: dir}
	}
	if f.fetch {
		locator.Advisories = advisory.NewClient(os.Getenv)
	}
	if locator.LLMWeight, err = givenWeight(f.command); err != nil {
		return locator, err
	}
	locator.Model, err = locate.Open(f.model)
	return locator, err
}
