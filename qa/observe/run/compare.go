package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qtr/data/report"
	"qtr/qa/observe"
	"qtr/qa/observe/run/probe"
)

// maxWitnesses is the number of inputs that are shown.
const maxWitnesses = 3

// An input is one call, with what it gave.
type input struct {
	text      string
	isExample bool
	base      string
	// results has an entry for each survivor, empty where that is unknown.
	results []string
}

const notReached = "is not reached"

// tabulate lines up the traces of the survivors with those of the base.
func (s *session) tabulate(probes []*probe.Probe, base []*probe.Trace, survivors [][]*probe.Trace) (inputs []input) {
	seen := map[string]bool{}
	for i, trace := range base {
		if trace == nil {
			continue
		}
		for _, result := range trace.Results {
			in := input{probes[i].Input(result), probes[i].IsExample, result.Value, make([]string, len(survivors))}
			for j, traces := range survivors {
				if traces == nil || traces[i] == nil {
					continue
				}
				in.results[j] = notReached
				if at := slices.IndexFunc(traces[i].Results, func(r probe.Result) bool { return r.Key == result.Key }); at >= 0 {
					in.results[j] = traces[i].Results[at].Value
				}
			}
			if !seen[in.text] && !s.isNonsense(in) {
				seen[in.text], inputs = true, append(inputs, in)
			}
		}
	}
	return inputs
}

// isNonsense reports whether the base rejects an input for its type or form, and the bug is not about that.
// Right patches differ on such inputs.
func (s *session) isNonsense(in input) bool {
	kind, _ := throws(in.base)
	isInReport := strings.Contains(s.bug.Title+s.bug.Description, kind) ||
		slices.ContainsFunc(s.bug.FailingTests, func(test report.FailingTest) bool { return strings.Contains(test.Message, kind) })
	return !isInReport && slices.Contains([]string{"TypeError", "AttributeError", "NameError", "SyntaxError", "ImportError", "ModuleNotFoundError", "NullPointerException"}, kind)
}

// parts reports whether an input tells two survivors apart.
func (in input) parts(a, b int) bool {
	return in.results[a] != in.results[b] && in.results[a] != "" && in.results[b] != ""
}

func (in input) changes(a int) bool { return in.results[a] != "" && in.results[a] != in.base }

func (in input) isChanged() bool {
	return slices.ContainsFunc(in.results, func(result string) bool { return result != "" && result != in.base })
}

// compare gives the survivors their groups, witnesses and signals.
func (s *session) compare(survivors []*contender, inputs []input) {
	var tried []int
	for i := range survivors {
		if slices.ContainsFunc(inputs, func(in input) bool { return in.results[i] != "" }) {
			tried = append(tried, i)
		}
	}
	groups := groupsOf(tried, inputs)
	witnesses := splitters(tried, inputs)
	for _, i := range tried {
		found := survivors[i].found
		found.Behaviour = groups[i]
		for _, in := range witnesses {
			found.Witnesses = append(found.Witnesses, observe.Witness{Input: printable(in.text), Result: printable(in.results[i])})
		}
		if len(witnesses) == 0 {
			found.Witnesses = againstBase(i, inputs)
		}
		found.Signals = slices.Concat(found.Signals, s.exampleSignals(i, inputs), rivalSignals(i, tried, groups, inputs))
	}
}

// groupsOf numbers the groups of survivors that no input parts, the largest first.
func groupsOf(tried []int, inputs []input) map[int]int {
	var groups [][]int
	for _, i := range tried {
		at := slices.IndexFunc(groups, func(group []int) bool {
			return !slices.ContainsFunc(group, func(j int) bool {
				return slices.ContainsFunc(inputs, func(in input) bool { return in.parts(i, j) })
			})
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], i)
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	numbers := map[int]int{}
	for n, group := range groups {
		for _, i := range group {
			numbers[i] = n + 1
		}
	}
	return numbers
}

// obscurity orders inputs by how long they take to read. One that only ever fails is more likely nonsense.
func (in input) obscurity() int {
	n := len(in.text) + len(slices.MaxFunc(in.results, func(a, b string) int { return len(a) - len(b) }))/2
	if !slices.ContainsFunc(in.results, func(result string) bool { return result != "" && !strings.HasPrefix(result, probe.Throws) }) {
		n += 100
	}
	if slices.Contains(in.results, notReached) {
		n += 200
	}
	if in.isExample {
		n -= 50
	}
	return n
}

func byObscurity(a, b input) int { return cmp.Compare(a.obscurity(), b.obscurity()) }

// splitters picks inputs one by one, each time the one that parts the most pairs not yet parted.
func splitters(tried []int, inputs []input) (chosen []input) {
	open := map[[2]int]bool{}
	for n, a := range tried {
		for _, b := range tried[:n] {
			open[[2]int{a, b}] = true
		}
	}
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in input) bool {
		return slices.ContainsFunc(tried, func(i int) bool { return in.results[i] == "" }) || !slices.ContainsFunc(tried, func(i int) bool { return in.parts(i, tried[0]) })
	})
	slices.SortStableFunc(inputs, byObscurity)
	for len(chosen) < maxWitnesses {
		best, most := input{}, 0
		for _, in := range inputs {
			parted := 0
			for pair := range open {
				if in.parts(pair[0], pair[1]) {
					parted++
				}
			}
			if parted > most {
				best, most = in, parted
			}
		}
		if most == 0 {
			break
		}
		chosen = append(chosen, best)
		for pair := range open {
			if best.parts(pair[0], pair[1]) {
				delete(open, pair)
			}
		}
	}
	return chosen
}

// againstBase shows what a survivor changes, each kind of change once.
func againstBase(i int, inputs []input) (witnesses []observe.Witness) {
	seen := map[string]bool{}
	for _, in := range slices.SortedStableFunc(slices.Values(inputs), byObscurity) {
		result := fmt.Sprintf("%s (without the patch: %s)", in.results[i], in.base)
		if in.changes(i) && !seen[result] && len(witnesses) < maxWitnesses {
			seen[result], witnesses = true, append(witnesses, observe.Witness{Input: printable(in.text), Result: printable(result)})
		}
	}
	return witnesses
}
