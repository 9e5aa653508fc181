package testlog

import (
	"slices"
	"strings"
)

var tapOutcome = pattern(`^ *(ok|not ok) \d+ (?:- )?(.*?)(?: # (?i:(skip|todo)).*| # time=.*)?$`)

// readTAP reads the Test Anything Protocol as "node --test" writes it, with subtests indented by four spaces.
func (l *Log) readTAP(lines []string) {
	if !slices.ContainsFunc(lines, func(line string) bool { return hasPrefix(line, "TAP version ", "1..") }) {
		return
	}
	var suites []string
	for i, line := range lines {
		depth := min(len(suites), indentation(line)/4)
		if name, ok := strings.CutPrefix(line[indentation(line):], "# Subtest: "); ok {
			suites = append(suites[:depth], name)
		}
		found := match(tapOutcome, line, "ok ")
		if found == nil {
			continue
		}
		details := until(indented(lines[i+1:], indentation(line)), func(line string) bool {
			return strings.TrimSpace(line) == "..." || strings.Contains(line, "# Subtest: ") || match(tapOutcome, line, "ok ") != nil
		})
		field := func(start string) int {
			return slices.IndexFunc(details, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), start) })
		}
		if field("failureType: 'subtestsFailed'") >= 0 || found[1] == "ok" && field("type: 'suite'") >= 0 {
			continue
		}
		status := statusOf(found[1])
		if found[3] != "" {
			status = Skipped
		}
		l.add(scriptTestName("", suites[:depth], found[2]), status, details[max(field("error:"), 0):]...)
	}
}
