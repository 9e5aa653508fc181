package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
	"qtr/data/patch"
	"qtr/internal/git"
	"qtr/qa"
)

// patchFlags name one patch, and where its description comes from.
type patchFlags struct {
	*sourceFlags
	path, message, commit string
}

func addPatchFlags(command *cobra.Command) *patchFlags {
	f := &patchFlags{sourceFlags: addSourceFlags(command)}
	flags := command.Flags()
	flags.StringVar(&f.path, "patch", "", "`file` with the diff, or - for standard input")
	flags.StringVar(&f.message, "message", "", "commit `message` to use as the description")
	flags.StringVar(&f.commit, "commit", "", "take the message, and without --patch the diff, from this one `commit` of --repo")
	return f
}

// check is told how many patches other flags give.
func (f *patchFlags) check(others int) error {
	given := others + len(f.refs)
	if f.path != "" || f.commit != "" {
		given++
	}
	switch {
	case f.commit != "" && f.repo == "":
		return usageErrorf("--commit needs --repo")
	case f.commit != "" && f.base != "":
		return usageErrorf("--commit takes one commit; for all that it changes since --base, use --ref")
	case given > 1:
		return usageErrorf("give one patch; 'qtr rank' compares several")
	case given == 0 && f.base == "":
		return usageErrorf("give the patch with --patch, --ref, --base or --commit")
	}
	return nil
}

// load returns the patch, which may also be among sources. bugBase is the commit that its bug's report names.
func (f *patchFlags) load(c console, sources candidate.Sources, bugBase string) (parsed candidate.Parsed, err error) {
	if f.commit != "" {
		parsed, err = f.fromCommit(c)
	} else {
		parsed, err = f.fromSources(c, sources, bugBase)
	}
	parsed.Message = cmp.Or(f.message, parsed.Message)
	return parsed, err
}

func (f *patchFlags) fromSources(c console, sources candidate.Sources, bugBase string) (candidate.Parsed, error) {
	if f.path != "" {
		sources.Paths = []string{f.path}
	}
	set, err := f.gather(c, sources)
	if err != nil {
		return candidate.Parsed{}, err
	}
	defer set.Close()
	return set.ParseOne(c.Context(), bugBase)
}

func (f *patchFlags) fromCommit(c console) (parsed candidate.Parsed, err error) {
	ctx := c.Context()
	repo, err := git.Open(ctx, f.repo)
	if err != nil {
		return parsed, err
	}
	commit, err := repo.Commit(ctx, f.commit)
	if err != nil {
		return parsed, err
	}
	if f.path != "" {
		// The patch stands for a commit that is in the source already.
		parsed, err = f.fromSources(c, candidate.Sources{}, commit.ID)
		parsed.Source = nil
	} else {
		parsed, err = f.changeOf(ctx, repo, commit)
	}
	if !f.reverse { // The message would tell of the opposite change.
		parsed.Message = commit.Message
	}
	return parsed, err
}

// changeOf returns what a commit changes, to be tried on its parent.
func (f *patchFlags) changeOf(ctx context.Context, repo *git.Repo, commit *git.Commit) (parsed candidate.Parsed, err error) {
	if parsed.Base, err = repo.Parent(ctx, commit); err != nil {
		return parsed, err
	}
	diff, err := repo.Diff(ctx, commit)
	if err == nil {
		parsed.Patch, err = patch.Parse(diff)
	}
	if errors.Is(err, patch.ErrEmpty) {
		err = fmt.Errorf("commit %s changes nothing", f.commit)
	}
	if err != nil {
		return parsed, err
	}
	if trunk, ahead := repo.Ahead(ctx, f.commit); ahead > 1 {
		parsed.Warning = fmt.Sprintf("this is only the last of the %d commits of the branch %s; for all of them, use --base %s --ref %[2]s", ahead, f.commit, trunk)
	}
	if f.reverse {
		parsed.Patch, parsed.Base = parsed.Patch.Reverse(), commit.ID
	}
	if parsed.Base != "" {
		parsed.Source, err = qa.OpenSource(f.repo)
	}
	return parsed, err
}
