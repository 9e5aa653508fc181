package report

import (
	"regexp"
	"strings"
	"sync"
)

// A failure is cut as in the corpora that models learn from.
const (
	maxFrames       = 8
	maxMessageBytes = 1500
)

var frameworkFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?:" + strings.Join([]string{
		`at (?:\S+/)?(?:org\.(?:junit|testng|opentest4j|hamcrest|gradle|apache\.(?:tools\.ant|maven\.surefire))|junit|(?:sun|java\.lang|jdk\.internal)\.reflect)\.`,
		`(?:at|❯) .*(?:node_modules.(?:@?jest|@?vitest)|node:internal/)`,
		`(?:created by )?testing\.[\w(]|panic\(|(?:\S+/src/)?(?:testing|runtime)/\w+\.go:\d`,
		`\d+: (?:__rustc|rust_begin_unwind|core::|std::|<.* as core::)|at /rustc/|note: .*RUST_BACKTRACE`,
	}, "|") + ")")
})

// shorten keeps a failure's message and its first frames outside the test framework.
func shorten(failure string) string {
	var kept []string
	frames, firstFrame, python := 0, -1, false
	for line := range strings.SplitSeq(failure, "\n") {
		content := strings.TrimSpace(line)
		if frameworkFrame().MatchString(content) {
			continue
		}
		if strings.HasPrefix(content, "at ") {
			if frames == maxFrames {
				continue
			}
			if frames++; firstFrame < 0 {
				firstFrame = len(kept)
			}
		}
		python = python || strings.HasPrefix(content, "Traceback (") || strings.HasPrefix(line, "E  ")
		if strings.Trim(content, "-_ ") != "" {
			kept = append(kept, line)
		}
	}
	short := strings.Join(kept, "\n")
	switch {
	case len(short) <= maxMessageBytes:
	case python: // Python prints the error last.
		short = short[len(short)-maxMessageBytes:]
	case firstFrame > 0: // A long message must not push out the frames, which say where the bug is.
		message, trace := strings.Join(kept[:firstFrame], "\n"), "\n"+strings.Join(kept[firstFrame:], "\n")
		short = message[:min(len(message), max(maxMessageBytes/3, maxMessageBytes-len(trace)))] + trace
	}
	return strings.ToValidUTF8(short[:min(len(short), maxMessageBytes)], "")
}
