package tracker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"qtr/internal/web"
)

// maxClosed bounds the issues that a stranger's text can make qtr ask for.
const maxClosed = 10

var (
	// inert is text in which GitHub links nothing, such as a template's example.
	inert = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)<!--.*?(?:-->|$)|```.*?(?:```|$)|`[^`\n]*`")
	})
	closing = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[*_]*:?[*_]*[ \t]+(?:\[[^\]\n]*\]\(|<)?` +
			`(?:#|GH-|` + repoForm + `#|https?://(?:www\.)?([^/\s]+)/` + repoForm + `/issues/)(\d{1,9})\b`)
	})
)

// closedBy returns the issues that the texts close by GitHub's keywords, or else those that were linked by hand.
func (c *Client) closedBy(ctx context.Context, pull *githubPlace, texts []string) ([]string, error) {
	var issues []githubPlace
	for _, text := range texts {
		for _, found := range closing().FindAllStringSubmatch(inert().ReplaceAllString(text, "."), maxClosed) {
			if found[2] == "" || strings.EqualFold(found[2], pull.site.Host) {
				issues = append(issues, githubPlace{repo: cmp.Or(found[1], found[3], pull.repo), number: found[4]})
			}
		}
	}
	if len(issues) == 0 {
		var err error
		if issues, err = c.linkedIssues(ctx, pull); err != nil {
			return nil, fmt.Errorf("cannot ask which issues it closes: %w", err)
		}
	}
	var own, others []string
	seen := map[string]bool{strings.ToLower(pull.repo + "#" + pull.number): true}
	for _, issue := range issues {
		name := issue.repo + "#" + issue.number
		if seen[strings.ToLower(name)] {
			continue
		}
		if seen[strings.ToLower(name)] = true; pull.api != c.github {
			name = pull.site.JoinPath(issue.repo, "issues", issue.number).String()
		}
		if strings.EqualFold(issue.repo, pull.repo) {
			own = append(own, name)
		} else {
			others = append(others, name)
		}
	}
	names := slices.Concat(own, others)
	return names[:min(len(names), maxClosed)], nil
}

const linkedQuery = `query($owner: String!, $name: String!, $number: Int!, $first: Int!) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) {
		closingIssuesReferences(first: $first) { nodes { number repository { nameWithOwner } } } } } }`

// linkedIssues asks GitHub's GraphQL API, which alone knows those links. It answers only a login that may read issues.
func (c *Client) linkedIssues(ctx context.Context, pull *githubPlace) ([]githubPlace, error) {
	address := *pull.api
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/v3") + "/graphql"
	header := c.header(githubKind, &address)
	if header.Get("Authorization") == "" {
		return nil, nil
	}
	owner, name, _ := strings.Cut(pull.repo, "/")
	number, _ := strconv.Atoi(pull.number) // GitHub has answered for it.
	query, err := json.Marshal(map[string]any{"query": linkedQuery, "variables": map[string]any{"owner": owner, "name": name, "number": number, "first": maxClosed}})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(query))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Web.Do(request)
	if status := web.Status(err); status/100 == 4 && status != http.StatusTooManyRequests {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Data struct {
			Repository struct {
				PullRequest struct {
					ClosingIssuesReferences struct {
						Nodes []struct {
							Number     int
							Repository struct{ NameWithOwner string }
						}
					}
				}
			}
		}
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	var issues []githubPlace
	for _, node := range answer.Data.Repository.PullRequest.ClosingIssuesReferences.Nodes {
		if node.Number > 0 { // An issue that the login may not see is null.
			issues = append(issues, githubPlace{repo: node.Repository.NameWithOwner, number: strconv.Itoa(node.Number)})
		}
	}
	return issues, err
}
