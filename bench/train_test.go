package bench

import (
	"cmp"
	"path/filepath"
	"testing"
)

func BenchmarkTrain(b *testing.B) {
	loadCorpus(b)
	b.Run("via=cli", func(b *testing.B) {
		timeProcess(b, ownCache(b), *binary, "train", "--corpus", filepath.Join(*data, "corpus"), "--out", filepath.Join(b.TempDir(), "model.onnx"))
	})
}

func BenchmarkEval(b *testing.B) {
	c := loadCorpus(b)
	eval := func(args ...string) func(*testing.B) {
		return func(b *testing.B) {
			timeProcess(b, ownCache(b), append([]string{*binary, "eval", "--corpus", filepath.Join(*data, "corpus")}, args...)...)
		}
	}
	b.Run("input=tools/via=cli", eval("--protocol", "tools"))
	b.Run("input=paper/via=cli", eval("--protocol", "paper", "--model", "quatrain"))
	b.Run("input=paper/via=pytorch", func(b *testing.B) {
		rows := make([]map[string]any, len(c.Pairs))
		for i, pair := range c.Pairs {
			bug := c.Bug(pair.Bug)
			rows[i] = map[string]any{"report": bug.Title + "\n" + bug.Description, "description": cmp.Or(pair.Message, pair.Generated), "correct": pair.Correct(), "group": bug.Group}
		}
		path := encoderFiles(b)
		timeProcess(b, nil, script(b, "quatrain_pytorch.py", path("cut.onnx"), path("tokenizer.json"), save(b, "paper.json", rows), "10")...)
	})
}
