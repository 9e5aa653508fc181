package qa

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"qtr/internal/stats"
	"qtr/model/bert"
	"qtr/model/onnx"
	"qtr/qa/reader"
	"qtr/qa/scorecard"
)

// FormatVersion is the version of the model files that this release writes. It reads all earlier ones.
const FormatVersion = 1

// A model file is the QA network in standard ONNX, with these entries in its metadata.
const (
	formatProperty = "qtr.format"
	cardProperty   = "qtr.card"
	// checksumProperty is the SHA-256 of the file with zeros in the checksum's own place.
	checksumProperty = "qtr.sha256"
)

// A Method is a way of turning a report and a patch into a score.
type Method string

// The methods that qtr trains. Each is also the name of a built-in model.
const (
	// Default weighs the QA network's relevance with evidence from the change itself.
	Default Method = "default"
	// Quatrain is the paper's method: the score is the relevance.
	Quatrain Method = "quatrain"
)

// A Card says how a model was made, and holds all of it but the network.
type Card struct {
	Method  Method    `json:"method"`
	Encoder bert.Spec `json:"encoder"`
	reader.Limits
	Seed uint64 `json:"seed"`
	// Sources counts the training rows by where they came from.
	Sources map[string]int `json:"sources"`
	// Evidence is the second half of a Default model.
	Evidence *scorecard.Model `json:"evidence,omitempty"`
	// Relevance holds the thresholds of a Quatrain model.
	Relevance *RelevanceCard `json:"relevance,omitempty"`
	// Run is set if the model was trained with results of running the tests. Otherwise built-in weights serve.
	Run *RunCard `json:"run,omitempty"`
	// Blend is set if the model was trained with an LLM.
	Blend *Blend `json:"blend,omitempty"`
}

// A RelevanceCard is all that the paper's method needs after the network.
type RelevanceCard struct {
	Thresholds stats.RecallTable `json:"thresholds"`
	BaseRate   float64           `json:"base_rate"`
}

var errDamaged = errors.New("the file is damaged; copy it again, or retrain it with 'qtr train'")

var blankChecksum = strings.Repeat("0", 2*sha256.Size)

func encodeFile(graph *onnx.Model, card Card) ([]byte, error) {
	text, err := json.Marshal(card)
	if err != nil {
		return nil, err
	}
	data, err := graph.WithProperty(formatProperty, strconv.Itoa(FormatVersion)).
		WithProperty(cardProperty, string(text)).
		WithProperty(checksumProperty, blankChecksum).Bytes()
	if err != nil {
		return nil, err
	}
	copy(data[bytes.LastIndex(data, []byte(blankChecksum)):], checksum(data))
	return data, nil
}

// decodeFile returns the graph, with its metadata, and the card.
func decodeFile(data []byte) (*onnx.Model, Card, error) {
	var card Card
	graph, err := onnx.Parse(data)
	if err != nil {
		return nil, card, fmt.Errorf("%w: it is damaged, or not a model made by 'qtr train'", err)
	}
	switch version, err := strconv.Atoi(graph.Property(formatProperty)); {
	case err != nil:
		return nil, card, errors.New("it is cut short, or an ONNX file that 'qtr train' did not make")
	case version > FormatVersion:
		return nil, card, fmt.Errorf("it has format %d and this qtr reads up to %d; upgrade qtr", version, FormatVersion)
	}
	stated := graph.Property(checksumProperty)
	if stated != checksum(bytes.Replace(data, []byte(stated), []byte(blankChecksum), 1)) {
		return nil, card, errDamaged
	}
	if err := json.Unmarshal([]byte(graph.Property(cardProperty)), &card); err != nil {
		return nil, card, fmt.Errorf("%w; it may need a newer qtr", err)
	}
	return graph, card, card.check()
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (c *Card) check() error {
	switch {
	case c.Method == Default && c.Evidence != nil:
		return c.Evidence.Check()
	case c.Method == Quatrain && c.Relevance != nil:
		return nil
	}
	return fmt.Errorf("it uses the method %q, which this qtr does not know; upgrade qtr", c.Method)
}
