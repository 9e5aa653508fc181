package qa

import (
	"context"
	"runtime"
	"strconv"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"qtr/internal/cache"
	"qtr/model/bert"
	"qtr/model/onnx"
	"qtr/qa/network"
)

// rememberedTexts spares a service the report of a bug whose patches arrive one by one. A text takes up to 30 kB.
const rememberedTexts = 512

// A reader takes texts through the encoder and the QA network.
type reader struct {
	encoder *bert.Encoder
	network *network.Network
	// recent is keyed by a digest, so that it does not hold on to long texts.
	recent *lru.Cache[string, func() (*reading, error)]
	// cores admits one run for each core; more would only add memory.
	cores chan struct{}
}

// A passage is a text with the number of its tokens that are read.
type passage struct {
	text   string
	tokens int
}

// A reading is a passage ready to be matched.
type reading struct {
	tokens bert.Tokens
	states network.Reading
}

// An answer is the network's view of a report and a description.
type answer struct {
	relevance float64
	attention *Attention
}

func openReader(ctx context.Context, spec bert.Spec, graph *onnx.Model) (*reader, error) {
	recent, err := lru.New[string, func() (*reading, error)](rememberedTexts)
	if err != nil {
		return nil, err
	}
	r := &reader{recent: recent, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	if r.encoder, err = bert.Open(ctx, spec); err != nil {
		return nil, err
	}
	if r.network, err = network.Load(ctx, graph); err != nil {
		r.encoder.Close()
		return nil, err
	}
	return r, nil
}

func (r *reader) close() {
	r.encoder.Close()
	r.network.Close()
}

// read embeds a passage once, even if several callers want it at the same moment.
func (r *reader) read(p passage) (*reading, error) {
	key := cache.Key(p.text, strconv.Itoa(p.tokens))
	result, known := r.recent.Get(key)
	if !known {
		result = sync.OnceValues(func() (*reading, error) { return r.compute(p) })
		if earlier, raced, _ := r.recent.PeekOrAdd(key, result); raced {
			result = earlier
		}
	}
	return result()
}

func (r *reader) compute(p passage) (*reading, error) {
	r.cores <- struct{}{}
	defer func() { <-r.cores }()
	embedding, err := r.encoder.Embed(p.text, p.tokens)
	if err != nil {
		return nil, err
	}
	states, err := r.network.Read(embedding)
	return &reading{embedding.Tokens, states}, err
}

// answer reads the description first: the report may meanwhile be read on another core.
func (r *reader) answer(report func() (*reading, error), description passage) (answer, error) {
	told, err := r.read(description)
	if err != nil {
		return answer{}, err
	}
	asked, err := report()
	if err != nil {
		return answer{}, err
	}
	match, err := r.network.Match(asked.states, told.states)
	if err != nil {
		return answer{}, err
	}
	return answer{match.Relevance, &Attention{heaviestWords(asked.tokens, match.Report), heaviestWords(told.tokens, match.Description)}}, nil
}
