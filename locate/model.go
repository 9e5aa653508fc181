// Package locate finds the commits that fix an advisory.
//
// [Open] loads a model and [OpenRepository] indexes a clone; [Model.Locate] then answers for
// any number of advisories, concurrently.
package locate

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"qtr/internal/atomicfile"
	"qtr/internal/jsonl"
	"qtr/internal/text"
	"qtr/locate/feature"
	"qtr/locate/rank"
	"qtr/locate/rival"
)

// The methods.
const (
	Default    = "default"
	PatchScout = "patchscout"
	FixFinder  = "fixfinder"
	VCMatch    = "vcmatch"
	LLMSPL     = "llm-spl"
)

// Methods lists what can be trained.
func Methods() []string { return []string{Default, PatchScout, FixFinder, VCMatch, LLMSPL} }

// NewRanker returns an untrained ranker.
func NewRanker(method string) (rank.Ranker, error) {
	switch method {
	case Default:
		return new(rank.Staged), nil
	case PatchScout:
		return new(rival.PatchScout), nil
	case FixFinder:
		return new(rival.FixFinder), nil
	case VCMatch:
		return new(rival.VCMatch), nil
	case LLMSPL:
		return new(rival.LLMSPL), nil
	}
	return nil, fmt.Errorf("no method %q; use one of %s", method, strings.Join(Methods(), ", "))
}

const (
	modelKind    = "qtr locate"
	modelFormat  = 1
	maxModelSize = 64 << 20
)

//go:embed models/*.json.gz
var shipped embed.FS

// A Model is a trained ranker with its sieve. It is safe for concurrent use.
type Model struct {
	// Name is the method or, for a file, its path.
	Name     string
	method   string
	sieve    *rank.Sieve
	ranker   rank.Ranker
	embedder *feature.Embedder
}

// A modelFile is gzipped JSON. Its trees are matched to today's features by their names, so features may be added but never renamed.
type modelFile struct {
	Kind     string          `json:"kind"`
	Format   int             `json:"format"`
	Method   string          `json:"method"`
	Features []string        `json:"features"`
	Sieve    json.RawMessage `json:"sieve"`
	Ranker   json.RawMessage `json:"ranker"`
}

// Open loads a shipped model by its method, "" being the default, or a file from [Model.Save].
func Open(name string) (*Model, error) {
	var file io.ReadCloser
	var err error
	switch method := strings.ToLower(cmp.Or(name, Default)); {
	case method == LLMSPL:
		return nil, errors.New("llm-spl learns from its own LLM's answers, so none is shipped; train one with 'qtr train locate' and give that file")
	case slices.Contains(Methods(), method):
		name = method
		file, err = shipped.Open("models/" + method + ".json.gz")
	default:
		if file, err = os.Open(name); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("no model %s; give a file from 'qtr train locate' or one of %s", name, strings.Join(Methods(), ", "))
		}
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := readModel(file)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	m.Name = name
	return m, nil
}

func readModel(r io.Reader) (*Model, error) {
	errForeign := errors.New("not a model from 'qtr train locate', or damaged")
	unpacked, err := jsonl.Unpack(r)
	if err != nil {
		return nil, errForeign
	}
	data, err := text.ReadAll(unpacked, maxModelSize)
	var file modelFile
	if err != nil || json.Unmarshal(data, &file) != nil || file.Kind != modelKind {
		return nil, errForeign
	}
	if file.Format > modelFormat {
		return nil, fmt.Errorf("its format %d is newer than this qtr reads; upgrade qtr", file.Format)
	}
	m := &Model{method: file.Method, sieve: new(rank.Sieve), embedder: feature.NewEmbedder()}
	if m.ranker, err = NewRanker(file.Method); err != nil {
		return nil, err
	}
	if err := cmp.Or(json.Unmarshal(file.Sieve, m.sieve), json.Unmarshal(file.Ranker, m.ranker)); err != nil {
		return nil, fmt.Errorf("%w: %w", errForeign, err)
	}
	return m, cmp.Or(m.sieve.Check(file.Features), m.ranker.Check(file.Features))
}

// Save writes the model, whole or not at all.
func (m *Model) Save(path string) error {
	sieve, sieveErr := json.Marshal(m.sieve)
	ranker, rankerErr := json.Marshal(m.ranker)
	names, _ := feature.Describe[feature.Features]()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err := errors.Join(sieveErr, rankerErr, json.NewEncoder(packer).Encode(modelFile{modelKind, modelFormat, m.method, names, sieve, ranker}), packer.Close())
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, packed.Bytes())
}

// Close frees the model's encoder.
func (m *Model) Close() { m.embedder.Close() }
