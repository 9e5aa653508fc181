package locate

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"qtr/data/advisory"
	"qtr/internal/git/gittest"
)

func open(t *testing.T, model, dir string) (*Model, *Repository) {
	t.Helper()
	m, err := Open(model)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	repo, err := OpenRepository(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return m, repo
}

func TestAModelOfFormat1ServesManyCallers(t *testing.T) {
	source := gittest.New(t)
	source.Commit("Add the gzip reader", map[string]string{"src/gzip.c": "copy(buffer, length);\n"})
	m, repo := open(t, "testdata/format1.json.gz", source.Dir)
	fix := source.Commit("Check the length in the gzip reader to stop an overflow", map[string]string{"src/gzip.c": "if (length > size) return ERROR;\ncopy(buffer, length);\n"})
	source.Commit("Describe the options", map[string]string{"docs/manual.md": "page\n"})
	a := advisory.FromText("flaw", "A buffer overflow in the gzip reader, in src/gzip.c, through a large length.")
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if err := repo.Refresh(t.Context()); err != nil {
				t.Error(err)
			}
			if result, err := m.Locate(t.Context(), repo, a, Options{}); err != nil || result.Commits[0].SHA != fix {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
	callers.Wait()
}

func TestARangeEndsAtTheLastPartOfAFix(t *testing.T) {
	source := gittest.New(t)
	source.Commit("Start", map[string]string{"a.c": "start();\n"})
	first := source.Commit("Check the width", map[string]string{"width.c": "checkWidth();\n"})
	second := source.Commit("Check the height", map[string]string{"height.c": "checkHeight();\n"})
	release := source.Commit("Release", map[string]string{"VERSION": "1.1\n"})
	source.Git("tag", "v1.1")
	m, repo := open(t, "", source.Dir)
	result, err := m.Locate(t.Context(), repo, &advisory.Advisory{Description: "An overflow.", FixedCommits: []string{first, second, release}}, Options{Top: 2})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(result.Fixed, []string{second}) || !result.Commits[0].Linked || !result.Commits[1].Linked {
		t.Errorf("the release's tag must not pass for a fix, nor the first part for all of it: %+v", result)
	}
}

// The file lists fewer features than there are now. The scores are those of the release that wrote it.
func TestAModelOfFormat1KeepsItsScores(t *testing.T) {
	p := newProject(t)
	p.fix()
	p.release("v1.1")
	m, repo := open(t, "testdata/format1.json.gz", p.Dir)
	resaved := filepath.Join(t.TempDir(), "model")
	if err := m.Save(resaved); err != nil {
		t.Fatal(err)
	}
	again, _ := open(t, resaved, p.Dir)
	for _, m := range []*Model{m, again} {
		result, err := m.Locate(t.Context(), repo, advisory.FromText("flaw", "A path traversal in extract in archive.py before 1.1."), Options{Top: 3})
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []float64{0.8458, 0.0192, 0.0099} {
			if got := result.Commits[i].Score; math.Abs(got-want) > 1e-4 {
				t.Errorf("commit %d scores %g, want %g", i, got, want)
			}
		}
	}
}

func TestAModelWithAnUnknownFeatureIsRefused(t *testing.T) {
	file, err := os.Open("testdata/format1.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := readModel(bytes.NewReader(bytes.Replace(data, []byte(`"BestText"`), []byte(`"Future"`), 1))); err == nil || !strings.Contains(err.Error(), "upgrade qtr") {
		t.Errorf("got %v", err)
	}
}
