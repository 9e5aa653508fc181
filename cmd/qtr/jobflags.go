package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"qtr/internal/cache"
	"qtr/serve"
	"qtr/serve/jobs"
)

// jobFlags say where jobs are kept, and how this process works on them.
type jobFlags struct {
	database string
	work     jobs.WorkOptions
}

func addJobFlags(command *cobra.Command, databaseUsage string) *jobFlags {
	f := new(jobFlags)
	flags := command.Flags()
	flags.StringVar(&f.database, "database", "", databaseUsage)
	flags.IntVar(&f.work.Concurrency, "workers", runtime.GOMAXPROCS(0), "`number` of jobs' bugs to work on at once")
	flags.DurationVar(&f.work.Lease, "lease", jobs.DefaultLease, "how long this process may be silent before others take over its work")
	flags.DurationVar(&f.work.Grace, "grace", serve.DefaultGrace, "how long work in flight may go on after SIGTERM")
	return f
}

// check also fills in the database from the environment, where a password stays out of process lists.
func (f *jobFlags) check() error {
	f.database = cmp.Or(f.database, os.Getenv("QTR_DATABASE"))
	switch {
	case f.work.Concurrency < 0:
		return usageErrorf("--workers cannot be negative")
	case f.work.Concurrency == 0 && !jobs.IsPostgres(f.database):
		return usageErrorf("with --workers 0 only 'qtr worker' can do jobs, and it needs --database postgres://...")
	case f.work.Lease < time.Second || f.work.Grace <= 0:
		return usageErrorf("--lease must be at least 1s, and --grace above 0")
	}
	return nil
}

// open opens the chosen database, or else the user's own.
func (f *jobFlags) open(ctx context.Context, options jobs.Options) (queue *jobs.Queue, err error) {
	if options.Database = f.database; f.database == "" {
		if options.Database, err = defaultDatabase(); err != nil {
			return nil, err
		}
	}
	queue, err = jobs.Open(ctx, options)
	if errors.Is(err, jobs.ErrInUse) {
		return nil, fmt.Errorf("%w; stop that one, or give this server its own --database", err)
	} else if err != nil {
		return nil, err
	}
	if earlier, err := cache.Dir("jobs"); err == nil && f.database == "" {
		queue.Adopt(ctx, earlier)
	}
	return queue, nil
}

// defaultDatabase is in the XDG state folder, which, unlike the cache, nothing clears.
func defaultDatabase() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for jobs: %w; give --database", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "qtr", "jobs.db"), nil
}
