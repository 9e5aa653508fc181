package run

import (
	"slices"
	"strings"

	"qtr/qa/observe"
	"qtr/qa/observe/run/probe"
)

// The names of the signals.
const (
	failsShared      = "fails-others-tests"
	exampleCrashes   = "example-crashes"
	exampleUnchanged = "example-unchanged"
	agreement        = "behaviour-agreement"
	breadth          = "behaviour-breadth"
	groupShare       = "behaviour-group"
	excess           = "behaviour-excess"
	oddException     = "odd-exception"
)

// Terms explains the signals.
func Terms() []observe.Term {
	return []observe.Term{
		{Name: failsShared, Prior: observe.Suspect, High: "fails tests that others wrote for this bug"},
		{Name: exampleCrashes, Prior: observe.Against, High: "the report's example still crashes, or crashes in a new way"},
		{Name: exampleUnchanged, Prior: observe.Against, High: "the report's example gives the same result as before"},
		{Name: agreement, Prior: observe.Favours, High: "agrees with its rivals on many inputs", Low: "differs from its rivals on many inputs"},
		{Name: breadth, Prior: observe.Favours, High: "changes many of the results that its rivals change", Low: "leaves results as they were that its rivals change"},
		{Name: groupShare, Prior: observe.Favours, High: "no input tried tells it from several rivals", Low: "some input tells it from most rivals"},
		{Name: excess, Prior: observe.Against, High: "changes results that most rivals leave as they were"},
		{Name: oddException, Prior: observe.Against, High: "throws on an input that the old code and most rivals handle"},
	}
}

// Concerns reports whether running a patch showed that it acts on the bug: it fixes a test, or changes what the report's example gives.
func Concerns(r *observe.Run) bool {
	unchanged, hasExample := r.Signals[exampleUnchanged]
	return len(r.Fixed) > 0 || hasExample && unchanged == 0
}

func throws(result string) (kind string, ok bool) { return strings.CutPrefix(result, probe.Throws) }

// exampleSignals judges a survivor by the report's examples. An exception that the report names is either
// the crash, if the base throws it, or what its author wants.
func (s *session) exampleSignals(i int, inputs []input) []observe.Signal {
	report := s.bug.Title + "\n" + s.bug.Description
	seen, changed, crashes := false, false, false
	for _, in := range inputs {
		if !in.isExample || in.results[i] == "" {
			continue
		}
		seen, changed = true, changed || in.changes(i)
		if kind, ok := throws(in.results[i]); ok {
			isNamed := strings.Contains(report, strings.TrimPrefix(kind, "a "))
			crashes = crashes || isNamed != in.changes(i)
		}
	}
	if !seen {
		return nil
	}
	return []observe.Signal{{Name: exampleCrashes, Value: observe.OneIf(crashes && !s.fixesExample(i, inputs))}, {Name: exampleUnchanged, Value: observe.OneIf(!changed)}}
}

// fixesExample reports whether a survivor ends some crash of the examples. Another that remains may be wanted.
func (s *session) fixesExample(i int, inputs []input) bool {
	return slices.ContainsFunc(inputs, func(in input) bool {
		_, before := throws(in.base)
		_, after := throws(in.results[i])
		return in.isExample && before && !after && in.changes(i)
	})
}

// rivalSignals measures how a survivor's results agree with the others'. Inputs that neither of two changes say nothing about them.
func rivalSignals(i int, tried []int, groups map[int]int, inputs []input) []observe.Signal {
	if len(tried) < 2 || !slices.ContainsFunc(inputs, func(in input) bool { return slices.ContainsFunc(tried, in.changes) }) {
		return nil
	}
	var alike, group, wide, beyond ratio
	for _, j := range tried {
		if j == i {
			continue
		}
		group.add(observe.OneIf(groups[i] == groups[j]))
		var pair ratio
		for _, in := range inputs {
			if in.results[i] != "" && in.results[j] != "" && (in.changes(i) || in.changes(j)) {
				pair.add(observe.OneIf(!in.parts(i, j)))
			}
		}
		if slices.ContainsFunc(inputs, func(in input) bool { return in.changes(j) }) {
			alike.add(pair.value())
		}
	}
	odd := false
	for _, in := range inputs {
		counts, changers, throwers, isShared := map[string]int{}, 0, 0, false
		for _, j := range tried {
			if _, ok := throws(in.results[j]); ok || in.results[j] == probe.Endless {
				throwers++
			}
			if in.changes(j) {
				changers++
				counts[in.results[j]]++
				isShared = isShared || counts[in.results[j]] > 1
			}
		}
		if isShared && in.results[i] != "" {
			wide.add(observe.OneIf(in.changes(i) && counts[in.results[i]] > 1))
		}
		if changers > 0 && 2*changers < len(tried) {
			beyond.add(observe.OneIf(in.changes(i)))
		}
		_, before := throws(in.base)
		_, after := throws(in.results[i])
		odd = odd || !before && (after || in.results[i] == probe.Endless) && 2*throwers < len(tried)
	}
	signals := []observe.Signal{{Name: oddException, Value: observe.OneIf(odd)}, {Name: excess, Value: beyond.value()}}
	for name, r := range map[string]ratio{agreement: alike, breadth: wide, groupShare: group} {
		if r.count > 0 {
			signals = append(signals, observe.Signal{Name: name, Value: r.value()})
		}
	}
	slices.SortFunc(signals, func(a, b observe.Signal) int { return strings.Compare(a.Name, b.Name) })
	return signals
}

type ratio struct{ sum, count float64 }

func (r *ratio) add(value float64) { r.sum, r.count = r.sum+value, r.count+1 }
func (r ratio) value() float64     { return r.sum / max(r.count, 1) }
