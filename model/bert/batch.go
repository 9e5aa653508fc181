package bert

import (
	"context"
	"encoding/binary"
	"fmt"

	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/model/ort"
)

const embeddingStore = cache.Store("embeddings")

// EmbedAll embeds texts on every core. Equal texts are embedded once and share a result.
func (e *Encoder) EmbedAll(ctx context.Context, texts []string, maxTokens int) ([]*Embedding, error) {
	return parallel.Distinct(ctx, texts, func(text string) (*Embedding, error) { return e.Embed(text, maxTokens) })
}

// EmbedAllCached is EmbedAll for long work that may be repeated: it shows progress and keeps the vectors on disk.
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
		key := cache.Key(encoderKey, fmt.Sprint(tokens.IDs))
		if data, ok := embeddingStore.Get(key); ok {
			embedding := &Embedding{tokens, make([]float32, len(data)/4)}
			_, err := binary.Decode(data, binary.LittleEndian, embedding.Vectors)
			return embedding, err
		}
		embedding, err := e.embed(tokens)
		if err != nil {
			return nil, err
		}
		data, err := binary.Append(nil, binary.LittleEndian, embedding.Vectors)
		if err == nil {
			embeddingStore.Put(key, data)
		}
		return embedding, err
	})
}
