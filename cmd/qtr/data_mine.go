package main

import (
	"context"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/curate"
	"qtr/data/importer"
	"qtr/internal/git"
)

func newDataMineCommand() *cobra.Command {
	var search importer.Search
	command := &cobra.Command{
		Use:   "mine",
		Short: "Pair a git history's fix commits with their trackers' reports",
		Long: `Pair each commit that names a Jira key, or says "fixes #12", with that issue's report.
Without --jira, --key or --github, the tracker follows from $JIRA_URL or the remote "origin".`,
		Example: "  qtr data mine --repo commons-lang --key LANG --corpus corpus",
		Args:    cobra.NoArgs,
	}
	dir := command.Flags().String("repo", ".", "the git repository's `folder`")
	command.Flags().StringVar(&search.Revision, "rev", "HEAD", "the `revision` whose history is read")
	command.Flags().StringSliceVar(&search.Keys, "key", nil, "the Jira `projects` whose keys count (default: all)")
	command.Flags().StringVar(&search.GitHub, "github", "", "the `owner/repo` whose issues commits close")
	command.Flags().IntVar(&search.Limit, "limit", 0, "stop after this `many` fixes, newest first")
	trackers := addTrackerFlags(command)
	return (&building{resumable: true}).attach(command, func(ctx context.Context, b *curate.Builder, _ []string) error {
		client, err := trackers.client()
		if err != nil {
			return err
		}
		if search.Limit < 0 || (search.GitHub != "" && strings.Count(search.GitHub, "/") != 1) {
			return usageErrorf("--limit cannot be negative, and --github takes owner/repo")
		}
		if search.Repo, err = git.Open(ctx, *dir); err != nil {
			return err
		}
		for i, key := range search.Keys {
			search.Keys[i] = strings.ToUpper(strings.TrimSpace(key))
		}
		search.Jira = trackers.jira != "" || len(search.Keys) > 0
		if !search.Jira && search.GitHub == "" {
			// Any key finds some issue at Apache's Jira, so only Apache's repositories are sent there unasked.
			search.GitHub = githubOrigin(ctx, search.Repo)
			search.Jira = os.Getenv("JIRA_URL") != "" || strings.HasPrefix(search.GitHub, "apache/")
		}
		if !search.Jira && search.GitHub == "" {
			return usageErrorf("name the repository's tracker with --jira URL or --github OWNER/REPO")
		}
		return importer.Mine(ctx, b, client, search)
	})
}

// githubOrigin returns the owner/repo of the remote "origin", if that is on github.com.
func githubOrigin(ctx context.Context, repo *git.Repo) string {
	match := regexp.MustCompile(`[/@]github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(repo.Origin(ctx))
	if match == nil {
		return ""
	}
	return match[1]
}
