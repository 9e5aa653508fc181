// Package web calls outside services that may stall, throttle or answer rubbish.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"qtr/internal/progress"
	"qtr/internal/text"
)

// A Client bounds the time and size of every answer and retries passing faults.
// Its zero value is ready, and it is safe for concurrent use.
type Client struct {
	// Timeout bounds one attempt, body included. The default is 30 seconds.
	Timeout time.Duration
	// MaxBytes bounds an answer after decompression. The default is 32 MiB.
	MaxBytes int64
	// Backoff is the first wait where the server names none; it then doubles. The default is 250 ms.
	Backoff time.Duration
	// StayOnOrigin refuses every redirect to another origin.
	StayOnOrigin bool
}

// A StatusError is an answer outside 200 to 299.
type StatusError struct {
	Host   string
	Code   int
	Header http.Header
	Body   []byte
}

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code)))
}

// Status returns the status of the *StatusError in err, or 0.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

// Get returns the body at an address. The header, which may be nil, goes to that origin alone.
func (c Client) Get(ctx context.Context, address string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := c.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// Do sends a request that is safe to repeat, and returns an answer whose body is in memory.
// Unlike net/http, it fails on a status outside 200 to 299, with a *StatusError.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	backoff := cmp.Or(c.Backoff, 250*time.Millisecond)
	for attempt := 1; ; attempt++ {
		response, err := c.try(request)
		if err == nil {
			return response, nil
		}
		wait, passing := retryAfter(err, backoff<<(attempt-1))
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case wait > maxWait:
			return nil, &ThrottleError{err, wait}
		case !passing || attempt == maxAttempts:
			return nil, err
		case wait >= 2*time.Second:
			progress.Printf(ctx, "%v; trying again in %s", err, wait.Round(time.Second))
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (c Client) try(original *http.Request) (*http.Response, error) {
	timeout := cmp.Or(c.Timeout, 30*time.Second)
	ctx, cancel := context.WithTimeout(original.Context(), timeout)
	defer cancel()
	request := original.Clone(ctx)
	request.Header.Set("User-Agent", "qtr")
	if original.GetBody != nil {
		var err error
		if request.Body, err = original.GetBody(); err != nil {
			return nil, err
		}
	}
	host := request.URL.Host
	var body []byte
	response, err := (&http.Client{CheckRedirect: c.checkRedirect}).Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = text.ReadAll(response.Body, cmp.Or(c.MaxBytes, 32<<20))
	}
	if detailed, ok := errors.AsType[*url.Error](err); ok {
		err = detailed.Err // The full address may hold a secret.
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not answer within %s", host, timeout)
	case errors.As(err, new(*text.LimitError)):
		return nil, fmt.Errorf("the answer of %s is %w", host, err)
	case err != nil:
		return nil, fmt.Errorf("cannot reach %s: %w", host, err)
	case response.StatusCode/100 != 2:
		return nil, &StatusError{host, response.StatusCode, response.Header, body}
	}
	answer := *response
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return &answer, nil
}

// checkRedirect keeps what the caller sent from any other origin. net/http alone
// would pass tokens to other ports and to subdomains, and bodies to anyone.
func (c Client) checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) >= 10:
		return errors.New("too many redirects")
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from https to http")
	case SameOrigin(first.URL, next.URL):
		return nil
	case first.Method != http.MethodGet || c.StayOnOrigin:
		return fmt.Errorf("it redirects to %s://%s; give that address if you trust it", next.URL.Scheme, next.URL.Host)
	}
	next.Header = http.Header{"Accept": first.Header["Accept"], "User-Agent": first.Header["User-Agent"]}
	return nil
}

// SameOrigin reports whether two addresses share scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// ParseURL parses an http or https address, less any slash at its end.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("not an address that starts with http:// or https://")
	}
	parsed.Path = strings.TrimRight(parsed.Path, "/")
	return parsed, nil
}
