package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func read(language Language, code string) []Statement {
	reader, lines := Reader{Language: language, Class: "Shape"}, strings.Split(code, "\n")
	statements, _ := reader.Statements(lines, reader.StartOf(lines))
	return statements
}

func outline(language Language, code string) string {
	var parts []string
	for _, s := range read(language, code) {
		parts = append(parts, fmt.Sprintf("%d:%s", s.Depth, s))
	}
	return strings.Join(parts, " | ")
}

func TestStatements(t *testing.T) {
	tests := map[string]struct {
		language   Language
		code, want string
	}{
		"comments":             {Java, "a(); // b();\n/* c();\n d(); */ e(\"// f\");", `0:a() | 0:e("// f")`},
		"cut in a comment":     {Java, " * don't\n */\nint n;", "0:int n"},
		"wholly in a comment":  {Java, " * one\n *\n * two", ""},
		"cut in a product":     {Java, "  * height;\nreturn area;", "0:*height | 0:return area"},
		"implied braces":       {Java, "if (a) if (b) x(); else y(); z();", "0:if (a) | 1:if (b) | 2:x() | 1:} | 1:else | 2:y() | 1:} | 0:} | 0:z()"},
		"else if":              {Java, "if (a) x(); else if (b) y();", "0:if (a) | 1:x() | 0:} | 0:else if (b) | 1:y() | 0:}"},
		"loop headers":         {Java, "for (Node n : all) for (;;) go();", "0:for (Node n: all) | 1:for (;;) | 2:go() | 1:} | 0:}"},
		"do while":             {Java, "do { a(); } while (b); c();", "0:do | 1:a() | 0:} | 0:while (b) | 0:c()"},
		"initialiser":          {Java, "int[] a = {1, 2};", "0:int[] a = {1, 2}"},
		"qualified names":      {Java, "java.util.List l = org.x.Shape.this.sides(org.x.Shape.MAX, a.b.MIN);", "0:List l = sides(MAX, a.b.MIN)"},
		"needed this":          {Java, "this.size = size;", "0:this.size = size"},
		"needless parentheses": {Java, "return ((a) > (b * c)) && (!(d));", "0:return a > b * c && !d"},
		"needed parentheses":   {Java, "x = a - (b - c) * ((Foo) y).z + (int) (p / q);", "0:x = a - (b - c) * ((Foo) y).z + (int)(p / q)"},
		"python lines":         {Python, "if (a and\n    b): x = f('s',\n  t,); y = 1 # no", `0:if a and b | 4:x = f("s", t) | 4:y = 1`},
		"python tuples":        {Python, "x = (1,)\ny = (a < b) == c\nz = (-a) ** 2", "0:x = (1,) | 0:y = (a < b) == c | 0:z = (-a) ** 2"},
		"docstring":            {Python, "def f():\n    '''Doc\n    more.'''\n    return 1", "0:def f() | 4:return 1"},
		"cut in a docstring":   {Python, "    the end of it.\n    \"\"\"\n    return 1", "4:return 1"},
		"cut at its end":       {Python, "    \"\"\"\n    a, b = check(a, b)\n    go(a)", "4:a, b = check(a, b) | 4:go(a)"},
		"cut at its start":     {Python, "    \"\"\"\n    Return the area.\n    \"\"\"\n    go()", "4:go()"},
		"long string":          {Python, "q = \"\"\"a\nb\"\"\" % x\ngo()", `0:q = "a\nb" % x | 0:go()`},
		"unclosed bracket":     {Python, "f(a\nreturn b", "0:f(a | 0:return b"},
		"go":                   {GoLike, "if err != nil {\n\treturn err\n}\nn := f(a,\n\tb)", "0:if err != nil | 1:return err | 0:} | 0:n := f(a, b)"},
		"c directive":          {CLike, "#include <x.h>\nfree(p);", "0:# include < x.h > | 0:free(p)"},
		"shell":                {Script, "echo $# # count", "0:echo $ #"},
		"text":                 {Text, "# it's // kept", "0:# it ' s // kept"},
	}
	for name, test := range tests {
		if got := outline(test.language, test.code); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestKindsAndNames(t *testing.T) {
	tests := []struct {
		language Language
		code     string
		kind     Kind
		name     string
	}{
		{Java, "public static List<T> copy(List<T> in) throws Oops {", Function, "copy"},
		{Java, "final class Box<T> extends Base {", Class, "Box"},
		{Java, "final double[] out = new double[n];", Declare, "out"},
		{Java, "cells[i] += 2;", Assign, "cells"},
		{Java, "table.get(key).clear();", Call, "clear"},
		{Java, "throw new IllegalStateException(why());", Throw, "IllegalStateException"},
		{Java, "case 2: {", Case, ""},
		{Python, "async def fetch(self):", Function, "fetch"},
		{Python, "self.total: int = 0", Assign, "total"},
		{Python, "except (KeyError, TypeError):", Catch, "KeyError"},
		{GoLike, "func (s *Stack) Pop() int {", Function, "Pop"},
	}
	for _, test := range tests {
		if s := read(test.language, test.code)[0]; s.Kind != test.kind || s.Name() != test.name {
			t.Errorf("%s: kind %d and name %q, want %d and %q", test.code, s.Kind, s.Name(), test.kind, test.name)
		}
	}
}

func FuzzStatements(f *testing.F) {
	for _, seed := range []string{"if (a) b(); else { c = (int) (d); }", "'''\ndef f(a,): return (a)\n", "*/ x = `a\nb` ) } ;", "case 1: @A(b) \\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for language := Text; language <= Script; language++ {
			for _, s := range read(language, code) {
				if len(s.Tokens) == 0 || slices.Contains(Texts(s.Tokens), "") {
					t.Fatalf("language %d: an empty statement or token in %q", language, code)
				}
				s.Name()
				s.Condition()
			}
		}
	})
}
