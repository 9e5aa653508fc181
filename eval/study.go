package eval

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"qtr/data/change"
	"qtr/data/corpus"
	"qtr/data/patch"
	"qtr/describe"
	"qtr/eval/bats"
	"qtr/internal/parallel"
	"qtr/model/bert"
	"qtr/qa/reader"
)

// A study is the rows and folds of one evaluation, with what its methods have worked out so far.
type study struct {
	Options
	corpus *corpus.Corpus
	digest string
	rows   []row
	// counted is the number of rows before the probes.
	counted int
	splits  []*split

	runs         map[string][]*column
	encoder      *bert.Encoder
	changes      []*change.Change
	descriptions []string
	texts        *texts
	history      *bats.Model
	closers      []func()
}

func newStudy(c *corpus.Corpus, options Options) (*study, error) {
	rows, err := selectRows(c, options.Protocol)
	if err != nil {
		return nil, err
	}
	s := &study{Options: options, corpus: c, rows: rows, runs: map[string][]*column{}}
	all := s.where(nil)
	s.counted = len(all)
	if groups := distinct(gather(rows, all, groupOf)); groups < options.Folds {
		return nil, fmt.Errorf("%d folds need as many bug groups, and the corpus has %d; lower --folds or add bugs", options.Folds, groups)
	}
	for _, seed := range options.Seeds {
		sp := newSplit(rows, options.Folds, seed)
		for held := range options.Folds {
			train, _ := sp.parts(held)
			if !bothLabels(gather(rows, train, labelOf)) {
				return nil, fmt.Errorf("fold %d would train on one label only; the corpus needs correct and incorrect patches in more bugs", held+1)
			}
		}
		s.splits = append(s.splits, sp)
	}
	sum := sha256.New()
	if err := json.NewEncoder(sum).Encode(c); err != nil {
		return nil, err
	}
	s.digest = fmt.Sprintf("%x", sum.Sum(nil))
	return s, nil
}

func (s *study) close() {
	for _, release := range s.closers {
		release()
	}
}

func (s *study) onPairs() bool { return s.Protocol == Paper || s.Protocol == Generated }

// where lists the counted rows that pass a test, or all of them for nil.
func (s *study) where(test func(i int) bool) []int { return s.inRole(counted, test) }

func (s *study) inRole(wanted role, test func(i int) bool) []int {
	var found []int
	for i, r := range s.rows {
		if r.role == wanted && (test == nil || test(i)) {
			found = append(found, i)
		}
	}
	return found
}

// openEncoder returns the QA network's encoder, which the rivals use too.
func (s *study) openEncoder(ctx context.Context) (_ *bert.Encoder, err error) {
	if s.encoder == nil {
		if s.encoder, err = bert.Open(ctx, reader.DefaultEncoder); err != nil {
			return nil, err
		}
		s.closers = append(s.closers, s.encoder.Close)
	}
	return s.encoder, nil
}

func parse(p *corpus.Patch) (*patch.Patch, error) {
	parsed, err := patch.Parse([]byte(p.Diff))
	if err != nil {
		return nil, p.Place.Errorf("%w", err)
	}
	return parsed, nil
}

// readChanges returns each row's change, or nil where it has no diff.
func (s *study) readChanges(ctx context.Context) (_ []*change.Change, err error) {
	if s.changes != nil {
		return s.changes, nil
	}
	patches := make([]*corpus.Patch, len(s.rows))
	for i, r := range s.rows {
		patches[i] = r.patch
	}
	s.changes, err = parallel.Distinct(ctx, patches, func(p *corpus.Patch) (*change.Change, error) {
		if p == nil {
			return nil, nil
		}
		parsed, err := parse(p)
		if err != nil {
			return nil, err
		}
		return change.Of(parsed), nil
	})
	return s.changes, err
}

// readDescriptions returns the words for each row's patch.
func (s *study) readDescriptions(ctx context.Context) ([]string, error) {
	if s.descriptions != nil {
		return s.descriptions, nil
	}
	descriptions := make([]string, len(s.rows))
	for i, r := range s.rows {
		descriptions[i] = r.description
		if !s.onPairs() {
			changes, err := s.readChanges(ctx)
			if err != nil {
				return nil, err
			}
			descriptions[i] = describe.Builtin(changes[i])
		}
	}
	s.descriptions = descriptions
	return descriptions, nil
}

func distinct(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }

func bothLabels(labels []bool) bool {
	return slices.Contains(labels, true) && slices.Contains(labels, false)
}
