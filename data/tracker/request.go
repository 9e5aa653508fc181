package tracker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"qtr/internal/web"
)

const (
	githubVersionHeader = "X-GitHub-Api-Version"
	githubVersion       = "2022-11-28"
)

var errUnreachable = errors.New("try again later")

// header holds the login for an address, if it has one.
func (c *Client) header(kind kind, address *url.URL) http.Header {
	header := http.Header{"Accept": {"application/json"}}
	for _, credential := range c.credentials {
		if credential.kind == kind && web.SameOrigin(credential.origin, address) {
			header.Set("Authorization", credential.header)
		}
	}
	return header
}

// get returns a tracker's answer, or an error that says what to do. GitHub takes a media type, or "" for JSON.
func (c *Client) get(ctx context.Context, kind kind, address *url.URL, mediaType string) ([]byte, error) {
	header := c.header(kind, address)
	if kind == githubKind {
		header.Set("Accept", cmp.Or(mediaType, "application/vnd.github+json"))
		header.Set(githubVersionHeader, githubVersion)
	}
	body, err := c.Web.Get(ctx, address.String(), header)
	// GitHub refuses a version that it has retired with the status of a deleted issue. Without one, it uses its oldest.
	if status := web.Status(err); kind == githubKind && (status == http.StatusGone || status == http.StatusBadRequest) {
		header.Del(githubVersionHeader)
		body, err = c.Web.Get(ctx, address.String(), header)
	}
	login := services[kind].login
	switch status := web.Status(err); {
	case errors.As(err, new(*web.ThrottleError)) || status == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%w; for a higher limit, %s", err, login)
	case status == http.StatusGone:
		return nil, fmt.Errorf("%w at %s: %s", ErrNotFound, address.Host, cmp.Or(serverMessage(err), "it was deleted"))
	case status == http.StatusNotFound:
		return nil, fmt.Errorf("%w at %s; check the name or, if it is private, %s", ErrNotFound, address.Host, login)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, fmt.Errorf("%w: %w; %s", ErrDenied, err, login)
	case err != nil:
		return nil, fmt.Errorf("%w; %w", err, errUnreachable)
	}
	return body, nil
}

// serverMessage quotes the reason that GitHub gives for a status.
func serverMessage(err error) string {
	var answer struct{ Message string }
	if status, ok := errors.AsType[*web.StatusError](err); !ok || json.Unmarshal(status.Body, &answer) != nil || answer.Message == "" {
		return ""
	}
	return fmt.Sprintf("%.200q", answer.Message)
}

func strangeAnswer(kind kind, address *url.URL, wanted string) error {
	return fmt.Errorf("%s answered with something other than %s, perhaps a login page; check the address, or %s", address.Host, wanted, services[kind].login)
}
