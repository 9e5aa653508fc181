package main

import (
	"github.com/spf13/cobra"

	"qtr/data/tracker"
)

// trackerFlags say where reports are fetched from.
type trackerFlags struct {
	jira    string
	refresh bool
}

func addTrackerFlags(command *cobra.Command) *trackerFlags {
	f := new(trackerFlags)
	command.Flags().StringVar(&f.jira, "jira", "", "`URL` of the Jira that keys belong to (default $JIRA_URL, or Apache's)")
	command.Flags().BoolVar(&f.refresh, "refresh", false, "fetch reports again even if they are cached")
	return f
}

func (f *trackerFlags) client() (*tracker.Client, error) {
	client, err := tracker.New(f.jira)
	if err != nil {
		return nil, usageErrorf("%w", err)
	}
	client.Refresh = f.refresh
	return client, nil
}
