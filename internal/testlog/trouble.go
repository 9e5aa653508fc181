package testlog

import (
	"slices"
	"strings"
)

var (
	noTrouble = pattern(`(?i)\b(?:0|no) (?:\w+ )?(?:fail|error)\w*|(?:fail|error)\w*(?: tests)?:? +0\b`)
	trouble   = pattern(`(?i)\bfail(?:ed|ing|ures?)?\b|(?:error|exception)s?\b|panic|traceback|\bnot ok\b|\bexpected\b|[✖✗✕]`)
	success   = pattern(`(?im)\d+ (?:\w+ )?(?:pass(?:ed|ing)|successful)\b|^\W*(?:pass(?:ed)?|ok)\b|tests passed|\b0 fail|\bfailures: 0\b|\d SUCCESS\b|^DONE \d+ tests|\[no test files\]|^\W*\d+ deselected in `)
	passMark  = pattern(`^\s*[✓✔√] |\b(?:PASS(?:ED)?|OK|ok)\b`)
)

// leadBytes is how much of an unknown log may stand before its first sign of a failure and still be kept.
const leadBytes = 500

// Trouble returns the part of an unknown tool's output that shows a failure, or "" if it shows only success.
// Text that shows neither is returned whole.
func Trouble(data []byte) string {
	lines := cleanLines(string(asText(data)))
	first := slices.IndexFunc(lines, func(line string) bool {
		return trouble().MatchString(line) && trouble().MatchString(noTrouble().ReplaceAllString(line, "")) &&
			(!passMark().MatchString(line) || strings.Contains(line, "not ok"))
	})
	if first < 0 && success().MatchString(strings.Join(lines[max(len(lines)-40, 0):], "\n")) {
		return ""
	}
	if first > 0 && len(strings.Join(lines[:first], "\n")) > leadBytes {
		lines = lines[first:]
	}
	return paragraph(lines)
}
