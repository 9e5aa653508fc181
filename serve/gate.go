package serve

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"
)

// Limits on bodies, in bytes.
const (
	maxBody    = 32 << 20
	maxJobBody = 128 << 20
	// maxBodies is for all requests in flight together.
	maxBodies = maxJobBody + maxBody
)

// maxStreams is the most readers of job results at once.
const maxStreams = 256

// A gate bounds the requests in flight, and so the server's memory.
type gate struct {
	// admitted and working each hold one value for a request.
	admitted, working chan struct{}
	bytes, streams    *semaphore.Weighted
}

func newGate(concurrency, queue int) *gate {
	return &gate{
		admitted: make(chan struct{}, concurrency+queue),
		working:  make(chan struct{}, concurrency),
		bytes:    semaphore.NewWeighted(maxBodies),
		streams:  semaphore.NewWeighted(maxStreams),
	}
}

// admit lets a request in, and reads its body, if there is room for both.
func (g *gate) admit(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	select {
	case g.admitted <- struct{}{}:
		defer func() { <-g.admitted }()
	default:
		writeProblem(w, http.StatusTooManyRequests, errBusy.Error())
		return
	}
	share := &share{budget: g.bytes}
	defer share.release()
	if refusal := bufferBody(w, r, ctx.Operation().MaxBodyBytes, share); refusal != nil {
		writeProblem(w, refusal.GetStatus(), refusal.Error())
		return
	}
	next(ctx)
}

// drain waits, up to a limit, until no request is being judged. It lets no further one start.
func (g *gate) drain(limit time.Duration) {
	deadline := time.After(limit)
	for range cap(g.working) {
		select {
		case g.working <- struct{}{}:
		case <-deadline:
			return
		}
	}
}

// A share is one request's part of the budget for bodies.
type share struct {
	budget        *semaphore.Weighted
	written, held int64
}

func (s *share) growTo(total int64) error {
	if total > s.held {
		if !s.budget.TryAcquire(total - s.held) {
			return errBusy
		}
		s.held = total
	}
	return nil
}

// Write charges for a body whose length was not known ahead.
func (s *share) Write(p []byte) (int, error) {
	s.written += int64(len(p))
	return len(p), s.growTo(s.written)
}

func (s *share) release() { s.budget.Release(s.held) }

// inTurn calls work once one of the places for judging is free.
func inTurn[In, Out any](ctx context.Context, g *gate, work func(context.Context, In) (Out, error), in In) (out Out, err error) {
	select {
	case g.working <- struct{}{}:
		defer func() { <-g.working }()
		return work(ctx, in)
	case <-ctx.Done():
		return out, ctx.Err()
	}
}
