package importer

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/tracker"
	"qtr/internal/atomicfile"
	"qtr/internal/progress"
	"qtr/internal/web"
)

// QuatrainRepository is the authors' repository at the commit that qtr knows.
const QuatrainRepository = "https://raw.githubusercontent.com/" + quatrainSource + "/" + quatrainCommit

// A pinnedFile is a file with the id that git gives its content.
type pinnedFile struct{ name, blob string }

var quatrainFiles = []pinnedFile{
	{messagesName, "a7604491b78d16cc62fce3e6b5a374ad107eeca3"},
	{bats00Name, "30f20b28e83931405669646180ff637d390df961"},
	{bats08Name, "2c6c84712f0a31d3afa9abfa2e64ba8e2a28c289"},
	{patchSimName, "eecfc425ce92b58f659653d978567bf3fbc60971"},
	{pairsName, "4c8ed09289103f2261bc9761633bf15a764ad129"},
}

// FetchQuatrain puts the authors' files into dir, from their repository or a mirror. It keeps those that are there and intact.
func FetchQuatrain(ctx context.Context, repository, dir string) error {
	return fetchPinned(ctx, repository, dir, quatrainFiles)
}

func fetchPinned(ctx context.Context, repository, dir string, files []pinnedFile) error {
	base, err := web.ParseURL(repository)
	if err != nil {
		return fmt.Errorf("the mirror is %w", err)
	}
	for _, file := range files {
		path := filepath.Join(dir, file.name)
		if stored, err := os.ReadFile(path); err == nil && blobID(stored) == file.blob {
			continue
		}
		progress.Printf(ctx, "downloading %s", file.name)
		data, err := web.Client{Timeout: 10 * time.Minute}.Get(ctx, base.JoinPath("data", file.name).String(), nil)
		if err == nil && blobID(data) != file.blob {
			err = errors.New("its checksum is wrong")
		}
		if err != nil {
			return fmt.Errorf("%s: %w; try again, or clone %s and run 'qtr data import quatrain'", file.name, err, quatrainSource)
		}
		if err := atomicfile.WriteBytes(path, data); err != nil {
			return err
		}
	}
	return nil
}

func blobID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)))
}

// FetchReports gets the missing report of every bug that has a URL or is one of Defects4J's.
// If a tracker fails, the reports so far are in the corpus.
func FetchReports(ctx context.Context, b *curate.Builder, client *tracker.Client) error {
	bugs := curate.Unreported(b.Corpus)
	bar := progress.Start(ctx, "fetching reports", len(bugs))
	defer bar.Done()
	asker := asker{client: client, skip: b.Skip}
	for _, bug := range bugs {
		bar.Add(1)
		name := bug.URL
		if name == "" && bug.Benchmark == defects4JName {
			name = bug.ID
		}
		if name == "" {
			continue
		}
		issue, err := asker.ask(ctx, name)
		if err != nil {
			return err
		}
		if issue != nil {
			b.AddBug(bugOf(bug.ID, issue))
		}
	}
	return asker.lastFault
}

// maxFaults is how many faults in a row show that a tracker is down or has had enough.
const maxFaults = 5

// An asker fetches many issues, and tells one that cannot be had from a tracker that fails.
type asker struct {
	client *tracker.Client
	skip   func(error)
	// faults counts those since the last issue came, and lastFault is the latest of them.
	faults    int
	lastFault error
}

// ask returns nil for an issue that it skipped.
func (a *asker) ask(ctx context.Context, name string) (*tracker.Issue, error) {
	issue, err := a.client.Fetch(ctx, name)
	switch {
	case err == nil:
		a.faults, a.lastFault = 0, nil
		return issue, nil
	case errors.Is(err, tracker.ErrNotFound) || errors.Is(err, tracker.ErrUnknownName):
	case ctx.Err() != nil || errors.As(err, new(*web.ThrottleError)) || a.faults+1 == maxFaults:
		return nil, err
	default:
		a.faults, a.lastFault = a.faults+1, err
	}
	a.skip(err)
	return nil, nil
}

func bugOf(id string, issue *tracker.Issue) corpus.Bug {
	bug := corpus.Bug{Report: issue.Report, TrackerID: issue.Key, URL: issue.URL, ReportKind: "issue"}
	if bug.ID = id; issue.PullRequest {
		bug.ReportKind = "pull-request"
	}
	return bug
}
