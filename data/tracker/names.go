package tracker

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"qtr/data/defects4j"
	"qtr/internal/web"
)

// ErrUnknownName reports a name that has the form of no tracker's.
var ErrUnknownName = errors.New("not a Jira key (LANG-822), a Defects4J id (Lang-7), owner/repo#12 or an issue's URL")

// A target is where a name leads: a bug of Defects4J, or an address in a tracker's API.
type target struct {
	benchmark *defects4j.Bug
	kind      kind
	api       *url.URL
	key, page string
	github    *githubPlace
}

// A githubPlace is a numbered issue or pull request on one GitHub.
type githubPlace struct {
	api, site    *url.URL
	repo, number string
}

type nameForms struct {
	benchmark, key, shorthand                           *regexp.Regexp
	jira, jiraRoot, github, sourceForge, code, codeJSON *regexp.Regexp
}

const repoForm = `([\w-][\w.-]*/\.?[\w-][\w.-]*)`

var forms = sync.OnceValue(func() nameForms {
	const key = `([A-Za-z][A-Za-z0-9_]*-\d+)`
	return nameForms{
		benchmark:   regexp.MustCompile(`^([A-Za-z]+)([-_ ])(\d{1,9})(b?)$`),
		key:         regexp.MustCompile(`^` + key + `$`),
		shorthand:   regexp.MustCompile(`^` + repoForm + `#(\d+)$`),
		jira:        regexp.MustCompile(`/(?:browse|rest/api/\w+/issue|projects/\w+/(?:issues|queues/\w+/\d+))/` + key + `$`),
		jiraRoot:    regexp.MustCompile(`^(.*?)/(?:jira/(?:software|core|servicedesk)|secure|browse|rest|projects|issues|plugins)(?:/|$)`),
		github:      regexp.MustCompile(`^(?:/api/v3)?(?:/repos)?/` + repoForm + `/(?:issues|pulls?)/(\d+)(?:/\w+)?$`),
		sourceForge: regexp.MustCompile(`^(?:/rest)?(/p/[\w-]+/[\w-]+/(\d+))$`),
		code:        regexp.MustCompile(`^/archive/p/([\w-]+)/issues/(\d+)$`),
		codeJSON:    regexp.MustCompile(`/issues/issue-(\d+)\.json$`),
	}
})

func (c *Client) resolve(name string) (target, error) {
	if strings.Contains(name, "://") {
		return c.resolveURL(name)
	}
	if match := forms().shorthand.FindStringSubmatch(name); match != nil {
		return githubTarget(c.github, c.githubSite(), match[1], match[2]), nil
	}
	if match := forms().benchmark.FindStringSubmatch(name); match != nil {
		project, couldBeKey := defects4j.Project(match[1]), match[2] == "-" && match[4] == ""
		number, _ := strconv.Atoi(match[3]) // At most nine digits.
		bug := &defects4j.Bug{Project: project, Number: number}
		switch {
		case project == "":
		case project == match[1] || !couldBeKey:
			return target{benchmark: bug}, nil
		case name != strings.ToUpper(name):
			return target{}, fmt.Errorf("ambiguous: write %s for the Defects4J bug or %s for the Jira issue", bug.ID(), strings.ToUpper(name))
		}
	}
	if forms().key.MatchString(name) {
		return jiraTarget(c.jira, name), nil
	}
	return target{}, ErrUnknownName
}

func (c *Client) resolveURL(address string) (target, error) {
	page, err := web.ParseURL(address)
	if err != nil {
		return target{}, err
	}
	site := &url.URL{Scheme: page.Scheme, User: page.User, Host: page.Host, Path: "/"}
	if key := cmp.Or(page.Query().Get("selectedIssue"), page.Query().Get("key")); forms().key.MatchString(key) {
		return jiraTarget(jiraSite(site, page.Path), key), nil // A board, or a list of issues.
	}
	if match := forms().jira.FindStringSubmatch(page.Path); match != nil {
		return jiraTarget(jiraSite(site, page.Path), match[1]), nil
	}
	if match := forms().code.FindStringSubmatch(page.Path); match != nil && page.Host == "code.google.com" {
		api, err := url.Parse("https://storage.googleapis.com/google-code-archive/v2/code.google.com/" + match[1] + "/issues/issue-" + match[2] + ".json")
		return target{kind: googleCodeKind, api: api, key: match[2], page: address}, err
	}
	if match := forms().codeJSON.FindStringSubmatch(page.Path); match != nil {
		return target{kind: googleCodeKind, api: page, key: match[1], page: address}, nil
	}
	if match := forms().sourceForge.FindStringSubmatch(page.Path); match != nil {
		return target{kind: sourceForgeKind, api: site.JoinPath("rest", match[1]+"/"), key: match[2], page: address}, nil
	}
	if match := forms().github.FindStringSubmatch(page.Path); match != nil {
		api := c.githubAPIOf(site)
		return githubTarget(api, site, match[1], match[2]), nil
	}
	return target{}, errors.New("not the address of a Jira, GitHub, SourceForge or Google Code issue; save the report as a file instead")
}

// jiraSite keeps the path under which a Jira Server is installed. Cloud's pages lie under /jira, but its API does not.
func jiraSite(host *url.URL, page string) *url.URL {
	match := forms().jiraRoot.FindStringSubmatch(page)
	if match == nil || strings.HasSuffix(host.Hostname(), ".atlassian.net") {
		return host
	}
	return host.JoinPath(match[1])
}

func jiraTarget(site *url.URL, key string) target {
	key = strings.ToUpper(key)
	api := site.JoinPath("rest/api/2/issue", key)
	// Without this list, Jira sends the comments too.
	api.RawQuery = "fields=summary,description"
	return target{kind: jiraKind, api: api, key: key, page: site.JoinPath("browse", key).String()}
}

func githubTarget(api, site *url.URL, repo, number string) target {
	return target{
		kind:   githubKind,
		api:    api.JoinPath("repos", repo, "issues", number),
		key:    repo + "#" + number,
		page:   site.JoinPath(repo, "issues", number).String(),
		github: &githubPlace{api, site, repo, number},
	}
}

// githubSite returns the site that the configured API serves. An API that is
// not laid out as GitHub's own or Enterprise's is taken for a proxy of github.com.
func (c *Client) githubSite() *url.URL {
	if c.github.Path == "/api/v3" {
		return &url.URL{Scheme: c.github.Scheme, Host: c.github.Host, Path: "/"}
	}
	if host, ok := strings.CutPrefix(c.github.Host, "api."); ok {
		return &url.URL{Scheme: c.github.Scheme, Host: host, Path: "/"}
	}
	return &url.URL{Scheme: "https", Host: "github.com", Path: "/"}
}

func (c *Client) githubAPIOf(site *url.URL) *url.URL {
	switch host := strings.TrimPrefix(strings.ToLower(site.Host), "www."); {
	case host == c.githubSite().Host || host == c.github.Host:
		return c.github
	case host == "github.com" || host == "api.github.com":
		return &url.URL{Scheme: "https", Host: "api.github.com", Path: "/"}
	}
	return site.JoinPath("api/v3")
}
