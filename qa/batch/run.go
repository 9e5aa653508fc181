package batch

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"qtr/data/candidate"
	"qtr/internal/parallel"
)

// MaxBugBytes bounds the candidates of one bug, which are in memory together.
const MaxBugBytes = 256 << 20

// minBugsInHand keeps a small machine busy while some bugs wait for git or an LLM.
const minBugsInHand = 4

// Run ranks the groups on every core, and hands their rows to emit one group at a time, in order.
// Only the patches of the bugs in hand are in memory.
func (r Ranker) Run(ctx context.Context, set *candidate.Set, groups []candidate.Group, emit func(candidate.Group, []Row) error) error {
	for _, group := range groups {
		size := 0
		for _, c := range group.Candidates {
			size += c.Size()
		}
		if size > MaxBugBytes && group.Err == nil {
			return fmt.Errorf("the candidates of %s are past the limit of %d MiB for one bug; leave out the largest", group.Name, MaxBugBytes>>20)
		}
	}
	var (
		lock    sync.Mutex
		waiting = map[int][]Row{}
		next    int
	)
	return parallel.Limited(ctx, len(groups), max(minBugsInHand, r.InHand, runtime.GOMAXPROCS(0)), func(ctx context.Context, i int) error {
		rows, err := r.Group(ctx, set, groups[i])
		if err != nil {
			return err
		}
		lock.Lock()
		defer lock.Unlock()
		waiting[i] = rows
		for rows, ready := waiting[next]; ready; rows, ready = waiting[next] {
			delete(waiting, next)
			if err := emit(groups[next], rows); err != nil {
				return err
			}
			next++
		}
		return nil
	})
}
