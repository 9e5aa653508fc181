package boost

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	formatVersion = 1
	nodeBytes     = 15
)

// stored packs the nodes into bytes, because JSON numbers would take ten times as long to load.
// A node is its threshold and value (float32), left (int32), feature (uint16) and missingLeft, little-endian.
type stored struct {
	Version int     `json:"version"`
	Width   int     `json:"width"`
	Base    float64 `json:"base"`
	LogOdds bool    `json:"log_odds"`
	Roots   []int32 `json:"roots"`
	Nodes   []byte  `json:"nodes"`
}

// MarshalJSON implements json.Marshaler.
func (m *Model) MarshalJSON() ([]byte, error) {
	packed := make([]byte, len(m.nodes)*nodeBytes)
	for i, n := range m.nodes {
		b := packed[i*nodeBytes:]
		binary.LittleEndian.PutUint32(b, math.Float32bits(n.threshold))
		binary.LittleEndian.PutUint32(b[4:], math.Float32bits(n.value))
		binary.LittleEndian.PutUint32(b[8:], uint32(n.left))
		binary.LittleEndian.PutUint16(b[12:], n.feature)
		if n.missingLeft {
			b[14] = 1
		}
	}
	return json.Marshal(stored{formatVersion, m.width, m.base, m.logOdds, m.roots, packed})
}

// UnmarshalJSON implements json.Unmarshaler. It refuses trees that Predict could not walk.
func (m *Model) UnmarshalJSON(data []byte) error {
	var s stored
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	if s.Version > formatVersion {
		return fmt.Errorf("the trees have format %d, which needs a newer qtr", s.Version)
	}
	damaged := errors.New("the trees are damaged")
	nodes := make([]node, len(s.Nodes)/nodeBytes)
	if s.Version < 1 || s.Width < 1 || s.Width > math.MaxUint16 || len(s.Nodes)%nodeBytes != 0 ||
		slices.ContainsFunc(s.Roots, func(root int32) bool { return root < 0 || int(root) >= len(nodes) }) {
		return damaged
	}
	for i := range nodes {
		b := s.Nodes[i*nodeBytes:]
		n := node{
			threshold:   math.Float32frombits(binary.LittleEndian.Uint32(b)),
			value:       math.Float32frombits(binary.LittleEndian.Uint32(b[4:])),
			left:        int32(binary.LittleEndian.Uint32(b[8:])),
			feature:     binary.LittleEndian.Uint16(b[12:]),
			missingLeft: b[14] != 0,
		}
		if notFinite(float64(n.value)) || int(n.feature) >= s.Width ||
			n.left != 0 && (int(n.left) <= i || int(n.left)+1 >= len(nodes)) {
			return damaged
		}
		nodes[i] = n
	}
	*m = Model{s.Width, s.Base, s.LogOdds, s.Roots, nodes}
	return nil
}
