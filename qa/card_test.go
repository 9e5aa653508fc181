package qa

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"qtr/data/report"
	"qtr/model/bert"
	"qtr/model/onnx"
	"qtr/qa/reader"
)

func TestDamagedModelsAreRefused(t *testing.T) {
	flipped := bytes.Clone(quatrainFile)
	flipped[len(flipped)/2] ^= 1
	graph, err := onnx.Parse(quatrainFile)
	if err != nil {
		t.Fatal(err)
	}
	plain, _ := graph.Graph().Bytes()
	newer, _ := graph.Graph().WithProperty(formatProperty, "2").Bytes()
	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"empty":       {nil, "damaged"},
		"cut short":   {quatrainFile[:len(quatrainFile)/2], "damaged"},
		"one bit":     {flipped, "damaged"},
		"plain ONNX":  {plain, "'qtr train' did not make"},
		"from future": {newer, "upgrade qtr"},
	} {
		path := filepath.Join(t.TempDir(), "model.onnx")
		if err := os.WriteFile(path, test.data, 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v, want %q", name, err, test.want)
		}
	}
}

func TestPythonAcceptsTheFileAndAgrees(t *testing.T) {
	python := os.Getenv("QTR_TEST_PYTHON")
	if python == "" {
		t.Skip("set QTR_TEST_PYTHON to a Python with onnx and onnxruntime")
	}
	model := openModel(t, "default")
	result, err := model.Score(t.Context(), blankBug, example(t, "reject-blank"))
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := bert.Open(t.Context(), model.card.Encoder)
	if err != nil {
		t.Fatal(err)
	}
	defer encoder.Close()
	asked, reportErr := reader.EmbedReports(t.Context(), encoder, []*report.Report{blankBug})
	told, err := reader.EmbedDescriptions(t.Context(), encoder, []string{result.Description})
	if err = errors.Join(reportErr, err); err != nil {
		t.Fatal(err)
	}
	inputs := map[string][][]float32{}
	for name, embedding := range map[string]*bert.Embedding{"report": asked[0], "description": told[0]} {
		inputs[name] = slices.Collect(slices.Chunk(embedding.Vectors, embedding.Width()))
	}
	stdin, _ := json.Marshal(inputs)
	command := exec.CommandContext(t.Context(), python, "testdata/check_model.py", "models/default.onnx")
	command.Stdin, command.Stderr, command.Env = bytes.NewReader(stdin), t.Output(), append(os.Environ(), "ORT_DISABLE_TELEMETRY=1")
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64); err != nil || math.Abs(got-result.Relevance) > 1e-4 {
		t.Errorf("Python's relevance is %s and ours %v", output, result.Relevance)
	}
}

// The files are tiny models as the first release wrote them. They are never made again.
func TestFormat1FilesStillOpen(t *testing.T) {
	for method, want := range map[string]Result{
		"default":  {Score: 1.2e-05, Threshold: 0.892283, Relevance: 0.586147},
		"quatrain": {Score: 0.373497, Threshold: 0.731339, Relevance: 0.373497},
	} {
		path := "testdata/format1-" + method + ".onnx"
		model := openModel(t, path)
		// 8-bit arithmetic differs a little between processors.
		got := score(t, model, Settings{}, blankBug, example(t, "constant-unit"))
		if math.Abs(math.Log(got.Score/want.Score)) > 0.2 || math.Abs(got.Relevance-want.Relevance) > 0.03 || got.Threshold != want.Threshold {
			t.Errorf("%s gave %+v", method, got)
		}
		saved := filepath.Join(t.TempDir(), "saved.onnx")
		if err := model.Save(saved); err != nil {
			t.Fatal(err)
		}
		if again := score(t, openModel(t, saved), Settings{}, blankBug, example(t, "constant-unit")); again.Score != got.Score {
			t.Errorf("%s: %v after saving again, was %v", method, again.Score, got.Score)
		}
	}
}
