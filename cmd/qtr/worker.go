package main

import (
	"github.com/spf13/cobra"

	"qtr/serve/jobs"
)

func newWorkerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "worker",
		Short: "Work on the jobs of a server that keeps them in PostgreSQL",
		Long: `Work on the jobs of a server that keeps them in PostgreSQL.

Start any number of workers, on any machines, with the server's flags for the model,
the LLM, the tests, the repositories and the trackers.`,
		Example: "  qtr worker --database postgres://qtr@db/qtr",
		Args:    cobra.NoArgs,
	}
	serviceFlags := addServiceFlags(command)
	jobFlags := addJobFlags(command, "the server's PostgreSQL `URL` (default $QTR_DATABASE)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := jobFlags.check(); err != nil {
			return err
		}
		if !jobs.IsPostgres(jobFlags.database) || jobFlags.work.Concurrency == 0 {
			return usageErrorf("a worker needs --database postgres://... and --workers above 0; on SQLite, the server does the jobs")
		}
		service, err := serviceFlags.open(command)
		if err != nil {
			return err
		}
		log := serviceFlags.log(command)
		queue, err := jobFlags.open(command.Context(), jobs.Options{Log: log})
		if err != nil {
			return err
		}
		defer queue.Close()
		log.Info("working", "model", service.Scorer.Name(), "version", version)
		jobFlags.work.Rank = service.Rank
		return queue.Work(withoutProgress(command.Context()), jobFlags.work)
	}
	return command
}
