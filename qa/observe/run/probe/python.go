package probe

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type python struct{}

//go:embed helpers/probes.py
var pythonHelper string

func (python) most() int { return 800 }

func (python) tests(root *node) (tests []*test) {
	root.walk(func(n *node) bool {
		if name := n.get("name").text; n.is("function_definition") && strings.HasPrefix(name, "test") {
			t := &test{name, n, n}
			if n.parent.is("decorated_definition") {
				t.whole = n.parent
			}
			if !strings.Contains(t.whole.text[:n.start-t.whole.start], "fixture") {
				tests = append(tests, t)
			}
		}
		return n.is("module", "class_definition", "block", "decorated_definition")
	})
	return tests
}

func (python) seeds(h *Host, t *test) (probes []*Probe) {
	if strings.HasPrefix(t.function.text, "async") {
		return nil
	}
	body := t.function.get("body")
	probes = slicer{host: h, test: t, statements: body.children, assertions: pythonAssertions(body, h.valued), blank: "pass"}.probes()
	names, rows := parameters(t)
	if len(rows) == 0 {
		return probes
	}
	var withRows []*Probe
	for _, row := range rows {
		for _, p := range probes {
			p = p.with(insertion(0, strings.Join(names, ", ")+" = "+row+"\n"))
			p.varied, p.defined = span{}, maps.Clone(p.defined)
			for _, name := range names {
				if p.defined[name] = true; slices.Contains(word().FindAllString(p.source[p.checks[0].start:p.checks[0].end], -1), name) {
					p.checks[0].arguments = append(slices.Clip(p.checks[0].arguments), name)
				}
			}
			withRows = append(withRows, p)
		}
	}
	return withRows
}

// parameters reads the first rows of pytest's parametrize, so that their literals can be varied like any others.
func parameters(t *test) (names, rows []string) {
	const most = 12
	for _, decorator := range t.whole.children {
		arguments := decorator.child(0).get("arguments")
		if !decorator.is("decorator") || callee(decorator.child(0)) != "parametrize" || !arguments.child(1).is("list", "tuple") {
			continue
		}
		names = strings.FieldsFunc(arguments.child(0).text, func(r rune) bool { return strings.ContainsRune("\"'()[], \n", r) })
		for _, row := range arguments.child(1).children {
			if callee(row) != "param" && len(rows) < most {
				rows = append(rows, oneLine(row.text, false))
			}
		}
		return names, rows
	}
	return nil, nil
}

func pythonAssertions(body *node, valued map[string]bool) (found []assertion) {
	body.walk(func(n *node) bool {
		value := pythonSubject(n, valued)
		if value != nothing {
			found = append(found, assertion{statement: n, value: value, results: 1})
		}
		return value == nothing && !n.is("function_definition", "class_definition")
	})
	return found
}

func pythonSubject(n *node, valued map[string]bool) *node {
	first := n.child(0)
	arguments := first.get("arguments").children
	switch name := callee(first); {
	case n.is("assert_statement"):
		for first.is("not_operator", "parenthesized_expression") {
			first = first.child(0)
		}
		if first.is("comparison_operator") {
			return subject(first.children, 0, valued)
		}
		return first
	case n.is("with_statement") && strings.Contains(strings.ToLower(first.text), "raises") && len(n.get("body").children) == 1:
		if inner := n.get("body").child(0).child(0); inner.is("assignment") {
			return inner.get("right")
		} else if n.get("body").child(0).is("expression_statement") {
			return inner
		}
	case !n.is("expression_statement") || !first.is("call"):
	case strings.Contains(strings.ToLower(name), "raises"):
		if last := first.get("arguments").child(-1); last.is("lambda") {
			return last.get("body")
		}
		return first
	case strings.HasPrefix(name, "assert"):
		return subject(arguments[:min(2, len(arguments))], 0, valued)
	}
	return nothing
}

func (python) call(*Host, string) *Probe { return nil } // See pythonExamples.

func (python) record(index int, c check) []edit {
	begin := fmt.Sprintf("qtr_begin(%s); qtr_see(", strings.Join(append([]string{strconv.Itoa(index)}, c.arguments...), ", "))
	return []edit{insertion(c.start, begin), insertion(c.end, ")")}
}

// write keeps the header of each test that has probes, for its fixtures, and drops all other tests, which pytest would compile.
func (python) write(h *Host, probes []numbered, limits Limits, files map[string][]byte) string {
	var order []*node
	lists, lastIn := map[*node][]string{}, map[*node]*test{}
	for _, p := range probes {
		function := p.test.function
		if lists[function] == nil {
			order = append(order, function)
		}
		patience := 1
		if p.IsExample {
			patience = 8 // The report's own example is worth waiting for.
		}
		lists[function] = append(lists[function], fmt.Sprintf("(%d, %d, %s)", p.number, patience, strconv.QuoteToASCII(p.code)))
	}
	for _, t := range h.tests {
		lastIn[t.whole.parent] = t
	}
	top := h.tests[0].whole
	for top.parent != h.root {
		top = top.parent
	}
	edits := []edit{insertion(top.start, fmt.Sprintf("_qtr = {'COUNT': %d}; exec(%s, _qtr)\n", len(probes), strconv.QuoteToASCII(limits.fill(pythonHelper))))}
	for _, t := range h.tests {
		margin := "\n" + h.source[strings.LastIndexByte(h.source[:t.whole.start], '\n')+1:t.whole.start]
		text := "pass"
		for i, function := range order {
			used := h.tests[slices.IndexFunc(h.tests, func(t *test) bool { return t.function == function })]
			if lastIn[used.whole.parent] == t {
				name, parameters := function.get("name"), function.get("parameters")
				text += fmt.Sprintf("%s%stest_qtr_probes_%d%s: _qtr['run']([%s], globals(), locals())",
					margin, strings.Replace(h.source[used.whole.start:name.start], "async def", "def", 1), i, parameters.text, strings.Join(lists[function], ", "))
			}
		}
		edits = append(edits, edit{t.whole.span, text})
	}
	files[h.Path] = []byte(apply(h.source, 0, edits))
	return "test_qtr_probes"
}

func (python) mark(_, source string, body *node, reach Reach, _ map[string][]byte) edit {
	mark := fmt.Sprintf(`__import__("builtins").qtr_reached%d = True`, reach)
	first := body.child(0)
	if first.child(0).is("string") && len(body.children) > 1 {
		first = body.child(1)
	}
	if margin := source[strings.LastIndexByte(source[:first.start], '\n')+1 : first.start]; strings.TrimSpace(margin) == "" {
		return insertion(first.start, mark+"\n"+margin)
	}
	return insertion(first.start, mark+"; ")
}
