package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"qtr/data/advisory"
	"qtr/internal/parallel"
	"qtr/locate"
)

func newLocateCommand() *cobra.Command {
	var (
		names           []string
		source, modelID string
		published       advisory.Date
		options         locate.Options
	)
	command := &cobra.Command{
		Use:   "locate --advisory ID|FILE --repo DIR|URL",
		Short: "Find the commits that fix an advisory",
		Long: `Find the commits that fix an advisory or a bug report, among all of a repository's branches and tags.

An advisory is a CVE, GHSA or OSV id; a file of OSV, GitHub, CVE or NVD records, of ids, or of plain text;
a folder of such files; or an issue's key or URL. The first run indexes the repository in the cache.`,
		Example: `  qtr locate --advisory CVE-2023-45803 --repo urllib3
  qtr locate --advisory report.md --repo https://github.com/curl/curl --top 3
  qtr locate --repo urllib3 --format osv advisories/*.json`,
	}
	flags := command.Flags()
	flags.StringArrayVar(&names, "advisory", nil, "an `id`, file or folder, or - for standard input; repeat it, or list more as arguments")
	flags.StringVar(&source, "repo", "", "the clone's `folder`, or a URL to clone")
	flags.IntVar(&options.Top, "top", locate.DefaultTop, "how many `changes` to list")
	flags.StringVar(&modelID, "model", locate.Default, "`name` of the ranker: "+strings.Join(locate.Methods(), ", ")+", or a file from 'qtr train locate'")
	flags.Func("published", "the `day`, as YYYY-MM-DD, on which the flaw was made public, for advisories that do not say", func(day string) error { return published.UnmarshalText([]byte(day)) })
	trackers := addTrackerFlags(command)
	judges := addJudgeFlags(command)
	format := addFormat(command, "osv")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		names = append(names, args...)
		if len(names) == 0 || source == "" {
			return usageErrorf("give --advisory and --repo")
		}
		if options.Top < 1 || options.Top > locate.MaxTop {
			return usageErrorf("--top must be from 1 to %d", locate.MaxTop)
		}
		if options.Judge, err = judges.judge(); err != nil {
			return err
		}
		inputs := readAdvisories(command, names, trackers)
		if len(inputs) == 1 && inputs[0].err != nil {
			return inputs[0].err
		}
		ctx := command.Context()
		var model *locate.Model
		var repo *locate.Repository
		err = parallel.Do(ctx,
			func(context.Context) (err error) { model, err = locate.Open(modelID); return err },
			func(ctx context.Context) (err error) { repo, err = locate.OpenRepository(ctx, source); return err })
		if err != nil {
			return err
		}
		defer model.Close()
		out := &locateOutput{command: command, format: format.value, repo: repo, many: len(inputs) > 1}
		for _, input := range inputs {
			var result *locate.Result
			if input.err == nil {
				input.Published = cmp.Or(input.Published, published)
				result, input.err = model.Locate(ctx, repo, input.Advisory, options)
			}
			if input.err != nil && (!out.many || ctx.Err() != nil) {
				return input.err
			}
			if err := out.add(input, result); err != nil {
				return err
			}
		}
		return out.finish()
	}
	return command
}
