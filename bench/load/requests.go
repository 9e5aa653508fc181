package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"qtr/data/candidate"
	"qtr/data/report"
	"qtr/serve/api"
)

// A request is a body, ready to send, and the number of pairs in it.
type request struct {
	body  []byte
	pairs int
}

// readBugs returns the pairs that qtr rank can judge, bug by bug.
func readBugs(ctx context.Context, bugsPath, candidatesPath string) ([]api.RankRequest, error) {
	reports, err := report.ReadSet(bugsPath, func(error) {})
	if err != nil {
		return nil, err
	}
	set, err := candidate.Gather(ctx, candidate.Sources{Lists: []string{candidatesPath}})
	if err != nil {
		return nil, err
	}
	defer set.Close()
	var bugs []api.RankRequest
	for _, group := range set.ByBug(reports) {
		if group.Err != nil {
			continue
		}
		r := group.Report
		bug := api.RankRequest{Bug: api.Bug{ID: r.ID, Title: r.Title, Description: r.Description, FailingTests: r.FailingTests}}
		for _, c := range group.Candidates {
			if _, err := set.Parse(c); err != nil {
				continue
			}
			diff, err := set.Diff(c)
			if err != nil {
				return nil, err
			}
			bug.Candidates = append(bug.Candidates, api.Candidate{ID: c.ID, Diff: string(diff)})
		}
		if len(bug.Candidates) > 0 {
			bugs = append(bugs, bug)
		}
	}
	if len(bugs) == 0 {
		return nil, errors.New("no candidate is a readable patch of a known bug")
	}
	return bugs, nil
}

func requestsFor(endpoint string, bugs []api.RankRequest) (requests []request, err error) {
	add := func(body any, pairs int) {
		data, failure := json.Marshal(body)
		requests, err = append(requests, request{data, pairs}), errors.Join(err, failure)
	}
	for _, bug := range bugs {
		switch endpoint {
		case "rank":
			add(bug, len(bug.Candidates))
		case "score":
			for _, c := range bug.Candidates {
				add(api.ScoreRequest{Bug: bug.Bug, DescribeRequest: api.DescribeRequest{Patch: c.Diff}}, 1)
			}
		default:
			return nil, fmt.Errorf("unknown endpoint %q; use rank or score", endpoint)
		}
	}
	return requests, err
}
