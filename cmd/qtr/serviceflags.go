package main

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/data/report"
	"qtr/internal/git"
	"qtr/locate"
	"qtr/serve"
	"qtr/serve/api"
	"qtr/serve/jobs"
)

// serviceFlags name all that requests may use: the model, and where bugs are looked up.
type serviceFlags struct {
	model    *modelFlags
	tracker  *trackerFlags
	bugs     string
	github   bool
	logLevel *choice
}

func addServiceFlags(command *cobra.Command) *serviceFlags {
	f := &serviceFlags{model: addModelFlags(command), tracker: addTrackerFlags(command)}
	flags := command.Flags()
	flags.Lookup("jira").Usage = "let requests look up keys in the Jira at this `URL` (default $JIRA_URL, or none)"
	flags.StringVar(&f.bugs, "bugs", "", "let requests look up ids in this JSON Lines `file` of reports")
	flags.BoolVar(&f.github, "github", false, "let requests look up owner/repo#12 on GitHub, or at $GITHUB_API_URL")
	f.logLevel = addChoice(command, "log-level", "least level of the JSON log on standard error", "info", "debug", "warn", "error")
	return f
}

func (f *serviceFlags) open(command *cobra.Command) (*api.Service, error) {
	client, err := f.tracker.client()
	if err != nil {
		return nil, err
	}
	service := &api.Service{Bugs: api.BugFinder{Jira: cmp.Or(f.tracker.jira, os.Getenv("JIRA_URL")), GitHub: f.github, Tracker: *client}}
	if f.bugs != "" {
		if service.Bugs.Known, err = report.ReadSet(f.bugs, warnSkipped(command)); err != nil {
			return nil, err
		}
	}
	if service.LLM, err = f.model.llm.client(); err != nil {
		return nil, err
	}
	service.Scorer, err = f.model.open(command)
	return service, err
}

func (f *serviceFlags) log(command *cobra.Command) *slog.Logger {
	var level slog.Level
	cobra.CheckErr(level.UnmarshalText([]byte(f.logLevel.value)))
	return slog.New(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
}

// locatorFlags name the repositories in which requests may look for fixes.
type locatorFlags struct {
	repos []string
	model string
	fetch bool
}

func addLocatorFlags(command *cobra.Command) *locatorFlags {
	f := new(locatorFlags)
	flags := command.Flags()
	flags.StringArrayVar(&f.repos, "repo", nil, "let requests locate fixes in this clone, given as `[NAME=]DIR`; may be repeated")
	flags.StringVar(&f.model, "locate-model", locate.Default, "the `model` of 'qtr locate' to use")
	flags.BoolVar(&f.fetch, "fetch-advisories", false, "let requests look up advisories' ids at OSV and NVD")
	return f
}

func (f *locatorFlags) open(command *cobra.Command) (locator api.Locator, err error) {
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
		if _, err := git.Open(command.Context(), dir); err != nil {
			return locator, err
		}
		locator.Repositories[name] = &api.Repository{Dir: dir}
	}
	if f.fetch {
		locator.Advisories = advisory.NewClient()
	}
	locator.Model, err = locate.Open(f.model)
	return locator, err
}

// jobFlags say where jobs are kept, and how this process works on them.
type jobFlags struct {
	database string
	work     jobs.WorkOptions
}

func addJobFlags(command *cobra.Command, databaseUsage string) *jobFlags {
	f := new(jobFlags)
	flags := command.Flags()
	flags.StringVar(&f.database, "database", "", databaseUsage)
	flags.IntVar(&f.work.Concurrency, "workers", runtime.GOMAXPROCS(0), "`number` of jobs' bugs to work on at once")
	flags.DurationVar(&f.work.Lease, "lease", jobs.DefaultLease, "how long this process may be silent before others take over its work")
	flags.DurationVar(&f.work.Grace, "grace", serve.DefaultGrace, "how long work in flight may go on after SIGTERM")
	return f
}

// check also fills in the database from the environment, where a password stays out of process lists.
func (f *jobFlags) check() error {
	f.database = cmp.Or(f.database, os.Getenv("QTR_DATABASE"))
	switch {
	case f.work.Concurrency < 0:
		return usageErrorf("--workers cannot be negative")
	case f.work.Concurrency == 0 && !jobs.IsPostgres(f.database):
		return usageErrorf("with --workers 0 only 'qtr worker' can do jobs, and it needs --database postgres://...")
	case f.work.Lease < time.Second || f.work.Grace <= 0:
		return usageErrorf("--lease must be at least 1s, and --grace above 0")
	}
	return nil
}
