package probe

import "strings"

// WithTest returns the host's file with one more test after its last, and that test's name.
// It reports false if the code is not one new test.
func (h *Host) WithTest(code string) (content []byte, name string, ok bool) {
	last := h.tests[len(h.tests)-1].whole
	margin := h.source[strings.LastIndexByte(h.source[:last.start], '\n')+1 : last.start]
	code = strings.Trim(code, "\n")
	own := code[:len(code)-len(strings.TrimLeft(code, " \t"))]
	source := apply(h.source, 0, []edit{insertion(last.end, "\n"+strings.ReplaceAll("\n"+code, "\n"+own, "\n"+margin)+"\n")})
	root := parse(h.Path, source)
	tests := h.dialect.tests(root)
	if root.hasError && !h.root.hasError || len(tests) != len(h.tests)+1 {
		return nil, "", false
	}
	name = tests[len(tests)-1].name
	return []byte(source), name, !strings.Contains(h.source, name+"(")
}
