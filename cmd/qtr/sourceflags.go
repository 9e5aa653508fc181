package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"qtr/data/candidate"
)

// sourceFlags name the project's source, and the candidates that live in it.
type sourceFlags struct {
	repo, base string
	refs       []string
	reverse    bool
}

func addSourceFlags(command *cobra.Command) *sourceFlags {
	f := new(sourceFlags)
	flags := command.Flags()
	flags.StringVar(&f.repo, "repo", "", "try each patch on the source in this `folder`, which is never written to")
	flags.StringVar(&f.base, "base", "", "the `branch` that the patches are for; alone, it makes the checkout's own change the patch")
	flags.StringArrayVar(&f.refs, "ref", nil, "take as a patch what this `branch` changes since its merge base with --base (default main)")
	flags.BoolVar(&f.reverse, "reverse", false, "turn each patch round, if it runs from fixed to buggy")
	return f
}

// namesPatch reports whether the flags are enough to name a candidate.
func (f *sourceFlags) namesPatch() bool { return f.base != "" || len(f.refs) > 0 }

// dir returns the folder of the source, or "" if there is none. A branch implies the current folder.
func (f *sourceFlags) dir() string {
	if f.namesPatch() {
		return cmp.Or(f.repo, ".")
	}
	return f.repo
}

// gather reads the flags' candidates with those of sources. Close the set after use.
func (f *sourceFlags) gather(c console, sources candidate.Sources) (_ *candidate.Set, err error) {
	ctx := c.Context()
	sources.Stdin, sources.Refs, sources.Reverse = c.InOrStdin(), f.refs, f.reverse
	// The files that the shell has just made for qtr's output are no part of a worktree's change.
	sources.Ignore = append(sources.Ignore, "/dev/stdout", "/dev/stderr")
	if f.dir() != "" {
		if sources.Project, err = candidate.OpenProject(ctx, f.dir(), f.base); err != nil {
			return nil, err
		}
	}
	if f.base != "" && len(sources.Paths)+len(sources.Lists)+len(sources.Records)+len(f.refs) == 0 {
		checkout, err := sources.Project.Checkout()
		if err != nil {
			return nil, err
		}
		sources.Refs = []string{checkout}
	}
	return interruptibly(ctx, func() (*candidate.Set, error) { return candidate.Gather(ctx, sources) })
}
