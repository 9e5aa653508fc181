package feature

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"qtr/data/advisory"
	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/model/bert"
)

const (
	// layers is as much of the encoder as pays: all six cost three times as much, for less than a point of recall.
	layers            = 2
	descriptionTokens = 72
	headingTokens     = 24
)

const vectors cache.Store = "sentences"

// An Embedder gives a text one vector. It loads its encoder only when the cache lacks one, and is safe for concurrent use.
type Embedder struct {
	spec    bert.Spec
	mutex   sync.Mutex
	encoder *bert.Encoder
}

// NewEmbedder returns an embedder, which the caller must close.
func NewEmbedder() *Embedder {
	e := &Embedder{spec: bert.Default}
	e.spec.Layers = layers
	return e
}

// Close frees the encoder.
func (e *Embedder) Close() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.encoder != nil {
		e.encoder.Close()
		e.encoder = nil
	}
}

func (e *Embedder) open(ctx context.Context) (encoder *bert.Encoder, err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.encoder == nil {
		e.encoder, err = bert.Open(ctx, e.spec)
	}
	return e.encoder, err
}

func (e *Embedder) key(text string, tokens int) string {
	return cache.Key(fmt.Sprint(e.spec, tokens), text)
}

func (e *Embedder) embed(ctx context.Context, text string, tokens int) ([]float32, error) {
	return vectors.Vector(e.key(text, tokens), func() ([]float32, error) {
		encoder, err := e.open(ctx)
		if err != nil {
			return nil, err
		}
		return encoder.EmbedMean(text, tokens)
	})
}

// withoutVersions drops what would take up most of the tokens and mean nothing.
func withoutVersions(prose string) string {
	return strings.Join(strings.Fields(versionList().ReplaceAllString(prose, " ")), " ")
}

// Description returns the vector of an advisory.
func (e *Embedder) Description(ctx context.Context, q *Query) ([]float32, error) {
	return e.embed(ctx, withoutVersions(q.Prose), descriptionTokens)
}

// Warm loads the encoder if an advisory will need it, so that this can overlap the search of the index.
func (e *Embedder) Warm(ctx context.Context, a *advisory.Advisory) (err error) {
	_, prose := proseOf(a)
	if _, cached := vectors.Get(e.key(withoutVersions(prose), descriptionTokens)); !cached {
		_, err = e.open(ctx)
	}
	return err
}

// Headings returns the vectors of commits' headings.
func (e *Embedder) Headings(ctx context.Context, headings []string) ([][]float32, error) {
	return parallel.Distinct(ctx, headings, func(heading string) ([]float32, error) { return e.embed(ctx, heading, headingTokens) })
}
