package api

import (
	"context"
	"fmt"

	"qtr/data/candidate"
)

// A ReadRequest holds files as they would lie on a disk.
type ReadRequest struct {
	Files []File `json:"files" minItems:"1" nullable:"false"`
}

// A File is a patch, a list of them or a tool's report, gzipped or not, or any other file of a tool's folder.
type File struct {
	Path   string `json:"path" doc:"Relative, with slashes, as in tbar/FixedBugs/Lang_7/Patch_1.txt"`
	Base64 []byte `json:"base64" doc:"The file's bytes"`
}

// A Reading lists the candidates that some files hold.
type Reading struct {
	Candidates []Candidate `json:"candidates" nullable:"false" doc:"Ready to be ranked; one that cannot be read has an error"`
	Skipped    []string    `json:"skipped" nullable:"false" doc:"The text files in folders that hold no diff"`
}

// Read finds the candidates in files, as qtr rank does in those that it is given.
func (s *Service) Read(ctx context.Context, request *ReadRequest) (*Reading, error) {
	uploads := make([]candidate.Upload, len(request.Files))
	for i, file := range request.Files {
		uploads[i] = candidate.Upload{Path: file.Path, Data: file.Base64}
	}
	set, err := candidate.Gather(ctx, candidate.Sources{Uploads: uploads})
	if err == nil && len(set.Candidates) > MaxBatchCandidates {
		err = fmt.Errorf("more than the limit of %d candidates; %w", MaxBatchCandidates, candidate.ErrTooLarge)
		_ = set.Close() // The error to report is the first.
	}
	if err != nil {
		return nil, refusal(ctx, err)
	}
	defer set.Close()
	parsed, err := set.ParseAll(ctx, set.Candidates, "")
	if err != nil {
		return nil, err
	}
	reading := &Reading{make([]Candidate, len(parsed)), append([]string{}, set.Skipped...)}
	for i, c := range set.Candidates {
		read := &reading.Candidates[i]
		read.ID, read.Bug, read.BaseCommit = c.ID, c.Bug, c.Base
		if parsed[i].Err != nil {
			read.Error = parsed[i].Err.Error()
		} else if read.DiffBase64, err = set.Diff(c); err != nil {
			return nil, err
		}
	}
	return reading, nil
}
