// Package reader takes reports and descriptions of patches through the encoder and the QA network.
package reader

import (
	"context"
	"runtime"
	"strconv"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"qtr/data/report"
	"qtr/internal/cache"
	"qtr/model/bert"
	"qtr/model/onnx"
	"qtr/qa/network"
)

// rememberedTexts spares a service the report of a bug whose patches arrive one by one. A text takes up to 30 kB.
const rememberedTexts = 512

// A Reader is safe for concurrent use.
type Reader struct {
	encoder *bert.Encoder
	network *network.Network
	limits  Limits
	// recent is keyed by a digest, so that it does not hold on to long texts.
	recent *lru.Cache[string, func() (*reading, error)]
	// cores admits one run for each core; more would only add memory.
	cores chan struct{}
}

// Limits say how many tokens of each text are read.
type Limits struct {
	ReportTokens      int `json:"report_tokens"`
	DescriptionTokens int `json:"description_tokens"`
}

// A reading is a text ready to be matched.
type reading struct {
	tokens bert.Tokens
	states network.Reading
}

// An Answer is the network's view of a report and a description.
type Answer struct {
	// Relevance is from 0 to 1.
	Relevance float64
	Attention *Attention
}

// Open loads an encoder and the QA network that was trained on it.
func Open(ctx context.Context, spec bert.Spec, graph *onnx.Model, limits Limits) (*Reader, error) {
	recent, err := lru.New[string, func() (*reading, error)](rememberedTexts)
	if err != nil {
		return nil, err
	}
	r := &Reader{limits: limits, recent: recent, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	if r.encoder, err = bert.Open(ctx, spec); err != nil {
		return nil, err
	}
	if r.network, err = network.Load(ctx, graph); err != nil {
		r.encoder.Close()
		return nil, err
	}
	return r, nil
}

// Close frees the reader.
func (r *Reader) Close() {
	r.encoder.Close()
	r.network.Close()
}

// A Question is a report that descriptions are matched with. It is safe for concurrent use.
type Question struct {
	reader *Reader
	report func() (*reading, error)
}

// Ask returns the question of a bug. Its report is read when it is first needed.
func (r *Reader) Ask(bug *report.Report) *Question {
	return &Question{r, sync.OnceValues(func() (*reading, error) { return r.read(condense(bug), r.limits.ReportTokens) })}
}

// Read reads the report now, so that a spare core can do it while the patches are described.
func (q *Question) Read() error {
	_, err := q.report()
	return err
}

// Answer matches a description with the report.
func (q *Question) Answer(description string) (Answer, error) {
	told, err := q.reader.read(descriptionText(description), q.reader.limits.DescriptionTokens)
	if err != nil {
		return Answer{}, err
	}
	asked, err := q.report()
	if err != nil {
		return Answer{}, err
	}
	match, err := q.reader.network.Match(asked.states, told.states)
	if err != nil {
		return Answer{}, err
	}
	return Answer{match.Relevance, &Attention{heaviestWords(asked.tokens, match.Report), heaviestWords(told.tokens, match.Description)}}, nil
}

// Relevances matches descriptions[i] with bugs[i], and keeps their embeddings on disk.
func (r *Reader) Relevances(ctx context.Context, bugs []*report.Report, descriptions []string) ([]float64, error) {
	asked, err := EmbedReports(ctx, r.encoder, bugs)
	if err != nil {
		return nil, err
	}
	told, err := EmbedDescriptions(ctx, r.encoder, descriptions)
	if err != nil {
		return nil, err
	}
	return r.network.Relevances(ctx, asked, told)
}

// read embeds a text once, even if several callers want it at the same moment.
func (r *Reader) read(text string, tokens int) (*reading, error) {
	key := cache.Key(text, strconv.Itoa(tokens))
	result, known := r.recent.Get(key)
	if !known {
		result = sync.OnceValues(func() (*reading, error) { return r.compute(text, tokens) })
		if earlier, raced, _ := r.recent.PeekOrAdd(key, result); raced {
			result = earlier
		}
	}
	return result()
}

func (r *Reader) compute(text string, tokens int) (*reading, error) {
	r.cores <- struct{}{}
	defer func() { <-r.cores }()
	embedding, err := r.encoder.Embed(text, tokens)
	if err != nil {
		return nil, err
	}
	states, err := r.network.Read(embedding)
	return &reading{embedding.Tokens, states}, err
}
