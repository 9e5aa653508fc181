package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"qtr/internal/progress"
	"qtr/serve"
	"qtr/serve/jobs"
)

type serveFlags struct {
	address string
	server  serve.Config
	queue   jobs.Options
	service *serviceFlags
	jobs    *jobFlags
}

func newServeCommand() *cobra.Command {
	f := new(serveFlags)
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the HTTP API and the web page",
		Long: `Run the HTTP API, the web page and background jobs.

With --run, or an address other than loopback, it needs a bearer token in QTR_TOKEN.
Requests can use only the reports, trackers and repositories that these flags name.`,
		Example: `  qtr serve
  QTR_TOKEN=$(openssl rand -hex 24) qtr serve --addr 0.0.0.0:8080 --database postgres://qtr@db/qtr`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.address, "addr", "127.0.0.1:8080", "`host:port` to listen on; port 0 takes a free one")
	flags.IntVar(&f.server.Concurrency, "concurrency", 0, "`number` of requests to judge at once (default twice the cores)")
	flags.IntVar(&f.server.Queue, "queue", serve.DefaultQueue, "`number` of requests that may wait; further ones get 429")
	flags.IntVar(&f.queue.MaxPending, "job-queue", jobs.DefaultMaxPending, "`number` of jobs' candidates that may wait; further jobs get 429")
	flags.DurationVar(&f.queue.Retention, "retention", jobs.DefaultRetention, "how long a finished job is kept")
	f.service = addServiceFlags(command)
	f.jobs = addJobFlags(command, "SQLite file or PostgreSQL `URL` for jobs (default $QTR_DATABASE, or ~/.local/state/qtr/jobs.db)")
	return command
}

func (f *serveFlags) run(command *cobra.Command) error {
	if f.server.Concurrency < 0 || f.server.Queue < 1 || f.queue.MaxPending < 1 || f.queue.Retention <= 0 {
		return usageErrorf("--concurrency, --queue, --job-queue and --retention must be above 0")
	}
	if err := f.jobs.check(); err != nil {
		return err
	}
	config, log := f.server, f.service.log(command)
	config.Token, config.Version, config.Grace, config.Log = strings.TrimSpace(os.Getenv("QTR_TOKEN")), version, f.jobs.work.Grace, log
	if f.service.model.run.enabled() && config.Token == "" {
		return usageErrorf("with --run, any program on this machine could have qtr run its code; set a bearer token in QTR_TOKEN")
	}
	listener, err := listen(f.address, config.Token)
	if err != nil {
		return err
	}
	defer listener.Close()
	if config.Service, err = f.service.open(command); err != nil {
		return err
	}
	f.queue.Log = log
	if config.Jobs, err = f.jobs.open(command.Context(), f.queue); err != nil {
		return err
	}
	defer config.Jobs.Close()

	group, ctx := errgroup.WithContext(withoutProgress(command.Context()))
	group.Go(func() error { return serve.New(config).Serve(ctx, listener) })
	if f.jobs.work.Concurrency > 0 {
		f.jobs.work.Rank = config.Service.Rank
		group.Go(func() error { return config.Jobs.Work(ctx, f.jobs.work) })
	}
	log.Info("listening", "url", "http://"+listener.Addr().String(), "model", config.Service.Scorer.Name(), "version", version)
	fmt.Fprintf(command.OutOrStdout(), "qtr is at http://%s\n", listener.Addr())
	return group.Wait()
}

func listen(address, token string) (net.Listener, error) {
	listener, err := serve.Listen(address, token)
	switch {
	case errors.Is(err, serve.ErrNeedsToken):
		return nil, usageErrorf("other machines could reach %s; set a bearer token in QTR_TOKEN, or listen on 127.0.0.1", address)
	case errors.As(err, new(*net.AddrError)):
		return nil, usageErrorf("--addr takes HOST:PORT: %w", err)
	case err != nil:
		return nil, fmt.Errorf("%w; choose another --addr", err)
	}
	return listener, nil
}

// withoutProgress keeps messages meant for a terminal, which may quote a request, out of the log.
func withoutProgress(ctx context.Context) context.Context { return progress.With(ctx, nil) }
