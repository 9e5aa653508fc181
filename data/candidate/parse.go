package candidate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"qtr/data/patch"
	"qtr/internal/parallel"
	"qtr/internal/workspace"
)

// A Parsed is a candidate that is ready to be judged, or the reason why it is not.
type Parsed struct {
	ID    string
	Patch *patch.Patch
	// Message, if set, is the patch in its author's words.
	Message string
	// Source, if not nil, is what the patch is to be tried on: at the commit Base or, if that is empty, as it is now.
	Source *workspace.Tree
	Base   string
	// Warning says how the patch or its base is not what the user may expect.
	Warning string
	Err     error
}

// Parse returns the patch of a candidate that is not a whole file.
func (s *Set) Parse(c *Candidate) (*patch.Patch, error) {
	if c.Err != nil {
		return nil, c.Err
	}
	diff, err := s.Diff(c)
	if err != nil {
		return nil, err
	}
	parsed, err := patch.Parse(diff)
	if err == nil && s.reverse {
		parsed = parsed.Reverse()
	}
	return parsed, err
}

// ParseAll parses the candidates of one bug, and finds where in the project each belongs.
// bugBase is the commit that the bug's report names, if any. It fails only if ctx ends.
func (s *Set) ParseAll(ctx context.Context, candidates []*Candidate, bugBase string) ([]Parsed, error) {
	all := make([]Parsed, len(candidates))
	placer := &placer{Project: s.project, bugBase: bugBase}
	return all, parallel.For(ctx, len(all), func(i int) error {
		c, parsed := candidates[i], &all[i]
		if parsed.ID = c.ID; c.Form == Whole {
			parsed.Patch, parsed.Err = placer.compare(ctx, s, c)
		} else {
			parsed.Patch, parsed.Err = s.Parse(c)
		}
		if parsed.Err == nil && s.project != nil {
			parsed.Source = s.project.Tree
			at := placer.place(ctx, c, parsed.Patch)
			parsed.Base, parsed.Warning, parsed.Err = at.base, cmp.Or(c.warning, at.warning), at.err
		}
		return ctx.Err()
	})
}

// ParseOne is ParseAll for a set that should hold one candidate. That candidate's error is the whole's.
func (s *Set) ParseOne(ctx context.Context, bugBase string) (Parsed, error) {
	switch count := len(s.Candidates); {
	case count == 0:
		return Parsed{}, patch.ErrNoDiff
	case count > 1:
		return Parsed{}, &patch.RivalsError{Count: count}
	}
	all, err := s.ParseAll(ctx, s.Candidates, bugBase)
	if err == nil && all[0].Err != nil {
		err = s.Candidates[0].Named(all[0].Err)
	}
	return all[0], err
}

// Named returns an error about the candidate that says where the candidate came from.
func (c *Candidate) Named(err error) error {
	name := cmp.Or(c.Source, c.ID)
	if name == "-" {
		name = "stdin"
	}
	if strings.HasPrefix(err.Error(), name+":") {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
