package bert

import (
	"context"
	"fmt"

	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/model/ort"
)

const embeddingStore = cache.Store("embeddings")

// EmbedAllCached embeds texts on every core, shows progress and keeps the vectors on disk. Equal texts share a result.
func (e *Encoder) EmbedAllCached(ctx context.Context, texts []string, maxTokens int) ([]*Embedding, error) {
	distinct := map[string]bool{}
	for _, text := range texts {
		distinct[text] = true
	}
	bar := progress.Start(ctx, fmt.Sprintf("Embedding %d texts", len(distinct)), len(distinct))
	defer bar.Done()
	encoderKey := e.spec.compiledKey(ort.LoadedVersion())
	return parallel.Distinct(ctx, texts, func(text string) (*Embedding, error) {
		defer bar.Add(1)
		tokens := e.Tokenize(text, maxTokens)
		vectors, err := embeddingStore.Vector(cache.Key(encoderKey, fmt.Sprint(tokens.IDs)), func() ([]float32, error) { return e.vectors(tokens) })
		return &Embedding{tokens, vectors}, err
	})
}
