package probe

import (
	"html"
	"slices"
	"strings"
)

// Limits on what is taken from a report.
const (
	maxExamples    = 30
	maxReportLines = 400
)

// examples turns the code in a report into probes. Names are those of the changed functions and classes.
func examples(h *Host, report string, names []string) (probes []*Probe) {
	lines := strings.Split(report, "\n")
	lines = lines[:min(len(lines), maxReportLines)]
	if _, isPython := h.dialect.(python); isPython {
		probes = pythonExamples(h, lines)
	} else {
		for _, code := range calls(strings.Join(lines, "\n"), names) {
			if root := parse(h.Path, code+";"); !root.hasError && len(literalsIn(root)) > 0 {
				probes = append(probes, h.dialect.call(h, code))
			}
		}
	}
	probes = probes[:min(len(probes), maxExamples)]
	// An example borrows the fixtures of the first test.
	borrowed := &test{whole: h.tests[0].whole, function: h.tests[0].function}
	for _, p := range probes {
		p.host, p.test, p.IsExample, p.weight = h, borrowed, true, exampleWeight
	}
	return probes
}

var callStart = pattern(`(?:\bnew )?\b[A-Za-z_][\w.]*\(`)

// calls finds the calls of the given names in prose, with any calls chained to them.
func calls(text string, names []string) (found []string) {
	text = html.UnescapeString(text)
	for _, at := range callStart().FindAllStringIndex(text, 200) {
		end := closing(text, at[1])
		for end > 0 && strings.HasPrefix(text[end:], ".") {
			next := callStart().FindStringIndex(text[end+1:])
			if next == nil || next[0] != 0 || closing(text, end+1+next[1]) < 0 {
				break
			}
			end = closing(text, end+1+next[1])
		}
		if end < 0 || at[0] > 0 && text[at[0]-1] == '.' {
			continue
		}
		code := text[at[0]:end]
		head, _, _ := strings.Cut(code, "(")
		isOurs := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(head, name) || strings.Contains(code, ")."+name+"(") })
		if isOurs && !slices.Contains(found, code) {
			found = append(found, code)
		}
	}
	return found
}

