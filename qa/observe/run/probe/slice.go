package probe

import (
	"maps"
	"slices"
	"strings"
)

// An assertion is a statement that looks at a value.
type assertion struct {
	statement, value *node
	// lead are statements within it that come before the value.
	lead    []*node
	results int
	// isDefinition says that later statements may need it as it is.
	isDefinition bool
}

// A slicer cuts a test into one probe for each assertion, with only the statements that this depends on.
type slicer struct {
	host       *Host
	test       *test
	statements []*node
	assertions []assertion
	// blank is an empty statement, and end what closes one.
	blank, end string
}

// The marks stand around the value until its place in the probe is known.
const valueStart, valueEnd = "\x00", "\x01"

// maxSource keeps a probe short enough to build hundreds of.
const maxSource = 6000

func (s slicer) probes() (probes []*Probe) {
	uses, locals := make([]map[string]bool, len(s.statements)), map[string]bool{}
	defines := make([]map[string]bool, len(s.statements))
	for i, statement := range s.statements {
		uses[i], defines[i] = s.names(statement), definitions(statement)
		maps.Copy(locals, defines[i])
	}
	for _, a := range s.assertions {
		last := slices.IndexFunc(s.statements, func(n *node) bool { return n.holds(a.statement.span) })
		needed, defined := identifiers(append(slices.Clone(a.lead), a.value)...), map[string]bool{}
		if s.statements[last] != a.statement || len(a.lead) > 0 {
			maps.Copy(needed, uses[last])
			maps.Copy(defined, defines[last])
		}
		lines := []string{s.write(s.statements[last], a)}
		for i := last - 1; i >= 0; i-- {
			statement := s.statements[i]
			acts := !isDefinition(statement) && len(uses[i]) > 0 && (meet(uses[i], needed, locals) || !meet(uses[i], locals, locals))
			if !acts && !meet(defines[i], needed, needed) {
				continue
			}
			if left := statement.child(0).get("left"); statement.child(0).is("assignment") && left.is("identifier", "pattern_list") {
				maps.DeleteFunc(needed, func(name string, _ bool) bool { return defines[i][name] })
				maps.Copy(needed, identifiers(statement.child(0).get("right")))
			} else {
				maps.Copy(needed, uses[i])
			}
			if !strings.HasPrefix(statement.kind, "import") {
				maps.Copy(defined, defines[i])
			}
			lines = append(lines, s.write(statement, assertion{}))
		}
		slices.Reverse(lines)
		source := strings.Join(lines, "\n")
		start, end := strings.Index(source, valueStart), strings.Index(source, valueEnd)-1
		if len(source) <= maxSource && start >= 0 && end > start {
			c := check{statement: start, span: span{start, end}, results: a.results, arguments: s.arguments(a.value, defined)}
			source = strings.NewReplacer(valueStart, "", valueEnd, "").Replace(source)
			probes = append(probes, &Probe{host: s.host, test: s.test, source: source, checks: []check{c}, defined: defined})
		}
	}
	return probes
}

// meet reports whether some name is in all three sets.
func meet(a, b, c map[string]bool) bool {
	for name := range a {
		if b[name] && c[name] {
			return true
		}
	}
	return false
}

// write returns a statement without indentation, and with no assertion but the value of the wanted one.
func (s slicer) write(statement *node, wanted assertion) string {
	var edits []edit
	for _, a := range s.assertions {
		text := s.blank
		if a.statement == wanted.statement && a.value == wanted.value {
			text = ""
			for _, lead := range a.lead {
				text += lead.text + "\n"
			}
			value := a.value.text
			if s.end == "" && strings.Contains(value, "\n") {
				value = "(" + value + ")"
			}
			if text += valueStart + value + valueEnd + s.end; s.end != "" && !a.statement.parent.is("block") {
				text = "{ " + text + " }"
			}
		} else if a.isDefinition || wanted.statement != nil && a.statement.holds(wanted.statement.span) {
			continue
		}
		if statement.holds(a.statement.span) {
			edits = append(edits, edit{a.statement.span, text})
		}
	}
	margin := s.host.source[strings.LastIndexByte(s.host.source[:statement.start], '\n')+1 : statement.start]
	return strings.ReplaceAll(strings.ReplaceAll(apply(statement.text, statement.start, edits), "\r\n", "\n"), "\n"+margin, "\n")
}

// names returns the identifiers of a statement, outside its assertions.
func (s slicer) names(statement *node) map[string]bool {
	names := map[string]bool{}
	statement.walk(func(n *node) bool {
		if n.is("identifier") {
			names[n.text] = true
		}
		return !slices.ContainsFunc(s.assertions, func(a assertion) bool { return a.statement == n && !a.isDefinition })
	})
	return names
}

func identifiers(nodes ...*node) map[string]bool {
	names := map[string]bool{}
	for _, n := range nodes {
		for _, name := range n.all("identifier") {
			if name.field != "attribute" && name.field != "field" {
				names[name.text] = true
			}
		}
	}
	return names
}

func isDefinition(statement *node) bool {
	return statement.is("local_variable_declaration", "function_definition", "class_definition", "decorated_definition", "import_statement") ||
		statement.is("import_from_statement") && !strings.HasSuffix(statement.text, "*") ||
		statement.is("expression_statement") && statement.child(0).is("assignment", "assignment_expression") && statement.child(0).get("left").is("identifier", "pattern_list")
}

// definitions returns the variables that a statement sets or changes.
func definitions(statement *node) map[string]bool {
	names := map[string]bool{}
	statement.walk(func(n *node) bool {
		switch {
		case n.is("assignment", "augmented_assignment", "for_statement", "assignment_expression", "short_var_declaration", "range_clause"):
			maps.Copy(names, identifiers(n.get("left")))
		case n.is("function_definition", "class_definition"):
			names[n.get("name").text] = true
			return false
		case n.is("variable_declarator", "enhanced_for_statement", "var_spec"):
			names[n.get("name").text] = true
		case n.is("import_statement", "import_from_statement", "as_pattern_target"):
			maps.Copy(names, identifiers(n))
		}
		return true
	})
	return names
}

// arguments picks the variables that a value passes to calls, but for those that hold the result of an earlier call.
func (s slicer) arguments(value *node, defined map[string]bool) (names []string) {
	for _, n := range value.all("identifier") {
		isComputed := slices.ContainsFunc(s.statements, func(statement *node) bool {
			return isDefinition(statement) && strings.Contains(statement.text, n.text) && definitions(statement)[n.text] && len(statement.all(callKinds...)) > 0
		})
		if n.parent.is("argument_list") && defined[n.text] && !isComputed && !slices.Contains(names, n.text) {
			names = append(names, n.text)
		}
	}
	return names
}

var callKinds = []string{"call", "method_invocation", "object_creation_expression", "call_expression"}

// subject picks, of the values that an assertion compares, the one under test. The usual one is at usual.
func subject(values []*node, usual int, valued map[string]bool) *node {
	best, bestScore := nothing, 0
	for i, value := range values {
		score := 0
		if len(value.all("identifier")) > 0 {
			score = 2
			if i == usual {
				score += 3
			}
		}
		if calls := value.all(callKinds...); len(calls) > 0 {
			if score += 2; slices.ContainsFunc(calls, func(call *node) bool { return valued[callee(call)] }) {
				score += 4
			}
		}
		if score > bestScore && !value.is("keyword_argument") {
			best, bestScore = value, score
		}
	}
	return best
}

// callee returns the last name of what a call calls.
func callee(call *node) string {
	name := call.get("function").text + call.get("name").text
	return name[strings.LastIndexByte(name, '.')+1:]
}
