package bert

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func open(t *testing.T, spec Spec) *Encoder {
	t.Helper()
	encoder, err := Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(encoder.Close)
	return encoder
}

func TestVectorsDependOnlyOnTheText(t *testing.T) {
	encoder := open(t, Default)
	texts := []string{"the parser crashes on empty input", "fix a crash when parsing an empty string", "bake the bread for an hour", "the parser crashes on empty input"}
	t.Setenv("QTR_CACHE", t.TempDir())
	alone, err := encoder.Embed(texts[0], 64)
	if err != nil {
		t.Fatal(err)
	}
	for _, from := range []string{"computed", "cached"} {
		all, err := encoder.EmbedAllCached(t.Context(), texts, 64)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(all[0].Vectors, alone.Vectors) || all[3] != all[0] || alone.Width() != 384 {
			t.Errorf("%s vectors differ from those of the text alone", from)
		}
		if near, far := Cosine(all[0].Mean(), all[1].Mean()), Cosine(all[0].Mean(), all[2].Mean()); near < 0.6 || math.Abs(far) > 0.2 {
			t.Errorf("%s cosines: %.2f with a paraphrase, %.2f with another topic", from, near, far)
		}
	}
}

func TestLayers(t *testing.T) {
	vectors := func(layers int) []float32 {
		spec := Default
		spec.Layers = layers
		embedding, err := open(t, spec).Embed("null check", 16)
		if err != nil {
			t.Fatal(err)
		}
		return embedding.Vectors
	}
	if all := vectors(0); !slices.Equal(all, vectors(6)) || slices.Equal(all, vectors(2)) {
		t.Error("six layers should be the whole encoder, and two should not")
	}
	spec := Default
	spec.Layers = 7
	if _, err := Open(t.Context(), spec); err == nil || !strings.Contains(err.Error(), "layer 7") {
		t.Errorf("seven layers: %v", err)
	}
}

func TestResolveFolder(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	dir := t.TempDir()
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)
	}
	if err := errors.Join(write("vocab.txt", tinyVocabulary), write("tokenizer_config.json", `{"do_lower_case": false}`)); err != nil {
		t.Fatal(err)
	}
	if _, err := Resolve(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "export it to ONNX") {
		t.Errorf("a folder without a model: %v", err)
	}
	if err := write("model.onnx", "weights"); err != nil {
		t.Fatal(err)
	}
	spec, err := Resolve(t.Context(), dir)
	if err != nil || spec.File != "model.onnx" || spec.Casing != (Casing{}) || !spec.Downloaded() {
		t.Errorf("Resolve = %+v, %v", spec, err)
	}
}
