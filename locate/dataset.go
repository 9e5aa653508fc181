package locate

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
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
	Index    *history.Index
	// Labels holds the fixes and their unlabelled copies; Fixes counts the former.
	Labels map[int]rank.Label
	Fixes  int
	// Fold is shared by the tasks of a repository.
	Fold int
	// Judge, if set, is asked about this task.
	Judge *rank.Judge

	shown  *advisory.Advisory
	sample rank.Sample
}

// A Dataset is labelled advisories, ready to train on. Its user closes it.
type Dataset struct {
	Tasks []*Task
	Folds int
	Seed  uint64
	// sieves has one for each fold, which has not seen it.
	sieves   []*rank.Sieve
	embedder *feature.Embedder
	whole    []rank.Example
}

// NewDataset indexes the advisories' repositories, which lie under root, and parts them into folds.
func NewDataset(ctx context.Context, labelled []*advisory.Labelled, root string, folds int, seed uint64) (*Dataset, error) {
	d := &Dataset{Seed: seed, embedder: feature.NewEmbedder()}
	indexes := map[string]*history.Index{}
	positions := map[string]map[string]int{}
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
		add := func(view View, shown *advisory.Advisory) {
			d.Tasks = append(d.Tasks, &Task{ID: l.ID, Repo: l.Repo, View: view, Index: indexes[l.Repo], Labels: labels, Fixes: fixes, shown: shown})
		}
		full := l.Unlinked()
		add(Full, full)
		add(Bare, full.Bare())
		if i%4 == 0 {
			add(Prose, &advisory.Advisory{Description: full.Description})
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

// openNamed finds OWNER/NAME under root, in any of the ways that people lay out many clones.
func openNamed(ctx context.Context, root, name string) (*history.Index, error) {
	for _, folder := range []string{name, strings.ReplaceAll(name, "/", "+"), strings.ReplaceAll(name, "/", "_"), path.Base(name)} {
		for _, dir := range []string{folder + "/.git", folder + ".git", folder, folder + "/repo"} {
			if _, err := os.Stat(filepath.Join(root, dir, "HEAD")); err != nil || !filepath.IsLocal(dir) {
				continue
			}
			repo, err := git.Open(ctx, filepath.Join(root, dir))
			if err != nil {
				return nil, err
			}
			return history.Open(ctx, repo)
		}
	}
	return nil, fmt.Errorf("no clone of %s; make one at %s", name, filepath.Join(root, name))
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
		task := d.Tasks[i]
		task.sample = rank.NewSample(feature.NewSearch(task.Index, task.shown), func(commit int) rank.Label { return task.Labels[commit] })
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

// Whole is Examples over whole histories, which is what rankers learn from. It makes them once.
func (d *Dataset) Whole(ctx context.Context) ([]rank.Example, error) {
	if d.whole == nil {
		examples, err := d.Examples(ctx, func(*Task) rank.Scope { return rank.Scope{} })
		if err != nil {
			return nil, err
		}
		d.whole = examples
	}
	return d.whole, nil
}

// Examples makes each task's shortlist, with the sieve that has not seen its repository.
// Scope says which commits a task's may hold.
func (d *Dataset) Examples(ctx context.Context, scope func(*Task) rank.Scope) ([]rank.Example, error) {
	bar := progress.Start(ctx, "reading the shortlists' diffs", len(d.Tasks))
	defer bar.Done()
	examples := make([]rank.Example, len(d.Tasks))
	return examples, parallel.For(ctx, len(d.Tasks), func(i int) error {
		task := d.Tasks[i]
		c, err := d.sieves[task.Fold].Sift(ctx, feature.NewSearch(task.Index, task.shown), scope(task), d.embedder)
		if err != nil {
			return fmt.Errorf("%s: %w", task.ID, err)
		}
		examples[i] = rank.Example{Case: c, Repo: task.Repo, Judge: task.Judge}
		for _, candidate := range c.Candidates {
			examples[i].Labels = append(examples[i].Labels, task.Labels[candidate.Commit])
		}
		bar.Add(1)
		return nil
	})
}
