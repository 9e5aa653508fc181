package syntax

import (
	"fmt"
	"strings"
	"testing"
)

func fileOf(name, source string) *File {
	return NewFile(name, strings.Split(strings.TrimSuffix(source, "\n"), "\n"))
}

func TestFaults(t *testing.T) {
	for name, test := range map[string]struct {
		name, source string
		want         int
	}{
		"missing semicolon":   {"A.java", "class A {\n  int f() { return 1 }\n}\n", 2},
		"call runs on":        {"A.java", "class A {\n  void f() {\n    g()\n    h();\n  }\n}\n", 3},
		"missing operand":     {"A.java", "class A {\n  int n = 1 +;\n}\n", 2},
		"prose":               {"A.java", "class A {\n  here is the corrected method body\n}\n", 2},
		"unclosed string":     {"A.java", "class A {\n  String s = \"a;\n}\n", 2},
		"unclosed bracket":    {"a.py", "x = 1\ny = f(2\n", 2},
		"stray indentation":   {"a.py", "x = 1\n  y = 2\n", 2},
		"missing body":        {"a.py", "if x:\ny = 2\n", 2},
		"uneven dedent":       {"a.py", "if x:\n    y = 2\n  z = 3\n", 3},
		"missing colon":       {"a.py", "x = 1\nif x\n    y = 2\n", 3},
		"stray else":          {"a.py", "x = 1\nelse:\n    y = 2\n", 2},
		"try alone":           {"a.py", "def f():\n  try:\n    y = 2\nz = 3\n", 4},
		"rust runs on":        {"a.rs", "fn f() {\n  let a = 1\n  let b = 2;\n}\n", 2},
		"bare condition":      {"a.js", "if a {\n}\n", 1},
		"assignment as test":  {"a.py", "if x = 1:\n    y = 2\n", 1},
		"unclosed quote":      {"a.py", "x = 'a\n", 1},
		"nameless function":   {"a.py", "def", 1},
		"go":                  {"a.go", "package a\n\nfunc f() int {\n\treturn 1 1 +\n}\n", 4},
		"javascript":          {"a.js", "function f() {\n  return g(1;\n}\n", 3},
		"jsx":                 {"a.jsx", "function f() {\n  return <p>don't</p>;\n", 1},
		"typescript":          {"a.ts", "let a: number = ;\n", 1},
		"rust":                {"a.rs", "fn f() {\n  let a = ;\n}\n", 2},
		"kotlin":              {"a.kt", "fun f() {\n  if (a) {\n}\n", 1},
		"unclosed comment":    {"a.rs", "use a;\n/* a /* b */\n", 2},
		"language of its own": {"a.c", "} {", 0},
	} {
		if got := fileOf(test.name, test.source).NewFault(nil); got != test.want {
			t.Errorf("%s: line %d, want %d", name, got, test.want)
		}
	}
}

// Most of these are beyond the grammars.
func TestValidCodeHasNoFault(t *testing.T) {
	for i, test := range [][2]string{
		{"A.java", "class A {\n  @B(c = 1)\n  void g(String @Nullable ... xs) {}\n}"},
		{"A.java", "class A { int g(Object o) { return switch (o) { case Shape.Circle(double r) -> 1; default -> 0; }; } }"},
		{"A.java", "import module java.base;\nvoid main() {\n  switch (o) { case A _, B _ -> f(); }\n  char c = '\\u005c'';\n}"},
		{"A.java", "class A { int[] a = {f(), 2}; enum B { C(1) } java.util.@N List<int @N []> d; }"},
		{"a.py", "def f(a,\n  b):\n    '''Only a docstring.'''\nx = [\n1]\nif x: pass\nelse:\n\ty = 1 + \\\n  2\n"},
		{"a.py", "class A[T = int, *Ts = *tuple[int]]: ...\ntype B[T = int] = T\nx = t'{a!r:#>{w}}' f\"{d[\"#\"]}\"\ntry: pass\nexcept A, B: pass"},
		{"a.py", "x = f\"{\n  a # (\n}\"\nif x:\n  y = (a.\n b)\n\f\nfrom . import *\nlazy import z"},
		{"a.py", "def f(x):\n    return f\"{x[\"a\"]} {\n x # c\n}\""},
		{"a.py", "print 'old', x\nexec code in scope\nmatch x:\n  case 1: pass"},
		{"a.go", "package a\nfunc (s S) Map[T any]() { _ = new(1 + 2) }"},
		{"a.js", "import defer * as a from 'a'\nfunction f(x: ?number): void { if (x) /[)]/.test(y) }\nawait using b = c"},
		{"a.jsx", "const a = <p>1) don't // {b}</p>"},
		{"a.ts", "export type * from 'a'\nclass A<in out T> { static accessor b = <T,>(c: T) => c satisfies T }\ntype D = import('a').B<'c'>[]"},
		{"a.rs", "unsafe extern \"C\" { pub safe fn f(); }\nfn g<'a>() -> impl Sized + use<'a> { m!(a = , b c d e); let c = c\"(\"; 'x: loop {} }"},
		{"a.kt", "context(a: A)\nfun `don't (`() = when (x) { is B if x.c -> $$\"${\"\n else -> \"\"\"a\"\"\"\" }\nclass C { val open = 1 }"},
	} {
		if line := fileOf(test[0], test[1]).NewFault(nil); line != 0 {
			t.Errorf("%d: a fault at line %d of\n%s", i, line, test[1])
		}
	}
}

func TestOldFaultIsNotNew(t *testing.T) {
	if line := fileOf("a.py", "def f(:\n  a = 2").NewFault(fileOf("a.py", "def f(:\n  a = 1")); line != 0 {
		t.Errorf("a fault at line %d", line)
	}
}

func TestOutline(t *testing.T) {
	for _, test := range []struct {
		name, source string
		line         int
		want         string
	}{
		{"A.java", "import a.B;\nclass A {\n  class B {\n    @Override\n    int f(int x) {\n      return x;\n    }\n  }\n}", 6, "[import a.B;] {A.B.f int f(int x) { 4 7 true}"},
		{"a.py", "import os\nclass A:\n    @cached\n    def g(self):\n        return 1\nx = 2", 5, "[import os] {A.g def g(self): 4 5 true}"},
		{"a.py", "def g():\n    return 1\nx = 2", 3, "[] {  0 0 false}"},
		{"a.go", "package a\nfunc (s *S[T]) f() {\n}", 3, "[package a] {S.f func (s *S[T]) f() { 2 3 true}"},
		{"a.js", "import a from 'a'\nconst f = () => {\n  g(() => {\n  })\n}", 4, "[import a from 'a'] {f const f = () => { 2 5 true}"},
		{"a.tsx", "class A {\n  f() {\n    return <p/>\n  }\n}", 3, "[] {A.f f() { 2 4 true}"},
		{"a.rs", "use a::B;\nimpl C for B {\n  fn f() {\n  }\n}", 4, "[use a::B;] {B.f fn f() { 3 4 true}"},
		{"a.kt", "import a.B\nclass A {\n  fun f() {\n  }\n}", 4, "[import a.B] {A.f fun f() { 3 4 true}"},
	} {
		outline := fileOf(test.name, test.source).Outline()
		function, _ := outline.Enclosing(test.line)
		if got := fmt.Sprint(outline.Imports, function); got != test.want {
			t.Errorf("%s:%d: got %s, want %s", test.name, test.line, got, test.want)
		}
	}
}
