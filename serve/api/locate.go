package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"qtr/data/advisory"
	"qtr/locate"
	"qtr/locate/rank"
)

// A Locator holds what Locate may use. The zero value has no repository.
type Locator struct {
	Model *locate.Model
	// Repositories are the operator's clones, by the names that requests use.
	Repositories map[string]*Repository
	// Advisories, if set, fetches an advisory that a request gives only the id of.
	Advisories *advisory.Client
	// LLMWeight, if set, says how far the service's LLM counts.
	LLMWeight *float64
}

// A Repository is a clone that is indexed when it is first asked about.
type Repository struct {
	Dir string

	mutex   sync.Mutex
	indexed *locate.Repository
}

// A LocateRequest asks for the commits that fix an advisory.
type LocateRequest struct {
	Repo     string `json:"repo,omitempty" doc:"The name of a registered repository; it may be left out if there is only one"`
	Advisory any    `json:"advisory" doc:"An OSV, GitHub, CVE or NVD record, a bug report, any text, or an id such as CVE-2023-45803"`
	Top      int    `json:"top,omitempty" minimum:"1" doc:"How many changes to return; by default 10"`
}

// Names lists the repositories.
func (l Locator) Names() []string {
	return append([]string{}, slices.Sorted(maps.Keys(l.Repositories))...)
}

// Hint tells a caller which repositories there are.
func (l Locator) Hint() string {
	if len(l.Repositories) == 0 {
		return "this server has no repository registered"
	}
	return "the registered repositories are " + strings.Join(l.Names(), ", ")
}

// Locate ranks a repository's commits for an advisory, as qtr locate does.
func (s *Service) Locate(ctx context.Context, request *LocateRequest) (*locate.Result, error) {
	l, name := s.Locator, request.Repo
	if name == "" && len(l.Repositories) == 1 {
		name = l.Names()[0]
	}
	if l.Repositories[name] == nil {
		return nil, errorf(ErrNotFound, "unknown repo %.200q: %s", name, l.Hint())
	}
	if request.Top > locate.MaxTop {
		return nil, errorf(ErrInvalid, "top is past the limit of %d", locate.MaxTop)
	}
	flaw, err := l.advisory(ctx, request.Advisory)
	if err != nil {
		return nil, err
	}
	repo, err := l.Repositories[name].current(ctx)
	if err != nil {
		return nil, err
	}
	options := locate.Options{Top: request.Top}
	if s.LLM != nil {
		options.Judge = &rank.Judge{Client: s.LLM, Weight: l.LLMWeight}
	}
	return l.Model.Locate(ctx, repo, flaw, options)
}

// current returns the index, with any commits that have arrived since the last request.
func (r *Repository) current(ctx context.Context) (*locate.Repository, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.indexed != nil {
		return r.indexed, r.indexed.Refresh(ctx)
	}
	indexed, err := locate.OpenRepository(ctx, r.Dir)
	if err == nil {
		r.indexed = indexed
	}
	return indexed, err
}

func (l Locator) advisory(ctx context.Context, given any) (*advisory.Advisory, error) {
	found, err := readAdvisories(given)
	switch {
	case err != nil:
		return nil, errorf(ErrInvalid, "%w", err)
	case len(found) != 1:
		return nil, errorf(ErrInvalid, "advisory holds %d advisories; send one at a time", len(found))
	case found[0].Description != "":
		return found[0], nil
	case !advisory.IsID(found[0].ID):
		return nil, errorf(ErrInvalid, "the advisory has no description")
	case l.Advisories == nil:
		return nil, errorf(ErrNotFound, "this server does not fetch advisories; send the record or the text of %.200q", found[0].ID)
	}
	client := *l.Advisories
	client.Web.StayOnOrigin = true
	fetched, err := client.Fetch(ctx, found[0].ID)
	if errors.Is(err, advisory.ErrNotFound) {
		return nil, errorf(ErrNotFound, "%w", err)
	} else if err != nil {
		return nil, errorf(ErrUpstream, "%w", err)
	}
	return fetched, nil
}

// readAdvisories reads a record, or a string that holds what an advisory's file may hold.
func readAdvisories(given any) ([]*advisory.Advisory, error) {
	if text, ok := given.(string); ok {
		return advisory.Read("advisory", strings.NewReader(text))
	}
	record, err := json.Marshal(given)
	if err != nil {
		return nil, err
	}
	return advisory.Decode(record)
}
