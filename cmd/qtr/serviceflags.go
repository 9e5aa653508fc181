package main

import (
	"cmp"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"qtr/serve/api"
)

// serviceFlags name all that requests may use: the model, the repositories, and where bugs are looked up.
type serviceFlags struct {
	model    *modelFlags
	tracker  *trackerFlags
	locator  *locatorFlags
	bugs     string
	github   bool
	logLevel *choice
}

func addServiceFlags(command *cobra.Command) *serviceFlags {
	f := &serviceFlags{model: addModelFlags(command), tracker: addTrackerFlags(command), locator: addLocatorFlags(command)}
	flags := command.Flags()
	flags.Lookup("jira").Usage = "let requests look up keys in the Jira at this `URL` (default $JIRA_URL, or none)"
	flags.StringVar(&f.bugs, "bugs", "", "let requests look up ids in this JSON Lines `file` of reports")
	flags.BoolVar(&f.github, "github", false, "let requests look up owner/repo#12 on GitHub, or at $GITHUB_API_URL")
	f.logLevel = addChoice(command, "log-level", "least level of the JSON log on standard error", "info", "debug", "warn", "error")
	return f
}

func (f *serviceFlags) open(c console) (*api.Service, error) {
	client, err := f.tracker.client()
	if err != nil {
		return nil, err
	}
	service := &api.Service{Bugs: api.BugFinder{Jira: cmp.Or(f.tracker.jira, os.Getenv("JIRA_URL")), GitHub: f.github, Tracker: *client}}
	service.RunsCode = f.model.run.enabled()
	if service.Locator, err = f.locator.open(c); err != nil {
		return nil, err
	}
	if f.bugs != "" {
		if service.Bugs.Known, err = readReports(c, f.bugs); err != nil {
			return nil, err
		}
	}
	if service.LLM, err = f.model.llm.client(); err != nil {
		return nil, err
	}
	service.Scorer, err = f.model.open(c)
	return service, err
}

func (f *serviceFlags) log(c console) *slog.Logger {
	var level slog.Level
	cobra.CheckErr(level.UnmarshalText([]byte(f.logLevel.value)))
	return slog.New(slog.NewJSONHandler(c.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
}
