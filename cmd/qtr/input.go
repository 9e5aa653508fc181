package main

import "slices"

// checkStdinOnce refuses a command line in which two inputs are "-".
func checkStdinOnce(inputs ...string) error {
	if first := slices.Index(inputs, "-"); first >= 0 && slices.Contains(inputs[first+1:], "-") {
		return usageErrorf("standard input (-) can be read only once")
	}
	return nil
}
