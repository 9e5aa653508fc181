package probe

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type java struct{}

//go:embed helpers/Qtr.java
var javaHelper string

func (java) most() int { return 400 }

var testAnnotation = pattern(`@(?:[\w.]+\.)?(Parameterized)?Test\b`)

// tests leaves out those of nested classes, whose fields a probe could not see.
func (java) tests(root *node) (tests []*test) {
	class := slices.IndexFunc(root.children, func(n *node) bool { return n.is("class_declaration") })
	if class < 0 {
		return nil
	}
	for _, n := range root.children[class].get("body").children {
		name, modifiers := n.get("name").text, n.child(0).text
		isTest := testAnnotation().MatchString(modifiers) || strings.HasPrefix(name, "test") && strings.HasPrefix(modifiers, "public") && !strings.Contains(modifiers, "static")
		if n.is("method_declaration") && isTest && len(n.get("parameters").children) == 0 {
			tests = append(tests, &test{name, n, n})
		}
	}
	return tests
}

func (java) seeds(h *Host, t *test) []*Probe {
	body := t.function.get("body")
	var found []assertion
	body.walk(func(n *node) bool {
		a := javaAssertion(n, h.valued)
		if a.value != nothing {
			found = append(found, a)
		}
		return a.value == nothing && !n.is("lambda_expression", "class_body")
	})
	// A test without assertions checks that its calls return, or leaves the checking to helpers.
	if len(found) == 0 {
		for _, n := range body.all("expression_statement") {
			if n.child(0).is(callKinds...) && callee(n.child(0)) != "fail" && n.around("lambda_expression", "class_body") == t.function.parent {
				found = append(found, bareCall(n, n.child(0), h.valued))
				found[len(found)-1].isDefinition = !strings.HasPrefix(callee(n.child(0)), "check")
			}
		}
	}
	return slicer{host: h, test: t, statements: body.children, assertions: found, blank: ";", end: ";"}.probes()
}

func bareCall(statement, call *node, valued map[string]bool) assertion {
	a := assertion{statement: statement, value: call}
	if valued[callee(call)] || !call.is("method_invocation") {
		a.results = 1
	}
	return a
}

var junitAssertion = pattern(`^assert(Equals|NotEquals|ArrayEquals|IterableEquals|Same|NotSame|True|False|Null|NotNull)$`)

func javaAssertion(n *node, valued map[string]bool) assertion {
	none, call := assertion{value: nothing}, n.child(0)
	if n.is("try_statement") {
		statements := n.get("body").children
		at := slices.IndexFunc(statements, func(s *node) bool { return callee(s.child(0)) == "fail" })
		if at < 1 {
			return none
		}
		value := statements[at-1].child(0)
		if statements[at-1].is("local_variable_declaration") {
			value = statements[at-1].child(-1).get("value")
		} else if !statements[at-1].is("expression_statement") {
			return none
		}
		a := bareCall(n, value, valued)
		a.lead = statements[:at-1]
		return a
	}
	if !n.is("expression_statement") || !call.is("method_invocation") {
		return none
	}
	for call.get("object").is("method_invocation") {
		call = call.get("object")
	}
	arguments := call.get("arguments").children
	switch name := callee(call); {
	case name == "assertThat":
		return assertion{statement: n, value: subject(arguments, 0, valued), results: 1}
	case junitAssertion().MatchString(name):
		// JUnit 4 puts a message first, and JUnit 5 last.
		isPair := strings.HasSuffix(name, "Equals") || strings.HasSuffix(name, "Same")
		usual := 0
		if isPair {
			usual = 1
		}
		if len(arguments) > usual+1 && strings.HasPrefix(arguments[0].text, `"`) && !strings.HasPrefix(arguments[len(arguments)-1].text, `"`) || len(arguments) > 3 {
			arguments = arguments[1:]
		}
		values := arguments[:min(usual+1, len(arguments))]
		// What is compared tells more patches apart than whether the comparison holds.
		if len(values) == 1 && values[0].is("binary_expression") && isComparison(values[0]) {
			values = []*node{values[0].get("left"), values[0].get("right")}
		}
		return assertion{statement: n, value: subject(values, usual, valued), results: 1}
	case strings.HasPrefix(name, "assert"):
		for _, argument := range arguments {
			if body := argument.get("body"); argument.is("lambda_expression") && body.is(callKinds...) {
				return bareCall(n, body, valued)
			} else if body.is("block") && len(body.children) == 1 && body.child(0).is("expression_statement") {
				return bareCall(n, body.child(0).child(0), valued)
			}
		}
		return assertion{statement: n, value: n.child(0)} // The project's own assertion tells the value in its message.
	}
	return none
}

func isComparison(binary *node) bool {
	operator := binary.text[binary.get("left").end-binary.start : binary.get("right").start-binary.start]
	return slices.Contains([]string{"<", "<=", ">", ">=", "==", "!="}, strings.TrimSpace(operator))
}

func (java) call(h *Host, code string) *Probe {
	name, _, _ := strings.Cut(code, "(")
	c := check{span: span{0, len(code)}}
	if h.valued[name[strings.LastIndexByte(name, '.')+1:]] || strings.HasPrefix(code, "new ") {
		c.results = 1
	}
	return &Probe{source: code + ";", checks: []check{c}}
}

func (java) record(index int, c check) []edit {
	begin := "Qtr.begin(" + strconv.Itoa(index) + ", new Object[] {" + strings.Join(c.arguments, ", ") + "}); "
	if c.results == 0 {
		return []edit{insertion(c.start, begin), insertion(c.end, "; Qtr.returned()")}
	}
	return []edit{insertion(c.start, begin+"Qtr.see("), insertion(c.end, ")")}
}

func (java) write(h *Host, probes []numbered, limits Limits, files map[string][]byte) string {
	var numbers []string
	var methods strings.Builder
	for _, p := range probes {
		numbers = append(numbers, strconv.Itoa(p.number))
		fmt.Fprintf(&methods, "public void qtrProbe%d() throws Throwable {\n%s\n}\n", p.number, p.code)
	}
	first := h.tests[0].function
	annotation := strings.Replace(testAnnotation().FindString(first.child(0).text), "Parameterized", "", 1)
	_, helper, _ := strings.Cut(javaHelper, "final class")
	added := fmt.Sprintf("\n%s public void testQtrProbes() throws Exception { Qtr.run(this, new int[] {%s}); }\nstatic final class%s\n%s",
		annotation, strings.Join(numbers, ", "), limits.fill(helper), &methods)
	edits := []edit{insertion(first.parent.end-1, added)}
	// The old tests are emptied: that saves compiling them, and running them where the command cannot be narrowed.
	for _, t := range h.tests {
		edits = append(edits, edit{t.function.get("body").span, "{}"})
	}
	files[h.Path] = []byte(apply(h.source, 0, edits))
	return "testQtrProbes"
}

func (java) mark(_, _ string, body *node, reach Reach, _ map[string][]byte) edit {
	at := body.start + 1
	if first := body.child(0); first.is("explicit_constructor_invocation") {
		at = first.end
	}
	return insertion(at, fmt.Sprintf(`java.lang.System.setProperty("qtr.reached%d", "");`, reach))
}
