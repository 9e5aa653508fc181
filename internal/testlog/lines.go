package testlog

import (
	"slices"
	"strings"
)

var (
	terminalCode = pattern("\x1b(?:\\[[0-9;?]*[A-Za-z]|[\\]_][^\a\x1b\n]*(?:\a|\x1b\\\\)|\\(B)")
	// timestamp may follow the job and step that "gh run view --log" prints,
	// and precede GitLab's number of the stream or TeamCity's level.
	timestamp = pattern(`^(?:[^\t]+\t[^\t]+\t\x{feff}?)?\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )?` +
		`\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| UTC| ?[+-]\d\d:?\d\d)?\]?(?: \d\d[OE](?:[ +]|$)|[ WEi]:(?:\t|$)| |$)`)
)

// landmarks are texts that test tools print at the start of a line. What stands before one was put there by something else.
var landmarks = []string{
	"[INFO] Scanning for projects", "[INFO] BUILD ", "[INFO] Tests run: ", "[ERROR] Tests run: ", "> Task :", "BUILD SUCCESSFUL", "BUILD FAILED",
	"= test session starts =", "= FAILURES =", "= short test summary info =", strings.Repeat("-", 70) + "\n",
	"=== RUN ", "--- FAIL: ", "ok  \t", `{"Time":"`, `{"numFailedTestSuites"`, `{"numTotalTestSuites"`,
	"Test Suites: ", " Test Files  ", "TAP version ", "ℹ duration_ms ",
	"test result: ok. ", "test result: FAILED. ", "error: could not compile ",
}

// cleanLines returns a log's lines without colours, and without the timestamps and labels that CI services put before each.
func cleanLines(log string) []string {
	lines := plainLines(log)
	dropTimestamps(lines)
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimPrefix(line, "##[error]"), "##[group]")
	}
	dropLabels(lines)
	return lines
}

func plainLines(log string) []string {
	if strings.Contains(log, "\x1b") {
		log = terminalCode().ReplaceAllString(log, "")
	}
	lines := strings.Split(strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(log), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return lines
}

// dropTimestamps leaves a log alone in which only the program's own messages have them.
func dropTimestamps(lines []string) {
	const samples = 200
	votes := 0
	for i := 0; i < len(lines); i += len(lines)/samples + 1 {
		if timestamp().MatchString(lines[i]) {
			votes++
		} else if lines[i] != "" {
			votes--
		}
	}
	if votes < 0 {
		return
	}
	for i, line := range lines {
		lines[i] = line[len(timestamp().FindString(line)):]
	}
}

// maxLabels bounds the containers or packages of one log that are told apart.
const maxLabels = 50

// dropLabels removes whatever stands before the landmarks, such as "web-1  | " or "#12 3.45 ", from every line that has it.
func dropLabels(lines []string) {
	var labels []string
	for _, line := range lines {
		for _, landmark := range landmarks {
			label, found := before(line, landmark)
			if found && label == "" {
				return
			}
			if found && len(labels) < maxLabels && !slices.ContainsFunc(labels, func(known string) bool { return labelEnd(line, known) >= 0 }) {
				labels = append(labels, label)
			}
		}
	}
	for i, line := range lines {
		for _, label := range labels {
			if end := labelEnd(line, label); end >= 0 {
				lines[i] = line[end:]
				break
			}
		}
	}
}

// before returns what precedes a landmark. One that closes with a line end must close the line.
func before(line, landmark string) (label string, found bool) {
	if rule, closes := strings.CutSuffix(landmark, "\n"); closes {
		label, found = strings.CutSuffix(line, rule)
		return label, found && !strings.HasSuffix(label, "-") && !strings.HasPrefix(label, "[INFO]")
	}
	label, _, found = strings.Cut(line, landmark)
	return strings.TrimRight(label, "="), found
}

// labelEnd returns where the label ends in line, or -1. Numbers may differ, and an empty line lacks the last space.
func labelEnd(line, label string) int {
	const digits = "0123456789"
	rest := line
	for label != "" {
		switch {
		case rest == "" && strings.TrimSpace(label) == "":
			return len(line)
		case rest == "":
			return -1
		case strings.IndexByte(digits, label[0]) >= 0 && strings.IndexByte(digits, rest[0]) >= 0:
			label, rest = strings.TrimLeft(label, digits), strings.TrimLeft(rest, digits)
		case label[0] == rest[0]:
			label, rest = label[1:], rest[1:]
		default:
			return -1
		}
	}
	return len(line) - len(rest)
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// until returns the lines before the first that ends them.
func until(lines []string, ends func(string) bool) []string {
	if end := slices.IndexFunc(lines, ends); end >= 0 {
		return lines[:end]
	}
	return lines
}

// indented returns the first lines that are blank or indented by more than depth.
func indented(lines []string, depth int) []string {
	return until(lines, func(line string) bool { return line != "" && indentation(line) <= depth })
}

// paragraph joins lines without their common margin and blank edges.
func paragraph(lines []string) string {
	margin := -1
	for _, line := range lines {
		if line != "" && (margin < 0 || indentation(line) < margin) {
			margin = indentation(line)
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line[min(max(margin, 0), len(line)):])
		text.WriteByte('\n')
	}
	return strings.Trim(text.String(), "\n")
}

func hasPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

// untilFramesEnd returns an error and its stack, without the output that follows a blank line.
func untilFramesEnd(lines []string) []string {
	framed := false
	return until(lines, func(line string) bool {
		framed = framed || strings.HasPrefix(strings.TrimSpace(line), "at ")
		return framed && line == ""
	})
}
