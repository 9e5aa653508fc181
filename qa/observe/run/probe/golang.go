package probe

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// In Go a probe is a whole test, since a variable that a slice left unused would not compile.
type golang struct{}

//go:embed helpers/probes.go.txt
var goHelper string

func (golang) most() int { return 160 }

func (golang) tests(root *node) (tests []*test) {
	for _, n := range root.children {
		if name := n.get("name").text; n.is("function_declaration") && strings.HasPrefix(name, "Test") && strings.HasSuffix(n.get("parameters").text, "testing.T)") {
			tests = append(tests, &test{name, n, n})
		}
	}
	return tests
}

var (
	// goHarness matches what a test calls to check or to prepare, rather than to test.
	goHarness = pattern(`^(?:(?:t|b|tb|assert|require|is|qt|cmp|fmt|errors|reflect|strings|bytes|slices|maps|sort|math|os|io|filepath|time|context|strconv|httptest)\.\w+|` +
		`len|cap|make|new|append|copy|min|max|string|bool|byte|rune|any|recover|u?int\d*|float\d+|\W.*|func\b(?s:.*))$`)
	goFailure = pattern(`\bt\.(?:Fatal|Error)(f?)\(`)
	goSubtest = pattern(`func\(\w+ \*testing\.T\) \{`)
)

func (golang) seeds(h *Host, t *test) []*Probe {
	body := t.function.get("body").text
	body = strings.ReplaceAll(goFailure().ReplaceAllString(body[1:len(body)-1], "t.Log$1("), "t.Parallel()", "")
	body = goSubtest().ReplaceAllString(body, "$0 defer qtrRecover();")
	root := parse(h.Path, body)
	p := &Probe{host: h, test: t, source: body, defined: definitions(root)}
	root.walk(func(n *node) bool {
		if !n.is("call_expression") || goHarness().MatchString(n.get("function").text) {
			return !n.is("go_statement", "defer_statement", "composite_literal")
		}
		if c, ok := goCheck(n, p.defined); ok && !slices.ContainsFunc(p.checks, func(other check) bool { return other.statement == c.statement }) {
			p.checks = append(p.checks, c)
		}
		return false
	})
	if len(p.checks) == 0 || len(body) > maxSource || root.hasError {
		return nil
	}
	return []*Probe{p}
}

func goCheck(call *node, defined map[string]bool) (check, bool) {
	statement := call
	for statement.parent != nil && !statement.parent.is("statement_list", "block", "source_file") {
		if statement.field == "alternative" {
			return check{}, false
		}
		statement = statement.parent
	}
	c := check{statement: statement.start, span: call.span, results: 1}
	if list := call.parent; list.field == "right" && len(list.children) == 1 {
		c.results = len(list.parent.get("left").children)
	}
	for _, argument := range call.get("arguments").children {
		variable, _, _ := strings.Cut(argument.text, ".")
		if argument.is("identifier", "selector_expression") && defined[variable] && !strings.Contains(argument.text, "(") && !definitions(statement)[variable] {
			c.arguments = append(c.arguments, argument.text)
		}
	}
	return c, c.results <= 3 && !call.parent.is("expression_statement") && !statement.is("for_statement", "return_statement")
}

func (golang) call(h *Host, code string) *Probe {
	code = strings.TrimPrefix(code, packageOf(h.source)+".")
	return &Probe{source: code, checks: []check{{span: span{0, len(code)}}}}
}

func (golang) record(index int, c check) []edit {
	begin := "qtrBegin(" + strings.Join(append([]string{strconv.Itoa(index)}, c.arguments...), ", ") + "); "
	return []edit{insertion(c.statement, begin), insertion(c.start, fmt.Sprintf("qtrSee%d(", c.results)), insertion(c.end, ")")}
}

var packageClause = pattern(`(?m)^package (\w+)`)

func packageOf(source string) string {
	return strings.TrimPrefix(packageClause().FindString(source), "package ")
}

func (golang) write(h *Host, probes []numbered, limits Limits, files map[string][]byte) string {
	var list, functions strings.Builder
	for _, p := range probes {
		parameters := p.test.function.get("parameters").text
		fmt.Fprintf(&list, "{%d, qtrProbe%[1]d}, ", p.number)
		fmt.Fprintf(&functions, "func qtrProbe%d%s {\n%s\n}\n", p.number, parameters, p.code)
	}
	name := fmt.Sprintf("TestQtrProbes%d", probes[0].number)
	files[h.Path] = fmt.Appendf(nil, "%s\nfunc %s(t *testing.T) { qtrRun(t, %d, %d, []qtrEntry{%s}) }\n%s",
		h.source, name, limits.Each.Milliseconds(), limits.All.Milliseconds(), &list, &functions)
	own := packageOf(h.source)
	files[path.Join(path.Dir(h.Path), "qtr_"+own+"_helper_test.go")] = []byte(strings.Replace(goHelper, "package helper", "package "+own, 1))
	return name
}

func (golang) mark(file, source string, body *node, reach Reach, files map[string][]byte) edit {
	const reached = `package %s

import "os"

func qtrReached(reach string) {
	if os.Getenv("QTR_REACHED") < reach {
		os.Setenv("QTR_REACHED", reach)
	}
}
`
	files[path.Join(path.Dir(file), "qtr_reached.go")] = fmt.Appendf(nil, reached, packageOf(source))
	return insertion(body.start+1, fmt.Sprintf(` qtrReached("%d");`, reach))
}
