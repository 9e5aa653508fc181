// Package parallel spreads independent work over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// For calls work for 0 to n-1 on every core, and stops at the first error or when ctx ends.
func For(ctx context.Context, n int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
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
