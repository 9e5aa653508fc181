package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"qtr/internal/progress"
)

const (
	maxAttempts = 4
	// maxWait allows the minute that GitHub's secondary limit asks for.
	maxWait = 65 * time.Second
)

// A ThrottleError reports a server that asks for a longer wait than qtr makes.
type ThrottleError struct {
	Err  error
	Wait time.Duration
}

func (e *ThrottleError) Error() string {
	return fmt.Sprintf("%v and limits requests; try again in %s", e.Err, e.Wait.Round(time.Second))
}

func (e *ThrottleError) Unwrap() error { return e.Err }

// retrying tries a request again after each fault that may pass.
func (c Client) retrying(request *http.Request, try func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	ctx := request.Context()
	backoff := cmp.Or(c.Backoff, 250*time.Millisecond)
	for attempt := 1; ; attempt++ {
		response, err := try(request)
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

// retryAfter says whether a fault may pass, and how long to wait. A refused
// connection, an unknown host and a timeout are final: retrying them only makes the user wait.
func retryAfter(err error, backoff time.Duration) (time.Duration, bool) {
	status, ok := errors.AsType[*StatusError](err)
	if !ok {
		return backoff, errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	wait, asked := askedWait(status)
	switch code := status.Code; {
	case bytes.Contains(status.Body, []byte("insufficient_quota")):
		return 0, false
	case code == http.StatusForbidden: // GitHub throttles with 403 too.
		return wait, asked
	case code != http.StatusRequestTimeout && code != http.StatusTooManyRequests && (code < 500 || code == http.StatusNotImplemented):
		return 0, false
	case asked:
		return wait, true
	}
	return backoff, true
}

func askedWait(status *StatusError) (time.Duration, bool) {
	header := status.Header
	if wait, ok := duration(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := duration(header.Get("Retry-After"), time.Second); ok {
		return wait, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date)), true
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		if reset > 1e11 { // OpenRouter counts milliseconds.
			reset /= 1000
		}
		return max(0, time.Until(time.Unix(reset, 0))), true
	}
	if bytes.Contains(status.Body, []byte("secondary rate limit")) {
		return time.Minute, true
	}
	if bytes.Contains(status.Body, []byte("Loading model")) { // llama.cpp, just after it starts.
		return 10 * time.Second, true
	}
	return 0, false
}

func duration(number string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(number, 64)
	if err != nil || !(count >= 0) {
		return 0, false
	}
	return time.Duration(min(count, 1e9) * float64(unit)), true
}
