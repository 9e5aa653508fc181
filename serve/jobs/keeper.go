package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// eraseInterval is how long a deleted patch may stay in a SQLite file. Erasing after every bug would slow jobs down.
const eraseInterval = time.Second

// A keeper does a working process's housekeeping. River alone rescues a killed worker's
// tasks only once the longest task could have ended; leases let it happen in seconds.
type keeper struct {
	*Queue
	id    string
	lease time.Duration
	// inHand holds the starts that this process is working on.
	inHand sync.Map
	// loose are its starts that were running, but not in hand, at the last look.
	loose map[start]bool
	// renewed is when it last renewed its lease, and steady since when it has done so on time.
	renewed, steady time.Time
}

// A start is one attempt at one of River's jobs.
type start struct {
	job     int64
	attempt int
}

func startOf(job *rivertype.JobRow) start { return start{job.ID, job.Attempt} }

// join takes out a lease and keeps house until leave is called.
func (k *keeper) join(ctx context.Context) (leave func(), err error) {
	if !k.db.isPostgres() {
		// The file is ours alone, so its earlier workers are dead.
		if _, err := k.db.ExecContext(ctx, "DELETE FROM qtr_worker"); err != nil {
			return nil, err
		}
	}
	if err := k.keepHouse(ctx); err != nil {
		return nil, err
	}
	keeping, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		every(keeping, k.lease/3, func() {
			if err := k.keepHouse(keeping); err != nil && keeping.Err() == nil {
				k.options.Log.Error("job database failed", "error", err)
			}
		})
	})
	group.Go(func() { every(keeping, eraseInterval, func() { k.db.erase(keeping) }) })
	return func() { stop(); group.Wait() }, nil
}

func (k *keeper) keepHouse(ctx context.Context) error {
	// A connection that has died unnoticed must not hold up the next renewal for ever.
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err := k.db.ExecContext(ctx, "INSERT INTO qtr_worker VALUES ($1, "+k.db.now+" + $2) ON CONFLICT (id) DO UPDATE SET expires = excluded.expires",
		k.id, k.lease.Seconds())
	if err != nil {
		return err
	}
	// After an outage every lease has lapsed, so the others get time to renew theirs.
	if time.Since(k.renewed) > k.lease*2/3 {
		k.steady = time.Now()
	}
	k.renewed = time.Now()
	var workersErr error
	if time.Since(k.steady) > k.lease/2 {
		_, workersErr = k.db.ExecContext(ctx, "DELETE FROM qtr_worker WHERE expires < "+k.db.now)
	}
	_, jobsErr := k.db.ExecContext(ctx, "DELETE FROM qtr_job WHERE finished + retention < "+k.db.now)
	return errors.Join(workersErr, jobsErr, k.rescue(ctx))
}

// rescue puts back the tasks of workers that have no lease, and those of this one whose end
// River could not record. Should one be at work after all, it is judged twice and stored once.
func (k *keeper) rescue(ctx context.Context) error {
	running, err := k.inserter.JobList(ctx, river.NewJobListParams().Queues(queueName).States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	wasLoose := k.loose
	k.loose = map[start]bool{}
	for _, job := range running.Jobs {
		owner := job.AttemptedBy[len(job.AttemptedBy)-1]
		if _, working := k.inHand.Load(startOf(job)); owner == k.id && !working {
			if k.loose[startOf(job)] = true; wasLoose[startOf(job)] {
				owner = ""
			}
		}
		// River's own JobRetry leaves running jobs alone.
		result, err := k.db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE id = $1 AND state = 'running' AND attempt = $2
			AND NOT EXISTS (SELECT 1 FROM qtr_worker WHERE id = $3)`, job.ID, job.Attempt, owner)
		if err != nil {
			return err
		}
		if rescued, _ := result.RowsAffected(); rescued > 0 {
			k.options.Log.Warn("took back a task from a lost worker", "task", job.ID)
		}
	}
	return nil
}
