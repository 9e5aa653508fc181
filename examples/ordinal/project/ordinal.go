// Package ordinal writes English ordinal numbers.
package ordinal

import "strconv"

// Format returns n with its suffix, as in "1st" and "4th".
func Format(n int) string {
	suffix := "th"
	switch n % 10 {
	case 1:
		suffix = "st"
	case 2:
		suffix = "nd"
	case 3:
		suffix = "rd"
	}
	return strconv.Itoa(n) + suffix
}