var bracketOrString = pattern(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|[()\n]`)

// closing returns the place after the bracket that closes the one before from, or -1 if none does on that line.
func closing(text string, from int) int {
	depth, rest := 1, text[from:min(len(text), from+300)]
	for _, at := range bracketOrString().FindAllStringIndex(rest, -1) {
		switch rest[at[0]] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return from + at[1]
			}
		case '\n':
			return -1
		}
	}
	return -1
}

var (
	prompt     = pattern(`^\s*(?:>>>? ?|In ?\[\d*\]: ?|\.\.\.:? ?)`)
	inlineCode = pattern("`+([^`]+)`+")
	// setter matches the methods that an example calls for their effect.
	setter = pattern(`^(set|add|append|extend|insert|update|put|register|remove|clear|load|configure)([_A-Z]|$)`)
)

func pythonExamples(h *Host, lines []string) []*Probe {
	source := strings.Join(pythonStatements(withCellPrompts(lines)), "\n")
	// The slicer reads indentation from its host's source.
	example := *h
	example.source, example.root = source, parse(h.Path, source)
	var found []assertion
	for _, statement := range example.root.children {
		a, value := assertion{statement: statement, results: 1}, statement.child(0)
		switch a.value = pythonSubject(statement, h.valued); {
		case a.value != nothing || !statement.is("expression_statement"):
		case value.is("assignment"):
			if a.isDefinition = true; value.get("right").is("call") {
				a.value = value.get("right")
			}
		case slices.Contains([]string{"print", "display"}, callee(value)) && len(value.get("arguments").children) == 1:
			a.value = value.get("arguments").child(0)
		case !value.is("augmented_assignment"):
			a.value = value
			a.isDefinition = value.get("function").is("attribute") && setter().MatchString(callee(value))
		}
		if a.value != nothing {
			found = append(found, a)
		}
	}
	return slicer{host: &example, statements: example.root.children, assertions: found, blank: "pass"}.probes()
}

// withCellPrompts repeats a notebook's prompt on the further lines of its cell, which are only indented.
func withCellPrompts(lines []string) []string {
	lines, mark := slices.Clone(lines), ""
	for i, line := range lines {
		if rest, isIndented := strings.CutPrefix(line, strings.Repeat(" ", len(mark))); isIndented && strings.Contains(mark, "In") && prompt().FindString(line) == "" {
			lines[i] = mark + rest
		} else {
			mark = prompt().FindString(line)
		}
	}
	return lines
}

// pythonStatements picks what parses as Python from sessions, blocks of code and prose.
func pythonStatements(lines []string) (statements []string) {
	const longest = 40
	inSession := false
	for i := 0; i < len(lines); i++ {
		mark := prompt().FindString(lines[i])
		if inSession = mark != "" || inSession && strings.TrimSpace(lines[i]) != "" && !strings.Contains(lines[i], "```"); inSession && mark == "" {
			continue // What the session printed.
		}
		if strings.Contains(lines[i], "Traceback (most recent") || strings.HasPrefix(lines[i], "-----------") {
			for i+1 < len(lines) && !exceptionLine().MatchString(lines[i]) && !strings.Contains(lines[i+1], "```") {
				i++
			}
			continue
		}
		margin := len(lines[i]) - len(strings.TrimLeft(lines[i], " \t"))
		if mark != "" {
			margin = len(mark)
		}
		code, taken := "", 0
		for n := 0; n < longest && i+n < len(lines) && !strings.Contains(lines[i+n], "```"); n++ {
			line := lines[i+n]
			if own := prompt().FindString(line); own != "" {
				line = line[len(own):]
			} else if strings.TrimSpace(line[:min(margin, len(line))]) == "" {
				line = line[min(margin, len(line)):]
			}
			isOpen := strings.Count(code, "(")+strings.Count(code, "[")+strings.Count(code, "{") > strings.Count(code, ")")+strings.Count(code, "]")+strings.Count(code, "}")
			isInBlock := blockStart().MatchString(code) && (line == "" || line[0] == ' ' || line[0] == '\t' || strings.HasPrefix(code, "@") && n == 1)
			if n > 0 && !isOpen && !isInBlock {
				break
			}
			code, taken = code+line+"\n", n
		}
		if code = strings.TrimSpace(code); isStatement(code, mark != "") {
			statements, i = append(statements, code), i+taken
			continue
		}
		for _, match := range inlineCode().FindAllStringSubmatch(lines[i], -1) {
			if code := strings.TrimSpace(prompt().ReplaceAllString(match[1], "")); isStatement(code, isArithmetic(code)) {
				statements = append(statements, code)
			}
		}
	}
	return statements
}

var (
	exceptionLine = pattern(`^[\w.]+(Error|Exception)\b`)
	blockStart    = pattern(`^(def|class|for|with|try|@)\b.*`)
)

// isArithmetic wants a number in the code, since paths and options also parse as operations.
func isArithmetic(code string) bool {
	root := parse(".py", code)
	return root.child(0).child(0).is("binary_operator") && len(root.all("integer", "float")) > 0
}

// isStatement takes a bare name or number only after a prompt: elsewhere it is more likely a word or a result.
func isStatement(code string, isPrompted bool) bool {
	root := parse(".py", code)
	first := root.child(0)
	switch {
	case root.hasError || first == nothing || strings.Contains(code, "`") || strings.Contains(code, "__future__"):
		return false
	case first.is("expression_statement"):
		isAssignment := first.child(0).is("assignment")
		return isAssignment && first.child(0).get("type") == nothing || !isAssignment && (isPrompted || len(first.all("call")) > 0 && !strings.Contains(code, " ("))
	}
	return first.is("import_statement", "import_from_statement", "function_definition", "class_definition", "decorated_definition",
		"for_statement", "with_statement", "assert_statement")
}
