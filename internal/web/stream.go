package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// Stream is Do for a large answer, which the caller reads and closes. Timeout then bounds each
// silence rather than the whole answer, and MaxBytes does not apply.
func (c Client) Stream(request *http.Request) (*http.Response, error) {
	return c.retrying(request, c.open)
}

func (c Client) open(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, patience: c.timeout()}
	body.watchdog = time.AfterFunc(body.patience, func() { cancel(c.stalled(request)) })
	response, err := c.send(request.WithContext(ctx))
	if err != nil {
		body.stop()
		return nil, err
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

// A watchedBody ends its request when nothing has arrived for too long.
type watchedBody struct {
	io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	patience time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(b.patience)
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.watchdog.Stop()
	b.cancel(nil)
}
