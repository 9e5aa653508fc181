package chat

import (
	"context"
	"errors"
	"net/http"
	"time"

	"qtr/internal/web"
)

// After this many failures in a row, calls fail at once for a while. Otherwise a
// server that stalls would hold a batch for its timeout on every candidate.
const (
	outageFailures = 3
	outagePause    = time.Minute
)

type outage struct {
	failures int
	last     error
	until    time.Time
}

// guard runs a call unless the server is down, and notes how it went.
func (c *Client) guard(ctx context.Context, call func() error) error {
	c.mu.Lock()
	known := c.outage
	c.mu.Unlock()
	if known.failures >= outageFailures && time.Now().Before(known.until) {
		return known.last
	}
	err := call()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case ctx.Err() != nil || errors.Is(err, ErrBudget):
	case err == nil || errors.Is(err, ErrTooLong) || web.Status(err) == http.StatusBadRequest:
		c.outage = outage{}
	default:
		c.outage = outage{c.outage.failures + 1, err, time.Now().Add(outagePause)}
	}
	return err
}
