package parallel

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestFirstFailureStopsTheOthers(t *testing.T) {
	failure := errors.New("failed")
	err := Limited(t.Context(), 1000, 4, func(ctx context.Context, i int) error {
		if i == 3 {
			return failure
		}
		if <-ctx.Done(); i > 3 {
			t.Errorf("item %d began after the failure", i)
		}
		return nil
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func explode(context.Context) error { panic("boom") }

func TestPanicReachesTheCallerWithItsStack(t *testing.T) {
	defer func() {
		if p, _ := recover().(*Panic); p == nil || p.Value != "boom" || !strings.Contains(string(p.Stack), "explode") {
			t.Errorf("recovered %v", p)
		}
	}()
	t.Error(Do(t.Context(), func(ctx context.Context) error { return Do(ctx, explode) }))
}

func TestDistinctWorksOnceForEqualKeys(t *testing.T) {
	var calls atomic.Int32
	lengths, err := Distinct(t.Context(), []string{"a", "bc", "a"}, func(key string) (int, error) {
		calls.Add(1)
		return len(key), nil
	})
	if err != nil || calls.Load() != 2 || !slices.Equal(lengths, []int{1, 2, 1}) {
		t.Errorf("got %v, %v after %d calls", lengths, err, calls.Load())
	}
}
