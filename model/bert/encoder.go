// Package bert turns text into the token vectors of a BERT in ONNX form.
package bert

import (
	"context"
	"fmt"

	"qtr/internal/parallel"
	"qtr/model/ort"
)

// An Encoder embeds texts. It is safe for concurrent use.
type Encoder struct {
	*Tokenizer
	spec    Spec
	session *ort.Session
}

// Open loads an encoder, downloading it and ONNX Runtime on first use.
func Open(ctx context.Context, spec Spec) (*Encoder, error) {
	encoder := &Encoder{spec: spec}
	err := parallel.Do(ctx, func(ctx context.Context) error {
		vocabulary, err := spec.read(ctx, vocabularyFile, spec.VocabularySHA256)
		if err == nil {
			encoder.Tokenizer, err = NewTokenizer(string(vocabulary), spec.Casing)
		}
		return err
	}, func(ctx context.Context) (err error) {
		encoder.session, err = spec.openSession(ctx)
		return err
	})
	if err != nil {
		encoder.Close()
		return nil, err
	}
	return encoder, nil
}

// Spec returns what the encoder was opened from.
func (e *Encoder) Spec() Spec { return e.spec }

// Close frees the encoder.
func (e *Encoder) Close() {
	if e.session != nil {
		e.session.Close()
	}
}

// Embed returns the vectors of the first maxTokens tokens of text.
func (e *Encoder) Embed(text string, maxTokens int) (*Embedding, error) {
	tokens := e.Tokenize(text, maxTokens)
	vectors, err := e.vectors(tokens)
	if err != nil {
		return nil, err
	}
	return &Embedding{tokens, vectors}, nil
}

// EmbedMean returns one vector of unit length for the first maxTokens tokens of text.
func (e *Encoder) EmbedMean(text string, maxTokens int) ([]float32, error) {
	embedding, err := e.Embed(text, maxTokens)
	if err != nil {
		return nil, err
	}
	return embedding.Mean(), nil
}

// vectors runs one text alone. An 8-bit model picks its scales anew in each run,
// so in a batch a text's vectors would depend on its neighbours.
func (e *Encoder) vectors(tokens Tokens) ([]float32, error) {
	outputs, err := e.session.Run(ort.Ints(tokens.IDs, 1, len(tokens.IDs)))
	if err != nil {
		return nil, fmt.Errorf("encoder %s: %w", e.spec.Source, err)
	}
	if shape := outputs[0].Shape; len(shape) != 3 || int(shape[1]) != len(tokens.IDs) {
		return nil, fmt.Errorf("encoder %s: its first output has shape %v, not a vector for each token", e.spec.Source, shape)
	}
	return outputs[0].Floats, nil
}
