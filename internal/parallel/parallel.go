// Package parallel spreads independent work over the cores.
//
// A panic in the work is raised again in the caller, as a [*Panic], so that a server can outlive it.
package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Panic is one that began in another goroutine.
type Panic struct {
	Value any
	// Stack is where it began.
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Recovered turns what a deferred function has just recovered into a Panic.
func Recovered(value any) *Panic {
	if earlier, ok := value.(*Panic); ok {
		return earlier
	}
	return &Panic{value, debug.Stack()}
}

var errPanicked = errors.New("panicked")

// Do runs the tasks at once and waits for all. The first to fail ends the others' context, and gives the error.
func Do(ctx context.Context, tasks ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var first atomic.Pointer[Panic]
	for _, task := range tasks {
		group.Go(func() (err error) {
			defer func() {
				if value := recover(); value != nil {
					first.CompareAndSwap(nil, Recovered(value))
					err = errPanicked
				}
			}()
			return task(ctx)
		})
	}
	err := group.Wait()
	if p := first.Load(); p != nil {
		panic(p)
	}
	return err
}

// Limited calls work for 0 to n-1, starting in order, with at most workers calls under way.
// It stops at the first error or when ctx ends.
func Limited(ctx context.Context, n, workers int, work func(ctx context.Context, i int) error) error {
	var next atomic.Int64
	worker := func(ctx context.Context) error {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := work(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	if workers = min(n, workers); workers == 1 {
		return worker(ctx)
	}
	return Do(ctx, slices.Repeat([]func(context.Context) error{worker}, workers)...)
}

// For is Limited with a worker for each core.
func For(ctx context.Context, n int, work func(i int) error) error {
	return Limited(ctx, n, runtime.GOMAXPROCS(0), func(_ context.Context, i int) error { return work(i) })
}

// Distinct returns work's result for each key, and calls it once for keys that are equal.
func Distinct[K comparable, V any](ctx context.Context, keys []K, work func(K) (V, error)) ([]V, error) {
	first := make(map[K]int, len(keys))
	var distinct []int
	for i, key := range keys {
		if _, seen := first[key]; !seen {
			first[key] = i
			distinct = append(distinct, i)
		}
	}
	results := make([]V, len(keys))
	err := For(ctx, len(distinct), func(n int) (err error) {
		results[distinct[n]], err = work(keys[distinct[n]])
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		results[i] = results[first[key]]
	}
	return results, nil
}
