package run

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"qtr/internal/stats"
	"qtr/internal/testlog"
	"qtr/qa/observe"
)

// report words the verdicts as evidence.
func (s *session) report(context.Context) error {
	for _, c := range s.contenders {
		c.found.Run = &observe.Run{Fixed: append([]string{}, c.fixed...), Broken: append([]string{}, c.broken...), Failing: append([]string{}, c.failing...)}
		if c.isUnloaded {
			c.found.Run.Failing = []string{}
			c.warn("the tests do not load the code that it changes, so the fix is untested")
			continue
		}
		for _, code := range c.codes() {
			c.found.Flags = append(c.found.Flags, s.flag(c, code))
		}
		if c.own != nil {
			c.found.Run.Fixed = append(c.found.Run.Fixed, c.own.shown...)
		}
		s.addWarnings(c)
	}
	return nil
}

func (c *contender) warn(format string, args ...any) {
	c.found.Warnings = append(c.found.Warnings, printable(fmt.Sprintf(format, args...)))
}

func (s *session) flag(c *contender, code observe.Code) observe.Flag {
	flag := observe.Flag{Code: code}
	switch code {
	case observe.DoesNotApply:
		flag.Text = "does not apply: " + c.refusal.Error()
	case observe.DoesNotBuild:
		flag.Text = "does not build: " + gist(c.unbuilt)
		for _, change := range c.changes {
			if line := lineIn(change.Path, c.unbuilt); line > 0 {
				flag.File, flag.Line = change.Path, line
			}
		}
	case observe.DoesNotFix:
		s.describe(&flag, c, "still", c.failing)
	default:
		s.describe(&flag, c, "now", c.faults())
	}
	return flag
}

// describe names the first of some tests, with its message and place.
func (s *session) describe(flag *observe.Flag, c *contender, when string, tests []string) {
	test, _ := c.runs.of(tests[0])
	if c.own != nil && slices.Contains(c.own.failing, test.Name) && test.Status != testlog.Failed {
		test = c.own.after.of(test.Name)
	}
	message := gist(test.Message)
	if whole, _ := c.runs.of(wholeCommand); test.Status != testlog.Failed && c.exceeded() {
		message = whole.Message
	} else if test.Status != testlog.Failed && test.Name == wholeCommand {
		message = "most tests no longer run"
	} else if test.Status != testlog.Failed {
		message = "the test no longer runs"
	}
	flag.Text = strings.TrimSuffix(fmt.Sprintf("%s %s fails: %s", printable(test.Name), when, message), ": ")
	if len(tests) > 1 {
		flag.Text += fmt.Sprintf(" (and %d more)", len(tests)-1)
	}
	if target, ok := s.suite.Find(test.Name, c.tests); ok {
		flag.File, flag.Line = target.File, lineIn(target.File, test.Message)
	}
}

func listed(tests []string) string {
	if len(tests) == 1 {
		return tests[0]
	}
	return fmt.Sprintf("%s and %d more", tests[0], len(tests)-1)
}

func (s *session) addWarnings(c *contender) {
	if len(c.withheld) > 0 {
		c.warn("the tests ran without its change to %s, which sets them up", strings.Join(c.withheld, ", "))
	}
	if len(c.opaque) > 0 {
		c.warn("the tests ran without its change to %s, which is to a binary file, a link or a mode", strings.Join(c.opaque, ", "))
	}
	if c.hasOwnBuild {
		c.warn("the old tests do not build with it, so its own versions of them were run")
	}
	if len(c.pinned) > 0 {
		c.warn("breaks %s, but so do many rivals: the test may expect the bug", listed(c.pinned))
	}
	if len(c.updated) > 0 {
		c.warn("breaks %s, and updates the test to match", listed(c.updated))
	}
	if c.own != nil && len(c.failing) == 0 {
		if failures := slices.DeleteFunc((record{c.own.after}).failures(), func(test string) bool { return s.base.fails(test) || c.runs.fails(test) }); len(failures) > 0 {
			c.warn("fails a test of its own: %s", listed(failures))
		}
	}
}

// conclude adds what needs all the steps before it.
func (s *session) conclude(context.Context) error {
	for _, c := range s.contenders {
		if len(c.codes()) == 0 && len(c.found.Run.Fixed) == 0 && !c.isUnloaded {
			c.warn("the fix is untested: no test fails without the patch and passes with it")
		}
		if c.sharedTaken > 0 {
			c.found.Signals = append(c.found.Signals, observe.Signal{Name: failsShared, Value: float64(c.sharedFailed) / float64(c.sharedTaken)})
		}
		c.found.Run.Notes = slices.Clone(c.found.Warnings)
		for _, signal := range c.found.Signals {
			if signal.Value > 0 && (signal.Name == exampleCrashes || signal.Name == exampleUnchanged) {
				c.found.Run.Notes = append(c.found.Run.Notes, Terms()[slices.IndexFunc(Terms(), func(t observe.Term) bool { return t.Name == signal.Name })].High)
			}
		}
		for i, signal := range c.found.Signals {
			if i == 0 {
				c.found.Run.Signals = map[string]float64{}
			}
			c.found.Signals[i].Value = stats.Rounded(signal.Value)
			c.found.Run.Signals[signal.Name] = c.found.Signals[i].Value
		}
	}
	return nil
}

var (
	pytestLine = pattern(`(?m)^E {3}\s*(\S.*)`)
	errorLine  = pattern(`(?m)^(?:[\w.]+(?:Error|Exception)\b.*|.*\berror\b[:\[ ].*|panic: .*|\[ERROR\] .*\.java:.*)`)
	frameLine  = pattern(`^\s*(?:at |File "|# |=== |\.\.\.$|$)`)
)

// gist returns the line or two of a failure that say what went wrong.
func gist(message string) string {
	const limit = 300
	var lines []string
	if found := pytestLine().FindAllStringSubmatch(message, 2); found != nil {
		for _, match := range found {
			lines = append(lines, match[1])
		}
	} else if found := errorLine().FindAllString(message, -1); found != nil && strings.Contains(message, "Traceback (most recent") {
		lines = found[len(found)-1:]
	} else if found != nil {
		lines = found[:1]
	} else {
		lines = slices.DeleteFunc(strings.Split(message, "\n"), frameLine().MatchString)
	}
	text := strings.Join(strings.Fields(strings.Join(lines[:min(len(lines), 4)], " ")), " ")
	if len(text) > limit {
		text = text[:limit] + "..."
	}
	return printable(text)
}

// printable keeps what a stranger's code printed from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, ""))
}

// lineIn finds the line of a file that a message points to, or 0.
func lineIn(file, message string) int {
	match := regexp.MustCompile(`\b` + regexp.QuoteMeta(path.Base(file)) + `(?::\[?|", line )(\d+)`).FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	line, _ := strconv.Atoi(match[1])
	return line
}
