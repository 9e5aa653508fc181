// Package codevec gives a piece of code one vector, for the methods that qtr is compared with.
package codevec

import (
	"context"
	"fmt"
	"math"

	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/internal/progress"
	"qtr/model/bert"
)

const (
	store     = cache.Store("code-vectors")
	maxTokens = 128
)

// An Embedder returns a vector for each piece of code. All have one length, and empty code gives zeros.
type Embedder func(ctx context.Context, code []string) ([][]float32, error)

// With returns an Embedder that takes the unit mean of an encoder's token vectors, and keeps it on disk.
func With(encoder *bert.Encoder) Embedder {
	spec := fmt.Sprint(encoder.Spec(), maxTokens)
	embed := func(code string) ([]float32, error) {
		return store.Vector(cache.Key(spec, code), func() ([]float32, error) {
			vector, err := encoder.EmbedMean(code, maxTokens)
			if code == "" {
				clear(vector)
			}
			return vector, err
		})
	}
	return func(ctx context.Context, code []string) ([][]float32, error) {
		if len(code) < 500 { // too quick to need a progress bar
			return parallel.Distinct(ctx, code, embed)
		}
		bar := progress.Start(ctx, "Embedding code", -1)
		defer bar.Done()
		return parallel.Distinct(ctx, code, func(code string) ([]float32, error) {
			defer bar.Add(1)
			return embed(code)
		})
	}
}

// Distance is the Euclidean distance between two vectors.
func Distance(a, b []float32) float64 {
	sum := 0.0
	for i := range a {
		gap := float64(a[i] - b[i])
		sum += gap * gap
	}
	return math.Sqrt(sum)
}
