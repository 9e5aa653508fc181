package qa

import (
	"cmp"
	"context"
	_ "embed" // The built-in models are part of the binary.
	"errors"
	"fmt"
	"io/fs"
	"os"

	"qtr/internal/atomicfile"
	"qtr/internal/text"
	"qtr/model/onnx"
	"qtr/qa/observe/review"
	"qtr/qa/reader"
)

const maxModelBytes = 256 << 20

var (
	//go:embed models/default.onnx
	defaultFile []byte
	//go:embed models/quatrain.onnx
	quatrainFile []byte
)

// A Model is a trained Scorer.
type Model struct {
	name     string
	card     Card
	graph    *onnx.Model
	reader   *reader.Reader
	settings Settings
	// exam is that of the LLM in settings.
	exam *review.Exam
}

// Open loads a built-in model by its name, "default" or "quatrain", or a file made by 'qtr train'.
// The empty name is the default model. On first use Open downloads the encoder and ONNX Runtime.
func Open(ctx context.Context, name string) (*Model, error) {
	graph, card, err := readModel(name)
	if err != nil {
		return nil, err
	}
	return New(ctx, graph, card)
}

// New joins a QA network and its card, as training does.
func New(ctx context.Context, graph *onnx.Model, card Card) (*Model, error) {
	if err := card.check(); err != nil {
		return nil, err
	}
	opened, err := reader.Open(ctx, card.Encoder, graph, card.Limits)
	if err != nil {
		return nil, err
	}
	return &Model{name: nameOf(graph, card), card: card, graph: graph.Graph(), reader: opened}, nil
}

// ReadCard returns the card of the model that Open would load, and downloads nothing.
func ReadCard(name string) (Card, error) {
	_, card, err := readModel(name)
	return card, err
}

// ReadName returns the Name of the model that Open would load, and downloads nothing.
func ReadName(name string) (string, error) {
	graph, card, err := readModel(name)
	if err != nil {
		return "", err
	}
	return nameOf(graph, card), nil
}

func nameOf(graph *onnx.Model, card Card) string {
	return fmt.Sprintf("%s@%.8s", card.Method, graph.Property(checksumProperty))
}

func readModel(name string) (graph *onnx.Model, card Card, err error) {
	var data []byte
	switch Method(cmp.Or(name, string(Default))) {
	case Default:
		data = defaultFile
	case Quatrain:
		data = quatrainFile
	default:
		data, err = readModelFile(name)
	}
	if err == nil {
		graph, card, err = decodeFile(data)
	}
	if err != nil {
		err = fmt.Errorf("model %s: %w", name, err)
	}
	return graph, card, err
}

func readModelFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("no such file; use default, quatrain or a file made by 'qtr train'")
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadAll(file, maxModelBytes)
}

// Name gives the method and the start of the file's checksum, such as "default@1f3a09c2".
func (m *Model) Name() string { return m.name }

// Card says how the model was made.
func (m *Model) Card() Card { return m.card }

// WithCard returns the same network with another card, which must name the same encoder.
func (m *Model) WithCard(card Card) *Model {
	changed := *m
	changed.card = card
	return &changed
}

// Save writes the model as one ONNX file.
func (m *Model) Save(path string) error {
	data, err := encodeFile(m.graph, m.card)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data)
}

// Close frees the model and those derived from it by With and WithCard.
func (m *Model) Close() { m.reader.Close() }
