package api

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"qtr/data/report"
	"qtr/data/tracker"
)

// A BugFinder looks up the bugs that a request names. The zero value finds none.
//
// The command line follows any path or address. Here a name is only ever a key
// in one of the operator's sources.
type BugFinder struct {
	// Known holds the operator's file of reports.
	Known *report.Set
	// Jira is the address of the one Jira that may be asked, if any.
	Jira string
	// GitHub allows asking Tracker's GitHub.
	GitHub  bool
	Tracker tracker.Client
}

var (
	// Capitals only: Lang-7 is a bug of Defects4J, and LANG-7 is another.
	jiraKey   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Z0-9_]*-\d+$`) })
	githubKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]+/[\w.-]+#\d+$`) })
)

// Sources names the places where bugs are looked up.
func (f BugFinder) Sources() []string {
	sources := []string{}
	if f.Known != nil {
		sources = append(sources, "the server's file of reports")
	}
	if f.Jira != "" {
		sources = append(sources, "Jira (KEY-12)")
	}
	if f.GitHub {
		sources = append(sources, "GitHub (owner/repo#12)")
	}
	return sources
}

func (f BugFinder) find(ctx context.Context, name string) (*report.Report, error) {
	if known, ok := f.Known.Lookup(name); ok {
		return known, nil
	}
	var issue *tracker.Issue
	var err error
	client := f.Tracker
	client.Web.StayOnOrigin = true
	browse := strings.TrimRight(f.Jira, "/") + "/browse/"
	switch key := strings.TrimPrefix(name, browse); {
	case f.Jira != "" && jiraKey().MatchString(key):
		issue, err = client.FetchURL(ctx, browse+key)
	case f.GitHub && githubKey().MatchString(name):
		issue, err = client.Fetch(ctx, name)
	case len(f.Sources()) == 0:
		return nil, errorf(ErrNotFound, "unknown bug %.200q; send its report, as this server looks up none", name)
	default:
		return nil, errorf(ErrNotFound, "unknown bug %.200q; send its report, or a key in %s", name, strings.Join(f.Sources(), " or "))
	}
	if errors.Is(err, tracker.ErrNotFound) || errors.Is(err, tracker.ErrUnknownName) {
		return nil, errorf(ErrNotFound, "%w", err)
	} else if err != nil {
		return nil, errorf(ErrUpstream, "%w", err)
	}
	issue.ID = name
	return &issue.Report, nil
}
