// Package probe writes tests that assert nothing and record what the code returns.
//
// A probe starts as one check of an existing test, or as an example in a bug report, and is then varied.
// Probes are written into the test file that they came from, so the project's own command builds and runs them.
package probe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"qtr/internal/lang"
)

// A dialect reads and writes the tests of one language.
type dialect interface {
	tests(root *node) []*test
	// seeds turns a test into probes that change nothing.
	seeds(h *Host, t *test) []*Probe
	// call makes a probe of a call that a report spells out.
	call(h *Host, code string) *Probe
	// record returns the edits that make a check report its result.
	record(index int, c check) []edit
	// write adds the host's file with the probes, and any helper, to files. It returns the name of the test that runs them.
	write(h *Host, probes []numbered, limits Limits, files map[string][]byte) string
	// mark returns the edit that makes a function tell probes that they reached it.
	mark(file, source string, body *node, reach Reach, files map[string][]byte) edit
	// most is the number of probes that are worth building at once.
	most() int
}

func dialectOf(file string) dialect {
	switch {
	case lang.Of(file) == lang.Java:
		return java{}
	case strings.HasSuffix(file, ".py"):
		return python{}
	case lang.Of(file) == lang.Go:
		return golang{}
	}
	return nil
}

// A Host is a file of tests.
type Host struct {
	Path    string
	source  string
	root    *node
	dialect dialect
	tests   []*test
	// valued names the functions that are known to return something.
	valued map[string]bool
}

type test struct {
	name string
	// whole includes decorators.
	whole, function *node
}

// NewHost returns nil for a file that has no tests, or is in another language than Java, Python and Go.
func NewHost(file string, source []byte, changes []Change) *Host {
	h := &Host{Path: file, source: string(source), dialect: dialectOf(file), valued: map[string]bool{}}
	if h.dialect == nil {
		return nil
	}
	h.root = parse(file, h.source)
	// A rival's tests may be broken, and a probe needs the whole of its test.
	isBroken := func(t *test) bool { return t.whole.hasError || t.function.get("body").text == "" }
	if h.tests = slices.DeleteFunc(h.dialect.tests(h.root), isBroken); len(h.tests) == 0 {
		return nil
	}
	for _, change := range changes {
		for _, f := range change.functions {
			h.valued[f.name] = !strings.Contains(f.header, "void ")
		}
	}
	return h
}

// A Probe is a few statements, some of whose calls are recorded.
type Probe struct {
	// IsExample says that it is from the report, as written there.
	IsExample bool

	host   *Host
	test   *test
	source string
	checks []check
	// defined holds the variables that the statements set.
	defined map[string]bool
	// varied is where the source was last changed. It is empty in a seed.
	varied span
	// weight says how promising its variants are.
	weight int
}

// A check is a recorded expression.
type check struct {
	// statement is where the statement that holds it starts.
	statement int
	span
	// results counts its values; 0 if it may have none.
	results int
	// arguments are variables whose values are recorded too, to show in their place.
	arguments []string
}

// Seeds returns the checks of the hosts' tests and the report's examples, the likeliest to reach the changes first.
// Favoured names the functions of tests that are known to.
func Seeds(hosts []*Host, changes []Change, favoured []string, report string) []*Probe {
	var names []string
	for _, change := range changes {
		names = append(names, change.Names()...)
	}
	seeds := examples(hosts[0], report, names)
	for _, h := range hosts {
		for _, t := range h.tests {
			for _, p := range h.dialect.seeds(h, t) {
				p.weight = weigh(p, changes, report)
				if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(p.source, name+"(") }) {
					p.weight += 2
				}
				if slices.Contains(favoured, t.name) {
					p.weight += 6
				}
				seeds = append(seeds, p)
			}
		}
	}
	slices.SortStableFunc(seeds, func(a, b *Probe) int { return cmp.Compare(b.weight, a.weight) })
	seen := map[string]bool{}
	seeds = slices.DeleteFunc(seeds, func(p *Probe) bool {
		defer func() { seen[p.source] = true }()
		return seen[p.source]
	})
	return seeds[:min(len(seeds), hosts[0].dialect.most())]
}

// exampleWeight is that of a report's example, and of a check with a value that a patch singles out.
const exampleWeight = 20

func weigh(p *Probe, changes []Change, report string) int {
	for _, change := range changes {
		if slices.ContainsFunc(change.novelties, func(l literal) bool { return len(l.text) > 3 && strings.Contains(p.source, l.text) }) {
			return exampleWeight
		}
	}
	if call := p.source[p.checks[0].start:p.checks[0].end]; len(call) > 8 && strings.Contains(report, call) {
		return exampleWeight
	}
	return 1
}

// Limits bound the CPU time of one probe, and of all in a file. Probes are skipped to keep to the second.
type Limits struct{ Each, All time.Duration }

func (l Limits) fill(helper string) string {
	return strings.NewReplacer("1001", fmt.Sprint(l.Each.Milliseconds()), "1002", fmt.Sprint(l.All.Milliseconds())).Replace(helper)
}

// A numbered probe has its place in a batch, and code that records its checks.
type numbered struct {
	number int
	*Probe
	code string
}

// A Batch is a list of probes, written out.
type Batch struct {
	Files map[string][]byte
	// Tests names, for each host, the test that runs its probes.
	Tests map[string]string
}

// Write puts probes into their hosts.
func Write(probes []*Probe, limits Limits) Batch {
	batch := Batch{map[string][]byte{}, map[string]string{}}
	byHost := map[*Host][]numbered{}
	for number, p := range probes {
		var edits []edit
		for i, c := range p.checks {
			edits = append(edits, p.host.dialect.record(i, c)...)
		}
		byHost[p.host] = append(byHost[p.host], numbered{number, p, apply(p.source, 0, edits)})
	}
	for h, list := range byHost {
		batch.Tests[h.Path] = h.dialect.write(h, list, Limits{limits.Each, limits.All * time.Duration(len(list)) / time.Duration(len(probes))}, batch.Files)
	}
	return batch
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	errorPlace  = pattern(`(\w+\.(?:java|go)):\[?(\d+)[:,]`)
	probeHeader = pattern(`\bqtrProbe(\d+)\(`)
)

// Blamed returns the numbers of the probes in which a compiler's output finds fault.
func (b Batch) Blamed(output string) map[int]bool {
	owners := map[string][]int{}
	for file, content := range b.Files {
		owner, name := -1, file[strings.LastIndexByte(file, '/')+1:]
		for line := range strings.Lines(string(content)) {
			if match := probeHeader().FindStringSubmatch(line); match != nil {
				owner, _ = strconv.Atoi(match[1])
			}
			owners[name] = append(owners[name], owner)
		}
	}
	blamed := map[int]bool{}
	for line := range strings.Lines(output) {
		if match := errorPlace().FindStringSubmatch(line); match != nil && !strings.Contains(strings.ToLower(line), "warning") {
			if at, _ := strconv.Atoi(match[2]); at > 0 && at <= len(owners[match[1]]) && owners[match[1]][at-1] >= 0 {
				blamed[owners[match[1]][at-1]] = true
			}
		}
	}
	return blamed
}
