package syntax

import "testing"

func TestErrorLine(t *testing.T) {
	tests := map[string]struct {
		name, source string
		want         int
	}{
		"java":              {"A.java", "class A {\n  int f() { return 1; }\n}\n", 0},
		"missing semicolon": {"A.java", "class A {\n  int f() { return 1 }\n}\n", 2},
		"python":            {"a.py", "def f(a,\n  b):\n    '''Only a docstring.'''\nx = [\n1]\nif x: pass\nelse:\n\ty = 1 + \\\n  2\n", 0},
		"windows line ends": {"a.py", "\ufeffdef f():\r\n    return 1\r\n", 0},
		"unclosed bracket":  {"a.py", "x = 1\ny = f(2\n", 2},
		"stray indentation": {"a.py", "x = 1\n  y = 2\n", 2},
		"missing body":      {"a.py", "if x:\ny = 2\n", 2},
		"uneven dedent":     {"a.py", "if x:\n    y = 2\n  z = 3\n", 3},
		"another language":  {"a.c", "} {", 0},
	}
	for name, test := range tests {
		tree := Parse(test.name, []byte(test.source))
		if got := tree.ErrorLine(); got != test.want {
			t.Errorf("%s: line %d, want %d", name, got, test.want)
		}
		tree.Close()
	}
}

func TestEnclosing(t *testing.T) {
	const java = "class A {\n  int n;\n  class B {\n    @Override\n    int f(int x) {\n      return x;\n    }\n  }\n}\n"
	const python = "class A:\n    def f(self):\n        pass\n    @cached\n    def g(self):\n        return 1\nx = 2\n"
	tests := []struct {
		name, source string
		line         int
		want         Method
	}{
		{"A.java", java, 6, Method{"A.B.f", "int f(int x) {", 4, 7}},
		{"A.java", java, 2, Method{}},
		{"a.py", python, 6, Method{"A.g", "def g(self):", 5, 6}},
		{"a.py", python, 7, Method{}},
		{"a.py", python, 99, Method{}},
	}
	for _, test := range tests {
		tree := Parse(test.name, []byte(test.source))
		if got, found := tree.Enclosing(test.line); got != test.want || found != (test.want != Method{}) {
			t.Errorf("%s:%d: got %+v, want %+v", test.name, test.line, got, test.want)
		}
		tree.Close()
	}
}
