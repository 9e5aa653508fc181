// Package tracker fetches bug reports from Jira, GitHub and the archives that Defects4J points to.
package tracker

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"qtr/data/defects4j"
	"qtr/data/report"
	"qtr/internal/cache"
	"qtr/internal/progress"
	"qtr/internal/web"
)

const (
	apacheJira = "https://issues.apache.org/jira"
	githubAPI  = "https://api.github.com"
	// freshFor is how long a report is taken from the cache without asking for edits.
	freshFor = 7 * 24 * time.Hour
	fetched  = cache.Store("reports")
)

// ErrNotFound reports an issue that its tracker does not have, or does not show to this user.
var ErrNotFound = errors.New("no such issue")

// ErrDenied reports an issue that needs a login, or a login that was refused.
var ErrDenied = errors.New("access denied")

// An Issue is a report with its place in a tracker.
type Issue struct {
	report.Report
	// Key is the tracker's present name for the issue, and URL its page.
	Key     string    `json:"key,omitempty"`
	URL     string    `json:"url,omitempty"`
	Fetched time.Time `json:"fetched"`
}

// A Client fetches reports and caches them. It is safe for concurrent use.
type Client struct {
	// Refresh asks the tracker even if the cache has the report.
	Refresh   bool
	Web       web.Client
	Defects4J defects4j.Source

	jira, github *url.URL
	credentials  []credential
}

// A credential is an Authorization header and the one origin that may see it.
type credential struct {
	kind   kind
	origin *url.URL
	header string
}

// New returns a client for a Jira; "" stands for $JIRA_URL or else Apache's.
//
// $JIRA_TOKEN, with $JIRA_EMAIL on Jira Cloud, belongs to $JIRA_URL or, without it, to the Jira
// named here. $GITHUB_TOKEN or $GH_TOKEN belongs to $GITHUB_API_URL or else api.github.com.
func New(jira string) (*Client, error) {
	c := &Client{Defects4J: defects4j.DefaultSource()}
	var err error
	if c.jira, err = web.ParseURL(cmp.Or(jira, os.Getenv("JIRA_URL"), apacheJira)); err != nil {
		return nil, fmt.Errorf("the Jira is %w", err)
	}
	if c.github, err = web.ParseURL(cmp.Or(os.Getenv("GITHUB_API_URL"), githubAPI)); err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL is %w", err)
	}
	if token := strings.TrimSpace(os.Getenv("JIRA_TOKEN")); token != "" {
		header := "Bearer " + token
		if email := os.Getenv("JIRA_EMAIL"); email != "" {
			header = "Basic " + base64.StdEncoding.EncodeToString([]byte(email+":"+token))
		}
		if owner, err := web.ParseURL(cmp.Or(os.Getenv("JIRA_URL"), jira)); err == nil {
			c.credentials = append(c.credentials, credential{jiraKind, owner, header})
		}
	}
	if token := strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))); token != "" {
		c.credentials = append(c.credentials, credential{githubKind, c.github, "Bearer " + token})
	}
	return c, nil
}

// Fetch returns the issue that a name stands for: a Jira key, owner/repo#12,
// an issue's address or a Defects4J id. Its ID is that name.
func (c *Client) Fetch(ctx context.Context, name string) (*Issue, error) {
	target, err := c.resolve(name)
	var issue *Issue
	switch {
	case errors.Is(err, ErrUnknownName):
		return nil, err
	case err != nil:
	case target.benchmark != nil:
		issue, err = c.fetchDefects4J(ctx, *target.benchmark)
	default:
		issue, err = c.fetch(ctx, target)
	}
	name = web.WithoutLogin(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	issue.ID = name
	return issue, nil
}

// ErrNoDefects4J reports that a name such as Lang-7 could not be looked up.
var ErrNoDefects4J = errors.New("cannot read Defects4J's list of bugs")

func (c *Client) fetchDefects4J(ctx context.Context, wanted defects4j.Bug) (*Issue, error) {
	bugs, err := c.Defects4J.Bugs(ctx, wanted.Project)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoDefects4J, err)
	}
	for _, bug := range bugs {
		if bug.Number != wanted.Number {
			continue
		}
		issue := new(Issue)
		if bug.URL != "" {
			if issue, err = c.FetchURL(ctx, bug.URL); err != nil {
				return nil, fmt.Errorf("its report %s: %w", bug.TrackerID, err)
			}
		}
		issue.FailingTests, err = c.Defects4J.FailingTests(ctx, bug)
		return issue, err
	}
	return nil, fmt.Errorf("%w in Defects4J; a Jira key is written in capitals (%s)", ErrNotFound, strings.ToUpper(wanted.ID()))
}

// FetchURL returns the issue at an address.
func (c *Client) FetchURL(ctx context.Context, address string) (*Issue, error) {
	target, err := c.resolveURL(address)
	if err != nil {
		return nil, err
	}
	return c.fetch(ctx, target)
}

func (c *Client) fetch(ctx context.Context, target target) (*Issue, error) {
	key := cache.Key("1", target.api.String())
	stored := new(Issue)
	known := !c.Refresh && fetched.GetJSON(key, stored)
	if known && time.Since(stored.Fetched) < freshFor {
		return stored, nil
	}
	issue, err := c.ask(ctx, target)
	if err != nil {
		if !known || ctx.Err() != nil || errors.Is(err, ErrNotFound) {
			return nil, err
		}
		progress.Printf(ctx, "using the report as fetched on %s: %v", stored.Fetched.Format(time.DateOnly), err)
		return stored, nil
	}
	fetched.PutJSON(key, issue)
	return issue, nil
}

func (c *Client) ask(ctx context.Context, target target) (*Issue, error) {
	body, err := c.get(ctx, target.kind, target.api, "")
	if errors.Is(err, errUnreachable) {
		return nil, fmt.Errorf("%w, or pass the report as a file", err)
	} else if err != nil {
		return nil, err
	}
	issue, err := services[target.kind].decode(body)
	if err != nil || issue.Title == "" {
		return nil, strangeAnswer(target.kind, target.api, "an issue")
	}
	issue.Key = cmp.Or(issue.Key, target.key)
	issue.URL, issue.Fetched = web.WithoutLogin(target.page), time.Now()
	return issue, nil
}
