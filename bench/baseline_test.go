package bench

import (
	"path/filepath"
	"strconv"
	"testing"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/qa/reader"
	"qtr/serve/api"
)

func script(b *testing.B, name string, args ...string) []string {
	if *python == "" {
		b.Skip("needs -python")
	}
	return append([]string{*python, filepath.Join("baseline", name)}, args...)
}

// encoderFiles downloads the encoder for the baselines, and returns the path of each of its files.
func encoderFiles(b *testing.B) func(name string) string {
	dir, encoder := b.TempDir(), reader.DefaultEncoder
	execute(b, script(b, "prepare.py", dir, encoder.Source, encoder.Revision, encoder.File, strconv.Itoa(encoder.Layers))...)
	return func(name string) string { return filepath.Join(dir, name) }
}

// embeddingBaselines are given the reports and qtr's descriptions, so that they have only to embed.
func embeddingBaselines(b *testing.B, requests ...api.RankRequest) {
	var texts []string
	for _, request := range requests {
		texts = append(texts, request.Bug.Title+"\n"+request.Bug.Description)
		for _, candidate := range request.Candidates {
			parsed, err := patch.Parse([]byte(candidate.Diff))
			check(b, err)
			texts = append(texts, describe.Builtin(change.Of(parsed)))
		}
	}
	file := save(b, "texts.json", texts)
	b.Run("via=sentence-transformers", func(b *testing.B) {
		command := script(b, "embed_sentence_transformers.py", file)
		execute(b, command...)
		b.Setenv("HF_HUB_OFFLINE", "1")
		timeProcess(b, nil, command...)
	})
	for _, baseline := range [][]string{{"onnxruntime", "whole.onnx"}, {"onnxruntime-workers", "whole.onnx", "--workers"}, {"onnxruntime-cut", "cut.onnx", "--workers"}} {
		b.Run("via="+baseline[0], func(b *testing.B) {
			path := encoderFiles(b)
			timeProcess(b, nil, script(b, "embed_onnxruntime.py", append([]string{path(baseline[1]), path("tokenizer.json"), file}, baseline[2:]...)...)...)
		})
	}
}
