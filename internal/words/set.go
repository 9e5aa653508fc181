package words

import "slices"

// A Set holds names, words or phrases.
type Set[T comparable] map[T]struct{}

// Add puts an item in the set.
func (s Set[T]) Add(item T) { s[item] = struct{}{} }

// Has reports whether an item is in the set.
func (s Set[T]) Has(item T) bool {
	_, found := s[item]
	return found
}

// Shared counts the items of s that are in any of the others.
func (s Set[T]) Shared(others ...Set[T]) float64 {
	count := 0.0
	for item := range s {
		if slices.ContainsFunc(others, func(other Set[T]) bool { return other.Has(item) }) {
			count++
		}
	}
	return count
}

// Share is the part of s that is in any of the others; 0 if s is empty.
func (s Set[T]) Share(others ...Set[T]) float64 { return s.Shared(others...) / float64(max(len(s), 1)) }

// Without returns the items of s that the other set lacks.
func (s Set[T]) Without(other Set[T]) Set[T] {
	rest := Set[T]{}
	for item := range s {
		if !other.Has(item) {
			rest.Add(item)
		}
	}
	return rest
}
