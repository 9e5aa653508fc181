package locate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qtr/data/advisory"
	"qtr/internal/fold"
	"qtr/internal/git"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/locate/feature"
	"qtr/locate/history"
	"qtr/locate/rank"
)

// A View is how much of an advisory a ranker is shown. None shows the links to commits.
type View string

// The views.
const (
	Full View = "full"
	// Bare is the id, description, date and references, without versions or weakness type.
	Bare View = "bare"
	// Prose is the description alone, as with a bug report. Every fourth advisory is shown so.
	Prose View = "prose"
)

// A Task is one view of a labelled advisory.
type Task struct {
	ID, Repo string
	View     View
	Cut      Cut
	// Index is the whole history, whatever the cut.
	Index *history.Index
	// Labels holds the fixes and their unlabelled copies; Fixes counts the former.
	Labels map[int]rank.Label
	Fixes  int
	// Fold is shared by the tasks of a repository.
	Fold int
	// Judge, if set, is asked about this task.
	Judge *rank.Judge

	shown        *advisory.Advisory
	tip          int
	measuredOnly bool
	sample       rank.Sample
}

func (t *Task) search() *feature.Search {
	if t.Cut == Uncut {
		return feature.NewSearch(t.Index, t.shown)
	}
	return feature.NewSearch(t.Index.Cut(t.tip), t.shown)
}

// Teaches reports whether a method learns from the task. The rivals, as published, learn from whole histories.
func (t *Task) Teaches(method string) bool {
	return t.Cut == Uncut || method == Default && !t.measuredOnly
}

// A Dataset is labelled advisories, ready to train on. Its user closes it.
type Dataset struct {
	Tasks []*Task
	Folds int
	Seed  uint64
	// sieves has one for each fold, which has not seen it.
	sieves   []*rank.Sieve
	embedder *feature.Embedder
}

// NewDataset indexes the advisories' repositories, which lie under root, and parts them into folds.
func NewDataset(ctx context.Context, labelled []*advisory.Labelled, root string, folds int, seed uint64) (*Dataset, error) {
	d := &Dataset{Seed: seed, embedder: feature.NewEmbedder()}
	indexes := map[string]*history.Index{}
	positions := map[string]map[string]int{}
	random := rand.New(rand.NewPCG(seed, 0))
	for i, l := range labelled {
		if indexes[l.Repo] == nil {
			x, err := openNamed(ctx, root, l.Repo)
			if err != nil {
				return nil, err
			}
			indexes[l.Repo], positions[l.Repo] = x, x.Positions()
		}
		labels, fixes, err := labelCommits(l, positions[l.Repo])
		if err != nil {
			return nil, err
		}
		add := func(view View, shown *advisory.Advisory, cuts ...Cut) {
			for _, cut := range cuts {
				task := &Task{ID: l.ID, Repo: l.Repo, View: view, Cut: cut, Index: indexes[l.Repo], Labels: labels, Fixes: fixes, shown: shown}
				// With every such task, a ranker would learn that a fix is always the newest commit.
				task.measuredOnly = cut == AtFix && !slices.Contains(cuts, AtRelease)
				if task.tip = cut.tip(task.Index, labels, random); cut == Uncut || task.tip != history.None {
					d.Tasks = append(d.Tasks, task)
				}
			}
		}
		full, later := l.Unlinked(), []Cut{BeforeRelease, BeforeRelease, AtRelease}[i%3]
		add(Full, full, Uncut, BeforeFix, AtFix, later)
		add(Bare, full.Bare(), Uncut)
		if i%4 == 0 {
			add(Prose, &advisory.Advisory{Description: full.Description}, Uncut, BeforeFix, later)
		}
	}
	d.Folds = min(folds, len(indexes))
	repos := make([]string, len(d.Tasks))
	for i, task := range d.Tasks {
		repos[i] = task.Repo
	}
	for i, number := range fold.ByGroup(repos, d.Folds, seed) {
		d.Tasks[i].Fold = number
	}
	return d, d.fitSieves(ctx)
}

