package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"qtr/internal/atomicfile"
	"qtr/internal/jsonl"
)

// Format is the version of the folder's layout, kept in corpus.json. A folder without that file is version 1.
const Format = 1

const manifestName = "corpus.json"

type manifest struct {
	Format int `json:"format"`
}

// Load reads a folder. It fails at the first row that would make results wrong.
func Load(dir string) (*Corpus, error) {
	c, problems, err := Inspect(dir)
	if err != nil {
		return nil, err
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("%w; 'qtr data check' lists every problem", problems[0])
	}
	return c, nil
}

// ErrNoCorpus reports a folder that holds none of a corpus's files.
var ErrNoCorpus = errors.New("no corpus: expected bugs.jsonl and patches.jsonl, plain or gzipped; 'qtr data import' builds them")

// Inspect returns every row that could be decoded, and an error for each that Load would refuse.
func Inspect(dir string) (*Corpus, []error, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, nil, fmt.Errorf("corpus: %w", err)
	} else if !info.IsDir() {
		return nil, nil, fmt.Errorf("%s is a file; a corpus is the folder that holds it", dir)
	}
	if err := checkFormat(dir); err != nil {
		return nil, nil, err
	}
	c, sets := new(Corpus), setsIn(dir)
	tables := c.tables(sets)
	problems := make([][]error, len(tables))
	var readers sync.WaitGroup
	found := false
	for i, table := range tables {
		path, exists, err := tablePath(dir, table.name)
		if err != nil {
			problems[i] = []error{err}
		} else if exists {
			readers.Go(func() { problems[i] = table.read(path) })
		}
		found = found || exists
	}
	readers.Wait()
	if !found {
		return nil, nil, fmt.Errorf("%s: %w", dir, ErrNoCorpus)
	}
	for _, set := range sets {
		for _, bug := range set.bugs {
			bug.Set = set.name
		}
		for _, row := range set.patches {
			row.Set = set.name
		}
		c.Bugs, c.Patches = append(c.Bugs, set.bugs...), append(c.Patches, set.patches...)
	}
	c.Index()
	return c, append(slices.Concat(problems...), c.validate()...), nil
}

func checkFormat(dir string) error {
	rows, err := jsonl.ReadFile[manifest](filepath.Join(dir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if len(rows) > 0 && rows[0].Format > Format {
		return fmt.Errorf("%s has corpus format %d and this qtr reads up to %d; upgrade qtr", dir, rows[0].Format, Format)
	}
	return err
}

// Files lists the paths that belong to the corpus in a folder, whether or not they exist.
func Files(dir string) []string {
	paths := []string{filepath.Join(dir, manifestName)}
	for _, table := range new(Corpus).tables(setsIn(dir)) {
		path, _, _ := tablePath(dir, table.name) // Load reports a table that has two files.
		paths = append(paths, path)
	}
	return paths
}

// tablePath returns the table's file, or where a new one belongs.
func tablePath(dir, name string) (path string, exists bool, err error) {
	plain := filepath.Join(dir, name+".jsonl")
	_, plainErr := os.Stat(plain)
	_, zippedErr := os.Stat(plain + ".gz")
	switch {
	case plainErr == nil && zippedErr == nil:
		return "", true, fmt.Errorf("both %s and %[1]s.gz exist; remove one", plain)
	case plainErr == nil:
		return plain, true, nil
	}
	return plain + ".gz", zippedErr == nil, nil
}

// tables lists bugs first, so that a process killed between two renames leaves no row without its bug.
func (c *Corpus) tables(sets []*dataSet) []table {
	var bugs, patches []table
	for _, set := range sets {
		b := newTable(set.table("bugs"), &set.bugs, func(row *Bug) (string, *jsonl.Place) { return row.ID, &row.Place })
		p := newTable(set.table("patches"), &set.patches, func(row *Patch) (string, *jsonl.Place) { return row.ID, &row.Place })
		if set.name != "" && (b.wanted || p.wanted) {
			b.wanted, p.wanted = true, true // A named set is found by its pair of files.
		}
		bugs, patches = append(bugs, b), append(patches, p)
	}
	return slices.Concat(bugs, patches, []table{
		newTable("quatrain-pairs", &c.Pairs, func(row *Pair) (string, *jsonl.Place) { return row.ID, &row.Place }),
		newTable("peer-verdicts", &c.PeerVerdicts, func(row *PeerVerdict) (string, *jsonl.Place) { return row.Set + row.Patch + row.Name, &row.Place }),
	})
}

// Save writes the corpus to a folder, and keeps any fields of their own that users gave its rows there.
// If the disk fails, no file has changed.
func (c *Corpus) Save(dir string) error {
	var files []atomicfile.File
	for _, table := range c.tables(c.split(setsIn(dir))) {
		path, exists, err := tablePath(dir, table.name)
		if err != nil {
			return err
		}
		if exists || table.wanted {
			rows, err := table.merged(path)
			if err != nil {
				return err
			}
			files = append(files, jsonl.FileOf(path, rows))
		}
	}
	return atomicfile.WriteAll(append(files, jsonl.FileOf(filepath.Join(dir, manifestName), []manifest{{Format}}))...)
}
