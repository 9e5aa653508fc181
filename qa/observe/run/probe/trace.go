package probe

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The results that are no value start with these words.
const (
	Throws  = "throws "
	Endless = "does not end"
)

// A Trace is what one probe did on one version of the code.
type Trace struct {
	// Reach is Nowhere unless the code is [Marked].
	Reach   Reach
	Took    time.Duration
	Results []Result
}

// A Result is what a check gave, one time.
type Result struct {
	// Key tells it from the probe's other results.
	Key   [2]int
	Value string
	// arguments are the values of the check's arguments, where they can be written as literals.
	arguments []string
}

// ReadTraces reads what a batch of n probes recorded. A probe that did not run to its end has none.
//
// The lines are "R", the probe, the check, the value and the arguments; and "E", the probe, its
// reach and its microseconds. Tabs part the fields.
func ReadTraces(records string, n int) []*Trace {
	traces, results := make([]*Trace, n), make([][]Result, n)
	for line := range strings.Lines(records) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) < 4 {
			continue
		}
		number, err := strconv.Atoi(fields[1])
		if err != nil || number < 0 || number >= n || traces[number] != nil {
			continue
		}
		if fields[0] == "E" {
			micros, _ := strconv.Atoi(fields[3])
			reach, _ := strconv.Atoi(fields[2])
			traces[number] = &Trace{Reach: Reach(reach), Took: time.Duration(micros) * time.Microsecond, Results: results[number]}
			continue
		}
		result := Result{Value: fields[3], arguments: fields[4:]}
		result.Key[0], _ = strconv.Atoi(fields[2])
		for _, earlier := range results[number] {
			if earlier.Key[0] == result.Key[0] {
				result.Key[1]++
			}
		}
		if len(results[number]) < maxResults {
			results[number] = append(results[number], result)
		}
	}
	return traces
}

// maxResults is as many as the helpers record for one probe.
const maxResults = 60

var word = pattern(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?[A-Za-z_]\w*`)

// Input words the input that gave a result: the call with its arguments' values, and what must come before it.
func (p *Probe) Input(r Result) string {
	const longest = 200
	c := p.checks[max(0, min(r.Key[0], len(p.checks)-1))]
	call := p.source[c.start:c.end]
	for i, name := range c.arguments {
		if i < len(r.arguments) && r.arguments[i] != "" {
			call = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w.]+=?`).ReplaceAllStringFunc(call, func(found string) string {
				if found == name {
					return r.arguments[i]
				}
				return found
			})
		}
	}
	needsMore := false
	for _, name := range word().FindAllString(call, -1) {
		needsMore = needsMore || p.defined[name]
	}
	whole := oneLine(p.source[:c.start]+call+p.source[c.end:], true)
	switch varied := oneLine(lineAround(p.source, p.varied), false); {
	case !needsMore && (p.varied == span{} || c.holds(p.varied) || len(c.arguments) > 0):
		return oneLine(call, false)
	case len(whole) <= longest && len(p.checks) == 1 && !strings.Contains(whole, "qtr"):
		return whole
	case p.varied == span{} || c.holds(p.varied):
		return oneLine(call, false) + " in " + p.place()
	default:
		return oneLine(call, false) + " in " + p.place() + ", with " + varied
	}
}

func (p *Probe) place() string {
	if p.test.name == "" {
		return "the report's example"
	}
	return p.test.name
}

func lineAround(text string, s span) string {
	rest, _, _ := strings.Cut(text[s.end:], "\n")
	return text[strings.LastIndexByte(text[:s.start], '\n')+1:s.end] + rest
}

// oneLine joins lines, and keeps the spaces within them, which may be a string's.
func oneLine(code string, isStatements bool) string {
	joined := ""
	for line := range strings.Lines(code) {
		if isStatements && joined != "" && line[0] != ' ' && line[0] != '\t' && !strings.ContainsAny(joined[len(joined)-1:], ";{}(,:") && !strings.ContainsAny(line[:1], ")]}") {
			joined += ";"
		}
		joined = strings.TrimSpace(joined + " " + strings.TrimSpace(line))
	}
	return strings.TrimRight(joined, ";,")
}
