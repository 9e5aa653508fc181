package main

import (
	"cmp"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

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
