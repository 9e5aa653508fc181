package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"qtr/data/change"
	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/internal/jsonl"
	"qtr/serve/api"
)

// A large pair joins this many reports and this many fixes.
const largeParts = 50

// writeInputs turns the corpus into the files that the trials read. Each file of requests
// holds distinct texts, so that no cache answers in place of the work.
func (s setting) writeInputs() error {
	c, err := corpus.Load(s.corpus)
	if err != nil {
		return err
	}
	var bugs []api.RankRequest
	var small, large []api.ScoreRequest
	place := map[string]int{}
	for _, row := range c.ToolRows() {
		if _, seen := place[row.Bug]; !seen {
			place[row.Bug] = len(bugs)
			bug := c.Bug(row.Bug)
			bugs = append(bugs, api.RankRequest{Bug: api.Bug{ID: bug.ID, Title: bug.Title, Description: bug.Description, FailingTests: bug.FailingTests}})
			small = append(small, api.ScoreRequest{Bug: bugs[len(bugs)-1].Bug, DescribeRequest: api.DescribeRequest{Patch: row.Diff}})
		}
		request := &bugs[place[row.Bug]]
		request.Candidates = append(request.Candidates, api.Candidate{ID: row.ID, Bug: row.Bug, Diff: row.Diff})
	}
	fixes := slices.DeleteFunc(c.DeveloperFixes(), func(fix *corpus.Patch) bool { return !strings.HasPrefix(fix.DeveloperFix(), "diff --git") })
	for parts := range slices.Chunk(fixes[:min(len(fixes), enoughRuns*largeParts)], largeParts) {
		joined := api.ScoreRequest{Bug: api.Bug{Title: cmp.Or(c.Bug(parts[0].Bug).Title, parts[0].Bug)}}
		for _, fix := range parts {
			joined.Bug.Description += c.Bug(fix.Bug).Description + "\n"
			joined.Patch += strings.TrimRight(fix.DeveloperFix(), "\n") + "\n"
		}
		large = append(large, joined)
	}
	if len(small) == 0 || len(large) == 0 {
		return errors.New("the corpus needs tools' patches and developers' fixes")
	}
	bySize := slices.SortedStableFunc(slices.Values(bugs), func(a, b api.RankRequest) int { return len(a.Candidates) - len(b.Candidates) })
	return errors.Join(s.writePairs("small", small), s.writePairs("large", large),
		s.writeBatch("one", bySize[len(bySize)*3/4:][:1]), s.writeBatch("tenth", everyTenth(bugs)), s.writeBatch("all", bugs),
		s.writeBatch("crowd", crowd(everyTenth(bugs))), s.writeBatch("throng", crowd(bugs)), s.writePaperRows(c), s.writeSmallCorpus(c))
}

func everyTenth[T any](items []T) (some []T) {
	for ten := range slices.Chunk(items, 10) {
		some = append(some, ten[0])
	}
	return some
}

// crowd gives the first bug the candidates of all.
func crowd(bugs []api.RankRequest) []api.RankRequest {
	joined := api.RankRequest{Bug: bugs[0].Bug}
	for _, bug := range bugs {
		for _, candidate := range bug.Candidates {
			candidate.Bug = joined.Bug.ID
			joined.Candidates = append(joined.Candidates, candidate)
		}
	}
	return []api.RankRequest{joined}
}

// writeSmallCorpus keeps every tenth bug, with its patches.
func (s setting) writeSmallCorpus(c *corpus.Corpus) error {
	small := &corpus.Corpus{Bugs: everyTenth(c.Bugs)}
	small.Index()
	foreign := func(row *corpus.Patch) bool { return small.Bug(row.Bug) == nil }
	small.Patches = slices.DeleteFunc(slices.Clone(c.Patches), foreign)
	return small.Save(s.corpusOf("small"))
}

func (s setting) corpusOf(size string) string {
	if size == "small" {
		return s.path("small-corpus")
	}
	return s.corpus
}

// writePairs writes the requests, and for the command line the one of median size.
func (s setting) writePairs(name string, pairs []api.ScoreRequest) error {
	size := func(pair api.ScoreRequest) int { return len(pair.Bug.Description) + len(pair.Patch) }
	middle := slices.SortedStableFunc(slices.Values(pairs), func(a, b api.ScoreRequest) int { return size(a) - size(b) })[len(pairs)/2]
	patches := make([]api.DescribeRequest, len(pairs))
	for i, pair := range pairs {
		patches[i] = pair.DescribeRequest
	}
	return errors.Join(
		jsonl.WriteFile(s.path(name+".score.jsonl"), pairs), jsonl.WriteFile(s.path(name+".describe.jsonl"), patches),
		s.writeJSON(name+".bug.json", middle.Bug), os.WriteFile(s.path(name+".diff"), []byte(middle.Patch), 0o644),
		s.writeTexts(name, []api.RankRequest{{Bug: middle.Bug, Candidates: []api.Candidate{{Diff: middle.Patch}}}}))
}

func (s setting) writeBatch(name string, requests []api.RankRequest) error {
	var bugs []api.Bug
	var candidates []api.Candidate
	for _, request := range requests {
		bugs, candidates = append(bugs, request.Bug), append(candidates, request.Candidates...)
	}
	return errors.Join(jsonl.WriteFile(s.path(name+".rank.jsonl"), requests), s.writeTexts(name, requests),
		s.writeJSON(name+".job.json", api.Batch{Bugs: bugs, Candidates: candidates}),
		jsonl.WriteFile(s.path(name+".bugs.jsonl"), bugs), jsonl.WriteFile(s.path(name+".candidates.jsonl"), candidates))
}

// writeTexts gives the baselines the reports and qtr's descriptions, so that they have only to embed.
func (s setting) writeTexts(name string, requests []api.RankRequest) error {
	var texts []string
	for _, request := range requests {
		texts = append(texts, request.Bug.Title+"\n"+request.Bug.Description)
		for _, candidate := range request.Candidates {
			parsed, err := patch.Parse([]byte(candidate.Diff))
			if err != nil {
				return fmt.Errorf("%s: %w", candidate.ID, err)
			}
			texts = append(texts, describe.Builtin(change.Of(parsed)))
		}
	}
	return s.writeJSON(name+".texts.json", texts)
}

// A paperRow is a row of the protocol "paper".
type paperRow struct {
	Report      string `json:"report"`
	Description string `json:"description"`
	Correct     bool   `json:"correct"`
	Group       string `json:"group"`
}

func (s setting) writePaperRows(c *corpus.Corpus) error {
	rows := make([]paperRow, len(c.Pairs))
	for i, pair := range c.Pairs {
		bug := c.Bug(pair.Bug)
		rows[i] = paperRow{bug.Title + "\n" + bug.Description, cmp.Or(pair.Message, pair.Generated), pair.Correct(), bug.Group}
	}
	return s.writeJSON("paper.json", rows)
}

func (s setting) writeJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(s.path(name), data, 0o644)
}
