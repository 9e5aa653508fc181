package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"qtr/eval"
	"qtr/qa/reader"
)

const (
	commandLine = "command line"
	http1       = "HTTP, one client"
	httpJob     = "HTTP, as a job"
	goPackage   = "Go package"
)

func (s setting) trials() []trial {
	return slices.Concat(s.pairTrials("small"), s.pairTrials("large"),
		s.rankTrials("one", "one bug"), s.embeddingPeers("rank", "one bug", "one"),
		s.rankTrials("crowd", "a tenth of `tools` as one bug"), s.rankTrials("throng", "all of `tools` as one bug"), s.rankTrials("tenth", "a tenth of `tools`"),
		s.rankTrials("all", "all of `tools`"), s.embeddingPeers("rank", "all of `tools`", "all"),
		s.locateTrials(), s.corpusTrials("small"), s.corpusTrials("whole"), s.paperTrials())
}

func (s setting) command(args ...string) *exec.Cmd { return exec.Command(s.qtr, args...) }

func (s setting) pairTrials(size string) []trial {
	diff := s.path(size + ".diff")
	trials := []trial{
		{"parse", size, goPackage, false, s.inGo(nil, "parse:"+size)},
		{"describe", size, goPackage, false, s.inGo(nil, "describe:"+size)},
		{"describe", size, http1, false, s.overHTTP("describe", size+".describe.jsonl", false)},
		{"describe", size, commandLine, false, process(nil, s.command("describe", "--patch", diff))},
		{"score", size, goPackage, false, s.inGo(nil, "score:"+size)},
		{"score", size, http1, false, s.overHTTP("score", size+".score.jsonl", false)},
		{"score", size, commandLine, false, process(nil, s.command("score", "--bug", s.path(size+".bug.json"), "--patch", diff))},
	}
	return append(trials, s.embeddingPeers("score", size, size)...)
}

func (s setting) rankTrials(name, input string) []trial {
	return []trial{
		{"rank", input, goPackage, false, s.inGo(nil, "rank:"+name)},
		{"rank", input, http1, false, s.overHTTP("rank", name+".rank.jsonl", true)},
		{"rank", input, httpJob, false, s.asJob(name + ".job.json")},
		{"rank", input, commandLine, false, process(nil,
			s.command("rank", "--bugs", s.path(name+".bugs.jsonl"), "--input", s.path(name+".candidates.jsonl"), "--format", "jsonl"))},
	}
}

func (s setting) embeddingPeers(feature, input, name string) []trial {
	if s.python == "" {
		return nil
	}
	texts := s.path(name + ".texts.json")
	onnxruntime := func(model string, flags ...string) func() (measurement, error) {
		return process(nil, s.script("embed_onnxruntime.py", append([]string{s.path(model), s.path("tokenizer.json"), texts}, flags...)...))
	}
	return []trial{
		{feature, input, "*sentence-transformers*", true, process(nil, s.script("embed_sentence_transformers.py", texts))},
		{feature, input, "*onnxruntime*", true, onnxruntime("whole.onnx")},
		{feature, input, "*onnxruntime, a worker a core*", true, onnxruntime("whole.onnx", "--workers")},
		{feature, input, fmt.Sprintf("*the same, cut to %d layers*", reader.DefaultEncoder.Layers), true, onnxruntime("cut.onnx", "--workers")},
	}
}

// corpusTrials train and evaluate the default model.
func (s setting) corpusTrials(size string) []trial {
	input, dir := size+" corpus", s.corpusOf(size)
	return []trial{
		{"train", input, goPackage, false, s.inGo(s.forget, "train:"+size)},
		{"train", input, commandLine, false, process(s.forget, s.command("train", "--corpus", dir, "--out", s.path("model.onnx")))},
		{"eval", input, goPackage, false, s.inGo(s.forget, "eval:"+size)},
		{"eval", input, commandLine, false, process(s.forget, s.command("eval", "--corpus", dir, "--protocol", eval.Tools))},
	}
}

// paperTrials do the work that PyTorch can do too.
func (s setting) paperTrials() []trial {
	pytorch := func(folds string) func() (measurement, error) {
		if s.python == "" {
			return nil
		}
		return process(nil, s.script("quatrain_pytorch.py", s.path("cut.onnx"), s.path("tokenizer.json"), s.path("paper.json"), folds))
	}
	return []trial{
		{"train", "network on `paper`", goPackage, false, s.inGo(s.forget, "network")},
		{"train", "network on `paper`", "*PyTorch*", true, pytorch("1")},
		{"eval", "quatrain on `paper`", commandLine, false, process(s.forget, s.command("eval", "--corpus", s.corpus, "--protocol", "paper", "--model", "quatrain"))},
		{"eval", "quatrain on `paper`", "*PyTorch*", true, pytorch("10")},
	}
}

// forget empties the cache of all but what 'qtr setup' put there.
func (s setting) forget() error {
	entries, err := os.ReadDir(s.path("cache"))
	for _, entry := range entries {
		if err == nil && entry.Name() != "files" && entry.Name() != "encoders" {
			err = os.RemoveAll(filepath.Join(s.path("cache"), entry.Name()))
		}
	}
	return err
}
