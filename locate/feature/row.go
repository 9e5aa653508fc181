// Package feature measures how well a commit answers an advisory.
//
// Features are the float32 fields of a struct, so that code names them and models see a row.
// NaN means that the advisory or the repository does not say. A field's tag "trend" is
// "+" or "-" where more of it may only raise, or only lower, a score.
package feature

import (
	"math"
	"reflect"
	"unsafe"
)

var unknown = float32(math.NaN())

// Row returns the fields of a struct of features, sharing its memory.
func Row[T any](features *T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(features)), Width[T]())
}

// Width is the length of T's Row.
func Width[T any]() int { return int(unsafe.Sizeof(*new(T)) / 4) }

// Describe returns the name and the trend of each entry of T's Row.
func Describe[T any]() (names []string, trends []int8) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if !field.Anonymous {
			names = append(names, field.Name)
			trends = append(trends, map[string]int8{"+": 1, "-": -1}[field.Tag.Get("trend")])
		}
	}
	return names, trends
}

// Flag is 1 for true and 0 for false.
func Flag(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}

// Share is part over whole, and 0 where there is no whole.
func Share[T int | int32 | float32](part, whole T) float32 {
	if whole == 0 {
		return 0
	}
	return float32(part) / float32(whole)
}

func abs(x float32) float32 { return max(x, -x) }
func log(x float32) float32 { return float32(math.Log(float64(x))) }

// nearer returns the value that is closer to 0, and any value rather than an unknown one.
func nearer(old, value float32) float32 {
	if math.IsNaN(float64(old)) || abs(value) < abs(old) {
		return value
	}
	return old
}
