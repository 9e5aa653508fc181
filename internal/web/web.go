// Package web calls outside services that may stall, throttle or answer rubbish.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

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
	return c.retrying(request, c.fetch)
}

func (c Client) timeout() time.Duration { return cmp.Or(c.Timeout, 30*time.Second) }

func (c Client) stalled(request *http.Request) error {
	return fmt.Errorf("%s did not answer within %s", request.URL.Host, c.timeout())
}

func (c Client) fetch(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeoutCause(request.Context(), c.timeout(), c.stalled(request))
	defer cancel()
	request = request.WithContext(ctx)
	response, err := c.send(request)
	if err != nil {
		return nil, err
	}
	body, err := c.readBody(request, response)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

// send makes one attempt, and returns a successful answer with its body unread.
func (c Client) send(original *http.Request) (*http.Response, error) {
	request := original.Clone(original.Context())
	request.Header.Set("User-Agent", "qtr")
	if original.GetBody != nil {
		var err error
		if request.Body, err = original.GetBody(); err != nil {
			return nil, err
		}
	}
	response, err := (&http.Client{CheckRedirect: c.checkRedirect}).Do(request)
	if err != nil {
		return nil, explain(request, err)
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	body, err := c.readBody(request, response)
	return nil, cmp.Or[error](err, &StatusError{request.URL.Host, response.StatusCode, response.Header, body})
}

func (c Client) readBody(request *http.Request, response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := text.ReadAll(response.Body, cmp.Or(c.MaxBytes, 32<<20))
	if err != nil {
		return nil, explain(request, err)
	}
	return body, nil
}

// explain words a failure of the transport with the host alone, since the full address may hold a secret.
func explain(request *http.Request, err error) error {
	if detailed, ok := errors.AsType[*url.Error](err); ok {
		err = detailed.Err
	}
	switch ctx := request.Context(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, new(*text.LimitError)):
		return fmt.Errorf("the answer of %s is %w", request.URL.Host, err)
	}
	return fmt.Errorf("cannot reach %s: %w", request.URL.Host, err)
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
	case first.Method != http.MethodGet && first.Method != http.MethodHead || c.StayOnOrigin:
		return fmt.Errorf("it redirects to %s://%s; give that address if you trust it", next.URL.Scheme, next.URL.Host)
	}
	maps.DeleteFunc(next.Header, func(name string, _ []string) bool {
		return name != "Accept" && name != "Accept-Encoding" && name != "User-Agent"
	})
	return nil
}
