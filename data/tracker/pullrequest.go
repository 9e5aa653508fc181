package tracker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"sync"

	"qtr/internal/web"
)

// A PullRequest is a proposed change on GitHub.
type PullRequest struct {
	// Name is "owner/repo#34", and URL its page.
	Name, URL, Title string
	// Diff leads from BaseCommit, where the branch left its target, to HeadCommit.
	Diff                   []byte
	BaseCommit, HeadCommit string
	// Closes names the issues that it closes, as [Client.Fetch] takes them. Those of its own repository come first.
	Closes []string
}

var commitID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{7,64}$`) })

// PullRequest fetches "owner/repo#34" or a pull request's address. It is never cached, since a push changes it.
func (c *Client) PullRequest(ctx context.Context, name string) (*PullRequest, error) {
	target, err := c.resolve(name)
	name = web.WithoutLogin(name)
	if err != nil || target.github == nil {
		return nil, fmt.Errorf("%s is neither owner/repo#34 nor the address of a pull request on GitHub", name)
	}
	pull, err := c.pullRequest(ctx, target.github)
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("%s: no such pull request at %s; check that it is not an issue or, if it is private, %s", name, target.api.Host, services[githubKind].login)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return pull, nil
}

func (c *Client) pullRequest(ctx context.Context, place *githubPlace) (*PullRequest, error) {
	type commit struct{ SHA string }
	var details struct {
		Title, Body string
		Base, Head  commit
	}
	address := place.api.JoinPath("repos", place.repo, "pulls", place.number)
	body, err := c.get(ctx, githubKind, address, "")
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(body, &details) != nil || !commitID().MatchString(details.Base.SHA) {
		return nil, strangeAnswer(githubKind, address, "a pull request")
	}
	pull := &PullRequest{
		Name: place.repo + "#" + place.number, URL: web.WithoutLogin(place.site.JoinPath(place.repo, "pull", place.number).String()),
		Title: details.Title, BaseCommit: details.Base.SHA,
	}
	pull.Diff, err = c.get(ctx, githubKind, address, "application/vnd.github.diff")
	if web.Status(err) == http.StatusNotAcceptable {
		return nil, errors.New("GitHub gives no diff of so large a pull request; check out its branch and judge that")
	} else if err != nil {
		return nil, err
	}
	texts := []string{details.Body, details.Title}
	if commitID().MatchString(details.Head.SHA) {
		pull.HeadCommit = details.Head.SHA
		messages, err := c.compare(ctx, place, pull)
		if err != nil {
			return nil, err
		}
		texts = append(texts, messages...)
	}
	pull.Closes, err = c.closedBy(ctx, place, texts)
	return pull, err
}

// compare moves the base from the target's tip, which may have gone on, to where the diff starts. It returns the commits' messages.
func (c *Client) compare(ctx context.Context, place *githubPlace, pull *PullRequest) (messages []string, err error) {
	var comparison struct {
		MergeBase struct{ SHA string } `json:"merge_base_commit"`
		Commits   []struct{ Commit struct{ Message string } }
	}
	address := place.api.JoinPath("repos", place.repo, "compare", pull.BaseCommit+"..."+pull.HeadCommit)
	body, err := c.get(ctx, githubKind, address, "")
	if errors.Is(err, ErrNotFound) { // The two share no history.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(body, &comparison) != nil || !commitID().MatchString(comparison.MergeBase.SHA) {
		return nil, strangeAnswer(githubKind, address, "a comparison of commits")
	}
	pull.BaseCommit = comparison.MergeBase.SHA
	for _, commit := range comparison.Commits {
		messages = append(messages, commit.Commit.Message)
	}
	return messages, nil
}
