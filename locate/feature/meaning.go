package feature

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"qtr/internal/cache"
	"qtr/internal/parallel"
	"qtr/locate/history"
	"qtr/model/bert"
)

// Meaning are the features that need BERT. They are unknown beyond the head of the shortlist.
type Meaning struct {
	// Similarity is the cosine of the description and the commit's heading, and SimilarityGap that less the best one.
	Similarity, SimilarityGap float32 `trend:"+"`
}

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

func (e *Embedder) embed(ctx context.Context, text string, tokens int) ([]float32, error) {
	return vectors.Vector(cache.Key(fmt.Sprint(e.spec, tokens), text), func() ([]float32, error) {
		encoder, err := e.open(ctx)
		if err != nil {
			return nil, err
		}
		return encoder.EmbedMean(text, tokens)
	})
}

// Description returns the vector of an advisory. Versions would take up most of the tokens, and mean nothing.
func (e *Embedder) Description(ctx context.Context, q *Query) ([]float32, error) {
	return e.embed(ctx, strings.Join(strings.Fields(versionList().ReplaceAllString(q.Prose, " ")), " "), descriptionTokens)
}

// Headings returns the vectors of commits' headings.
func (e *Embedder) Headings(ctx context.Context, headings []string) ([][]float32, error) {
	return parallel.Distinct(ctx, headings, func(heading string) ([]float32, error) { return e.embed(ctx, heading, headingTokens) })
}

// Heading is a commit in a few words: the start of its message and the name of a file.
func Heading(x *history.Index, commit int) string {
	const maxWords = 14
	lines := strings.SplitN(x.Message(commit), "\n\n", 3)
	if len(lines) > 1 && strings.HasPrefix(lines[0], "Merge ") {
		lines = lines[1:]
	}
	words := slices.DeleteFunc(strings.Fields(lines[0]), func(word string) bool {
		return strings.Contains(word, "://") || strings.ContainsAny(word[max(0, len(word)-2):], "0123456789")
	})
	words = words[:min(len(words), maxWords)]
	for _, touched := range x.Touched(commit) {
		if name := path.Base(x.Path(touched)); x.PathKind(touched) == history.Source {
			words = append(words, strings.TrimSuffix(name, path.Ext(name)))
			break
		}
	}
	return strings.Join(words, " ")
}

// MeasureMeaning fills in Meaning for the candidates with the first few distinct headings.
func (q *Query) MeasureMeaning(ctx context.Context, e *Embedder, candidates []*Candidate, distinct int) error {
	var headings []string
	positions := make([]int, len(candidates))
	for i, c := range candidates {
		c.Meaning = Meaning{unknown, unknown}
		heading := Heading(q.Index, c.Commit)
		if positions[i] = slices.Index(headings, heading); positions[i] < 0 && len(headings) < distinct {
			positions[i], headings = len(headings), append(headings, heading)
		}
	}
	if len(headings) == 0 {
		return nil
	}
	description, err := e.Description(ctx, q)
	if err != nil {
		return err
	}
	embedded, err := e.Headings(ctx, headings)
	if err != nil {
		return err
	}
	similarities := make([]float32, len(headings))
	for i, vector := range embedded {
		similarities[i] = float32(bert.Cosine(description, vector))
	}
	for i, position := range positions {
		if position >= 0 {
			candidates[i].Meaning = Meaning{similarities[position], similarities[position] - slices.Max(similarities)}
		}
	}
	return nil
}
