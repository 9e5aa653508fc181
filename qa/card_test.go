package qa

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"qtr/model/onnx"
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
	inputs := map[string][][]float32{}
	for name, p := range map[string]passage{
		"report": {condense(blankBug), ReportTokens}, "description": {descriptionText(result.Description), DescriptionTokens},
	} {
		embedding, err := model.reader.encoder.Embed(p.text, p.tokens)
		if err != nil {
			t.Fatal(err)
		}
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
