package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"qtr/data/patch"
	"qtr/internal/git"
	"qtr/internal/workspace"
	"qtr/qa"
)

// patchFlags name one patch, and where its description comes from.
type patchFlags struct {
	path, message, repo, commit string
	reverse                     bool
}

func addPatchFlags(command *cobra.Command) *patchFlags {
	f := new(patchFlags)
	flags := command.Flags()
	flags.StringVar(&f.path, "patch", "", "`file` with the diff, or - for standard input")
	flags.BoolVar(&f.reverse, "reverse", false, "turn the patch round, for one that runs from fixed to buggy")
	flags.StringVar(&f.message, "message", "", "commit `message` to use as the description")
	flags.StringVar(&f.repo, "repo", "", "source `folder` to try the patch on, in memory, or to read --commit from")
	flags.StringVar(&f.commit, "commit", "", "take the message, and without --patch the diff, from this `revision` of --repo")
	return f
}

func (f *patchFlags) check() error {
	switch {
	case f.commit != "" && f.repo == "":
		return usageErrorf("--commit needs --repo")
	case f.path == "" && f.commit == "":
		return usageErrorf("give the patch with --patch, or with --repo and --commit")
	}
	return nil
}

// load returns the patch as it was written.
func (f *patchFlags) load(command *cobra.Command) (candidate qa.Candidate, err error) {
	if f.commit != "" {
		if candidate, err = f.fromCommit(command); err != nil {
			return candidate, err
		}
	}
	if f.path != "" {
		candidate.Patch, err = readInput(command, f.path, func(name string, r io.Reader) (*patch.Patch, error) {
			p, err := patch.Read(r)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return p, nil
		})
		if err != nil {
			return candidate, err
		}
	}
	if f.reverse {
		// The commit's message tells of the opposite change.
		candidate = qa.Candidate{Patch: candidate.Patch.Reverse()}
	}
	if f.message != "" {
		candidate.Description = f.message
	}
	return candidate, nil
}

func (f *patchFlags) fromCommit(command *cobra.Command) (candidate qa.Candidate, err error) {
	ctx := command.Context()
	repo, err := git.Open(ctx, f.repo)
	if err != nil {
		return candidate, err
	}
	commit, err := repo.Commit(ctx, f.commit)
	if err != nil {
		return candidate, err
	}
	candidate.Description = commit.Message
	if f.path != "" {
		return candidate, nil
	}
	diff, err := repo.Diff(ctx, commit)
	if err == nil {
		candidate.Patch, err = patch.Parse(diff)
	}
	if errors.Is(err, patch.ErrEmpty) {
		err = fmt.Errorf("commit %s changes nothing", f.commit)
	}
	return candidate, err
}

// try applies the patch to --repo at baseCommit, and widens it to the enclosing methods.
// A patch that fails there gives a *workspace.Rejection. A commit has applied already.
func (f *patchFlags) try(command *cobra.Command, baseCommit string, candidate *qa.Candidate) error {
	if f.repo == "" || f.commit != "" {
		return nil
	}
	tree, err := workspace.Open(f.repo)
	if err != nil {
		return err
	}
	widened, err := tree.Try(command.Context(), baseCommit, candidate.Patch)
	if err == nil {
		candidate.Patch = widened
	}
	return err
}