// openNamed opens the clone at OWNER/NAME under root.
func openNamed(ctx context.Context, root, name string) (*history.Index, error) {
	dir := filepath.Join(root, name)
	// Git would take any other folder for a part of the clone around it.
	_, bareErr := os.Stat(filepath.Join(dir, "HEAD"))
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil && bareErr != nil || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("no clone of %s; make one at %s", name, dir)
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return history.Open(ctx, repo)
}

func labelCommits(l *advisory.Labelled, positions map[string]int) (labels map[int]rank.Label, fixes int, err error) {
	labels = map[int]rank.Label{}
	for _, group := range l.Groups {
		for _, id := range group.Copies {
			if commit, ok := positions[id]; ok {
				labels[commit] = rank.Ignored
			}
		}
	}
	for _, id := range l.Fixes {
		commit, ok := positions[strings.ToLower(id)]
		if !ok {
			return nil, 0, fmt.Errorf("%s: no branch or tag of %s holds the fix %s; fetch the whole history and give full hashes", l.ID, l.Repo, id)
		}
		if labels[commit] != rank.Fix {
			labels[commit] = rank.Fix
			fixes++
		}
	}
	return labels, fixes, nil
}

func (d *Dataset) fitSieves(ctx context.Context) error {
	bar := progress.Start(ctx, "fitting the sieve", len(d.Tasks)+d.Folds)
	defer bar.Done()
	err := parallel.For(ctx, len(d.Tasks), func(i int) error {
		// The sieve only orders commits, so a history without the fix teaches it nothing.
		if task := d.Tasks[i]; task.Teaches(Default) && task.Cut != BeforeFix {
			task.sample = rank.NewSample(task.search(), func(commit int) rank.Label { return task.Labels[commit] })
		}
		bar.Add(1)
		return nil
	})
	d.sieves = make([]*rank.Sieve, d.Folds)
	for held := 0; held < d.Folds && err == nil; held++ {
		d.sieves[held], err = d.fitSieve(ctx, func(task *Task) bool { return task.Fold != held || d.Folds == 1 })
		bar.Add(1)
	}
	return err
}

func (d *Dataset) fitSieve(ctx context.Context, use func(*Task) bool) (*rank.Sieve, error) {
	var samples []rank.Sample
	for _, task := range d.Tasks {
		if use(task) {
			samples = append(samples, task.sample)
		}
	}
	return rank.FitSieve(ctx, samples, d.Seed)
}

// Close frees the dataset's encoder.
func (d *Dataset) Close() { d.embedder.Close() }

// Examples makes each task's shortlist, with the sieve that has not seen its repository. Scope says
// which commits a task's may hold, or with nil that the task is not wanted; its example is then empty.
func (d *Dataset) Examples(ctx context.Context, scope func(*Task) *rank.Scope) ([]rank.Example, error) {
	bar := progress.Start(ctx, "reading the shortlists' diffs", len(d.Tasks))
	defer bar.Done()
	examples := make([]rank.Example, len(d.Tasks))
	return examples, parallel.For(ctx, len(d.Tasks), func(i int) error {
		defer bar.Add(1)
		task := d.Tasks[i]
		scope := scope(task)
		if scope == nil {
			return nil
		}
		c, err := d.sieves[task.Fold].Sift(ctx, task.search(), *scope, d.embedder)
		if err != nil {
			return fmt.Errorf("%s: %w", task.ID, err)
		}
		examples[i] = rank.Example{Case: c, Unfixed: task.Cut == BeforeFix, Repo: task.Repo, Judge: task.Judge}
		for place, candidate := range c.Candidates {
			label := task.Labels[candidate.Commit]
			// The tails of the whole histories' shortlists teach the same.
			const head = 20
			if task.Cut != Uncut && label == rank.Other && place >= head {
				label = rank.Ignored
			}
			examples[i].Labels = append(examples[i].Labels, label)
		}
		return nil
	})
}

// Everything is the scope of a task that is wanted with all its commits.
func Everything(wanted bool) *rank.Scope {
	if !wanted {
		return nil
	}
	return new(rank.Scope)
}
