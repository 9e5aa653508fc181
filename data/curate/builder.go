// Package curate keeps a corpus sound: it adds rows without duplicates or leaks, checks a corpus, and counts it.
package curate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"qtr/data/corpus"
	"qtr/data/report"
	"qtr/internal/progress"
)

// A Tally counts what a Builder was given.
type Tally struct {
	Bugs    int `json:"bugs"`
	Reports int `json:"reports"`
	Patches int `json:"patches"`
	Pairs   int `json:"pairs"`
	// Duplicates were merged into rows that the corpus had.
	Duplicates int `json:"duplicates"`
	// Conflicts are changes that arrived with the opposite of the label that they had.
	Conflicts int `json:"conflicts"`
	Skipped   int `json:"skipped"`
}

// A Builder adds rows to a corpus. Adding the same rows again changes nothing.
type Builder struct {
	Corpus *corpus.Corpus
	Tally  Tally
	// Set, if not empty, is the data set that new bugs and their patches join.
	Set string

	dir  string
	lock *flock.Flock
	warn func(error)
	// bugsGiven counts known bugs too.
	bugsGiven int
	// elsewhere holds the bugs that were found in another data set than Set.
	elsewhere map[string]bool
	// unkeyed holds each bug's stored rows until a new patch for that bug moves them to changes.
	unkeyed  map[string][]*corpus.Patch
	changes  map[changeOfBug][]*corpus.Patch
	patchIDs map[string]bool
	pairs    map[string]*corpus.Pair
}

// Open starts adding to the corpus in dir, which need not exist. Other
// Builders of that folder wait until Close. Skipped input is passed to warn.
func Open(ctx context.Context, dir string, warn func(error)) (*Builder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if free, err := lock.TryLock(); err == nil && !free {
		progress.Printf(ctx, "waiting for another import into %s", dir)
	}
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	c, err := corpus.Load(dir)
	if errors.Is(err, corpus.ErrNoCorpus) || errors.Is(err, fs.ErrNotExist) {
		c, err = new(corpus.Corpus), nil
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	b := &Builder{
		Corpus: c, dir: dir, lock: lock, warn: warn,
		unkeyed: map[string][]*corpus.Patch{}, changes: map[changeOfBug][]*corpus.Patch{},
		patchIDs: map[string]bool{}, elsewhere: map[string]bool{}, pairs: map[string]*corpus.Pair{},
	}
	for _, row := range c.Patches {
		b.unkeyed[row.Bug], b.patchIDs[row.ID] = append(b.unkeyed[row.Bug], row), true
	}
	for _, row := range c.Pairs {
		b.pairs[row.ID] = row
	}
	return b, nil
}

// Close lets other Builders in. It saves nothing.
func (b *Builder) Close() error { return b.lock.Close() }

// Used reports whether any input was usable, even if the corpus had all of it.
func (b *Builder) Used() bool {
	return b.Tally.Patches+b.Tally.Pairs+b.Tally.Duplicates > 0 || b.bugsGiven > 0
}

// Skip reports a piece of input that is left out.
func (b *Builder) Skip(reason error) {
	b.Tally.Skipped++
	b.warn(fmt.Errorf("%w; skipped", reason))
}

// Save puts twin bugs into one group and writes the corpus.
func (b *Builder) Save(ctx context.Context) error {
	if err := regroup(ctx, b.Corpus); err != nil {
		return err
	}
	return b.Corpus.Save(b.dir)
}

// AddBug adds a bug, or fills in what the corpus lacks of it. It returns the corpus's row.
func (b *Builder) AddBug(bug corpus.Bug) *corpus.Bug {
	b.bugsGiven++
	known := b.Corpus.Bug(bug.ID)
	if known == nil {
		known = &corpus.Bug{Report: report.Report{ID: bug.ID}, Set: cmp.Or(b.Set, bug.Set)}
		b.Corpus.AddBug(known)
		b.Tally.Bugs++
	} else if b.Set != "" && known.Set != b.Set && !b.elsewhere[bug.ID] {
		b.elsewhere[bug.ID] = true
		b.warn(fmt.Errorf("%s is already in another data set, and its patches go there too", bug.ID))
	}
	if known.Title == "" && bug.Title != "" {
		known.Title, known.Description, known.ReportFrom, known.ReportKind = bug.Title, bug.Description, bug.ReportFrom, bug.ReportKind
		b.Tally.Reports++
	} else if known.Title == bug.Title {
		known.Description = cmp.Or(known.Description, bug.Description)
	}
	if len(known.FailingTests) == 0 {
		known.FailingTests = bug.FailingTests
	}
	if known.Group == known.ID {
		known.Group = cmp.Or(bug.Group, known.Group)
	}
	known.Benchmark, known.Project = cmp.Or(known.Benchmark, bug.Benchmark), cmp.Or(known.Project, bug.Project)
	known.TrackerID, known.URL = cmp.Or(known.TrackerID, bug.TrackerID), cmp.Or(known.URL, bug.URL)
	known.BaseCommit, known.FixURL = cmp.Or(known.BaseCommit, bug.BaseCommit), cmp.Or(known.FixURL, bug.FixURL)
	known.Reserved, known.Deprecated = known.Reserved || bug.Reserved, known.Deprecated || bug.Deprecated
	known.Subsets = union(known.Subsets, bug.Subsets...)
	return known
}

// AddPair adds a pair of a bug that was added. A different pair under a used id gets a suffix.
func (b *Builder) AddPair(pair corpus.Pair) {
	id := pair.ID
	for twin := 1; b.pairs[pair.ID] != nil; twin++ {
		if known := b.pairs[pair.ID]; known.Bug == pair.Bug && known.Label == pair.Label && known.Generated == pair.Generated {
			known.Message = cmp.Or(known.Message, pair.Message)
			known.BATS00, known.BATS08 = cmp.Or(known.BATS00, pair.BATS00), cmp.Or(known.BATS08, pair.BATS08)
			known.PatchSim = cmp.Or(known.PatchSim, pair.PatchSim)
			b.Tally.Duplicates++
			return
		}
		if pair.ID = id + "~" + string(pair.Label); twin > 1 {
			pair.ID += fmt.Sprint(twin)
		}
	}
	b.pairs[pair.ID], b.Corpus.Pairs = &pair, append(b.Corpus.Pairs, &pair)
	b.Tally.Pairs++
}

// union appends the values that are neither empty nor in the list.
func union[T ~string](list []T, values ...T) []T {
	for _, value := range values {
		if value != "" && !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
