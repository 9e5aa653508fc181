package boost

import "qtr/model/linear"

// Model is a trained ensemble. It is safe for concurrent use, and encodes as JSON.
type Model struct {
	width   int
	base    float64
	logOdds bool
	roots   []int32
	nodes   []node
}

// A node is a leaf if left is 0. Otherwise its children are left and left+1, both after it.
type node struct {
	threshold   float32
	value       float32
	left        int32
	feature     uint16
	missingLeft bool
}

func (n *node) child(row []float32) int32 {
	if x := row[n.feature]; x <= n.threshold || x != x && n.missingLeft {
		return n.left
	}
	return n.left + 1
}

// Width is the number of features that a row must have.
func (m *Model) Width() int { return m.width }

// Mean returns one model that predicts the mean of several, which share their features and their loss.
func Mean(models []*Model) *Model {
	mean := &Model{width: models[0].width, logOdds: models[0].logOdds}
	for _, m := range models {
		first := int32(len(mean.nodes))
		mean.base += m.base / float64(len(models))
		for _, root := range m.roots {
			mean.roots = append(mean.roots, first+root)
		}
		for _, n := range m.nodes {
			if n.value /= float32(len(models)); n.left != 0 {
				n.left += first
			}
			mean.nodes = append(mean.nodes, n)
		}
	}
	return mean
}

// Rearrange makes the model read rows of a new width, in which its feature i stands at columns[i].
func (m *Model) Rearrange(columns []int, width int) {
	for i := range m.nodes {
		m.nodes[i].feature = uint16(columns[m.nodes[i].feature])
	}
	m.width = width
}

// Predict is the raw score of a row: log-odds for Logistic, the label for Squared and for a Forest,
// and a number that orders the rows of a group for Pairwise.
func (m *Model) Predict(row []float32) float64 {
	score := m.base
	for _, root := range m.roots {
		n := &m.nodes[root]
		for n.left != 0 {
			n = &m.nodes[n.child(row)]
		}
		score += float64(n.value)
	}
	return score
}

// Probability is Predict on the scale of 0 to 1.
func (m *Model) Probability(row []float32) float64 {
	if m.logOdds {
		return linear.Sigmoid(m.Predict(row))
	}
	return min(max(m.Predict(row), 0), 1)
}

// Explain divides Predict among the features: each split on the row's path credits its feature with
// the change in the mean score of the training rows. Base, the same for all rows, plus the contributions is Predict.
func (m *Model) Explain(row []float32) (base float64, contributions []float64) {
	base, contributions = m.base, make([]float64, m.width)
	for _, root := range m.roots {
		n := &m.nodes[root]
		base += float64(n.value)
		for n.left != 0 {
			next := &m.nodes[n.child(row)]
			contributions[n.feature] += float64(next.value) - float64(n.value)
			n = next
		}
	}
	return base, contributions
}
