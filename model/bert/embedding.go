package bert

import "math"

// An Embedding is a text with a vector for each token.
type Embedding struct {
	Tokens
	// Vectors holds Len rows of Width values.
	Vectors []float32
}

// Len returns the number of tokens.
func (e *Embedding) Len() int { return len(e.IDs) }

// Width returns the size of a vector.
func (e *Embedding) Width() int { return len(e.Vectors) / e.Len() }

// Row returns the vector of token i.
func (e *Embedding) Row(i int) []float32 {
	width := e.Width()
	return e.Vectors[i*width : (i+1)*width]
}

// Mean returns the mean of the token vectors, scaled to unit length.
func (e *Embedding) Mean() []float32 {
	mean := make([]float32, e.Width())
	for i := range e.Len() {
		for j, value := range e.Row(i) {
			mean[j] += value
		}
	}
	if length := float32(math.Sqrt(dot(mean, mean))); length > 0 {
		for j := range mean {
			mean[j] /= length
		}
	}
	return mean
}

// Cosine returns the cosine of the angle between two vectors, or 0 if either is zero.
func Cosine(a, b []float32) float64 {
	lengths := math.Sqrt(dot(a, a) * dot(b, b))
	if lengths == 0 {
		return 0
	}
	return dot(a, b) / lengths
}

func dot(a, b []float32) float64 {
	var sum float64
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
