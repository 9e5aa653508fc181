package testlog

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const goEventKey = `"Action":"`

var (
	goSwitch = pattern(`^=== (RUN|CONT|NAME|PAUSE) *(\S*)$`)
	// goOutcome may follow output that lacks a line end.
	goOutcome = pattern(`^(?:\s*|.*\S)--- (PASS|FAIL|SKIP): (\S+)(?: \([\d.]+s\))?$`)
	goPackage = pattern(`^(ok|FAIL)(?: *\t| {2,})(\S+)(?:\s+(?:[\d.]+s|\(cached\)).*| (\[\w+ failed\]))$`)
	goRunning = pattern(`^\s+(Test\S*) \([\d.hms]+\)$`)
)

// A goRun gathers the tests of one package, whose name comes last.
type goRun struct {
	names  []string
	status map[string]Status
	output map[string][]string
	// current is the test that is printing, or "" for the package.
	current string
	// ended says that the current test's outcome was shown. Only indented lines then belong to it.
	ended bool
}

func newGoRun() *goRun { return &goRun{status: map[string]Status{}, output: map[string][]string{}} }

func (l *Log) readGo(lines []string) {
	run := newGoRun()
	for _, line := range withoutGoEvents(lines) {
		if found := match(goSwitch, line, "=== "); found != nil {
			run.switchTo(found[2])
		} else if found := match(goOutcome, line, "--- "); found != nil {
			run.switchTo(found[2])
			if run.ended = true; run.status[found[2]] != Failed { // With -count, a test ends several times.
				run.status[found[2]] = statusOf(found[1])
			}
		} else if found := goPackageLine(line); found != nil {
			l.finishGo(run, found[2], found[1] == "FAIL", found[3] != "")
			run = newGoRun()
		} else {
			run.print(line)
		}
	}
	if len(run.names) > 0 {
		l.finishGo(run, "", false, false)
	}
}

func goPackageLine(line string) []string {
	if !hasPrefix(line, "ok", "FAIL") {
		return nil
	}
	return match(goPackage, line, "")
}

func (r *goRun) switchTo(name string) {
	if _, seen := r.status[name]; !seen && name != "" {
		r.names, r.status[name] = append(r.names, name), 0
	}
	r.current, r.ended = name, false
}

func (r *goRun) print(line string) {
	switch {
	case line == "FAIL" || line == "PASS" || hasPrefix(line, "exit status ", "?  "):
		r.current = ""
		return
	case !r.ended || line == "" || indentation(line) > 0:
	case r.status[r.current] == Failed && (line == "got:" || strings.HasPrefix(line, "panic: ") && !strings.Contains(line, "test timed out")):
		r.ended = false
	default:
		r.switchTo("")
	}
	r.output[r.current] = append(r.output[r.current], line)
}

func (l *Log) finishGo(run *goRun, path string, failed, unbuilt bool) {
	l.Known = true
	general := run.output[""]
	if unbuilt {
		general = general[max(slices.IndexFunc(general, func(line string) bool { return strings.HasPrefix(line, "# ") }), 0):]
		l.failBuild(general...)
	}
	// Without -v, only the panic of a timeout names the tests that hang.
	if at := slices.Index(general, "\trunning tests:"); at >= 0 {
		for _, line := range indented(general[at+1:], 1) {
			if found := match(goRunning, line, ""); found != nil {
				run.switchTo(found[1])
			}
		}
	}
	run.movePanics()
	explained := false
	for _, name := range run.names {
		status, output := run.status[name], run.output[name]
		switch {
		case status != 0:
		case path != "" && !failed: // A benchmark shows no outcome.
			status = Passed
		case output != nil:
			status = Failed
		case general != nil && !explained:
			status, output = Failed, general
		default:
			status, output = Failed, []string{unfinished}
		}
		explained = explained || status == Failed
		l.add(qualified(path, name), status, output...)
	}
	if failed && !explained {
		l.failSuite(path, general...)
	}
}

// movePanics gives a panic to the subtest that raised it. The JSON events give it to the top test.
func (r *goRun) movePanics() {
	for _, name := range slices.Backward(r.names) {
		top, _, _ := strings.Cut(name, "/")
		if r.status[name] == Failed && strings.HasPrefix(paragraph(r.output[top][:min(len(r.output[top]), 2)]), "panic: ") && top != name {
			r.output[name], r.output[top] = append(r.output[name], r.output[top]...), nil
		}
	}
}

// withoutGoEvents rewrites the events of "go test -json" as the lines of "go test -v", one package after another.
func withoutGoEvents(lines []string) []string {
	if !slices.ContainsFunc(lines, isGoEvent) {
		return lines
	}
	type stream struct {
		text strings.Builder
		test string
	}
	var plain, order []string
	streams := map[string]*stream{}
	for _, line := range lines {
		var event struct{ Package, ImportPath, Test, Output string }
		if !isGoEvent(line) || json.Unmarshal([]byte(line), &event) != nil {
			plain = append(plain, line)
			continue
		}
		path, _, _ := strings.Cut(cmp.Or(event.Package, event.ImportPath), " ")
		s := streams[path]
		if s == nil {
			s = new(stream)
			streams[path], order = s, append(order, path)
		}
		if event.Output != "" && event.Test != s.test {
			s.text.WriteString("\n=== NAME " + event.Test + "\n")
			s.test = event.Test
		}
		s.text.WriteString(event.Output)
	}
	for _, path := range order {
		for line := range strings.Lines(streams[path].text.String()) {
			plain = append(plain, strings.TrimRight(line, " \t\r\n"))
		}
	}
	return plain
}

func isGoEvent(line string) bool {
	return strings.HasPrefix(line, `{"`) && strings.Contains(line, goEventKey)
}
