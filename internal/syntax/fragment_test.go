package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qtr/internal/lang"
)

func read(language lang.Language, code string) []Statement {
	reader, lines := Reader{Language: language, Class: "Shape"}, strings.Split(code, "\n")
	start, _ := Start(lines, language, false)
	statements, _ := reader.Statements(lines, start)
	return statements
}

func outline(language lang.Language, code string) string {
	var parts []string
	for _, s := range read(language, code) {
		parts = append(parts, fmt.Sprintf("%d:%s", s.Depth, s))
	}
	return strings.Join(parts, " | ")
}

func TestStatements(t *testing.T) {
	tests := map[string]struct {
		language   lang.Language
		code, want string
	}{
		"comments":             {lang.Java, "a(); // b();\n/* c();\n d(); */ e(\"// f\");", `0:a() | 0:e("// f")`},
		"cut in a comment":     {lang.Java, " * don't\n */\nint n;", "0:int n"},
		"wholly in a comment":  {lang.Java, " * one\n *\n * two", ""},
		"cut in a product":     {lang.Java, "  * height;\nreturn area;", "0:*height | 0:return area"},
		"implied braces":       {lang.Java, "if (a) if (b) x(); else y(); z();", "0:if (a) | 1:if (b) | 2:x() | 1:} | 1:else | 2:y() | 1:} | 0:} | 0:z()"},
		"else if":              {lang.Java, "if (a) x(); else if (b) y();", "0:if (a) | 1:x() | 0:} | 0:else if (b) | 1:y() | 0:}"},
		"loop headers":         {lang.Java, "for (Node n : all) for (;;) go();", "0:for (Node n: all) | 1:for (;;) | 2:go() | 1:} | 0:}"},
		"do while":             {lang.Java, "do { a(); } while (b); c();", "0:do | 1:a() | 0:} | 0:while (b) | 0:c()"},
		"initialiser":          {lang.Java, "int[] a = {1, 2};", "0:int[] a = {1, 2}"},
		"qualified names":      {lang.Java, "java.util.List l = org.x.Shape.this.sides(org.x.Shape.MAX, a.b.MIN);", "0:List l = sides(MAX, a.b.MIN)"},
		"needed this":          {lang.Java, "this.size = size;", "0:this.size = size"},
		"needless parentheses": {lang.Java, "return ((a) > (b * c)) && (!(d));", "0:return a > b * c && !d"},
		"needed parentheses":   {lang.Java, "x = a - (b - c) * ((Foo) y).z + (int) (p / q);", "0:x = a - (b - c) * ((Foo) y).z + (int)(p / q)"},
		"python lines":         {lang.Python, "if (a and\n    b): x = f('s',\n  t,); y = 1 # no", `0:if a and b | 4:x = f("s", t) | 4:y = 1`},
		"python tuples":        {lang.Python, "x = (1,)\ny = (a < b) == c\nz = (-a) ** 2", "0:x = (1,) | 0:y = (a < b) == c | 0:z = (-a) ** 2"},
		"docstring":            {lang.Python, "def f():\n    '''Doc\n    more.'''\n    return 1", "0:def f() | 4:return 1"},
		"cut in a docstring":   {lang.Python, "    the end of it.\n    \"\"\"\n    return 1", "4:return 1"},
		"cut at its end":       {lang.Python, "    \"\"\"\n    a, b = check(a, b)\n    go(a)", "4:a, b = check(a, b) | 4:go(a)"},
		"cut at its start":     {lang.Python, "    \"\"\"\n    Return the area.\n    \"\"\"\n    go()", "4:go()"},
		"long string":          {lang.Python, "q = \"\"\"a\nb\"\"\" % x\ngo()", `0:q = "a\nb" % x | 0:go()`},
		"unclosed bracket":     {lang.Python, "f(a\nreturn b", "0:f(a | 0:return b"},
		"go":                   {lang.Go, "if err != nil {\n\treturn err\n}\nn := f(a,\n\tb)", "0:if err != nil | 1:return err | 0:} | 0:n := f(a, b)"},
		"go literal":           {lang.Go, "return append([]string{}, xs...)", "0:return append([] string {}, xs ...)"},
		"literal ends a line":  {lang.Go, "seen := map[int]struct{}{}\ndefer f()", "0:seen := map [int] struct {} {} | 0:defer f()"},
		"go entries":           {lang.Go, "p := Point{\n\tX: 1,\n\tY: 2,\n}", "0:p := Point | 1:X: 1 | 1:Y: 2 | 0:}"},
		"code above a string":  {lang.Python, "    n = size - 1\n    query = f\"\"\"\n        SELECT a", `4:n = size - 1 | 4:query = f"\n        SELECT a"`},
		"part of a message":    {lang.Python, "    \"too \"\n    \"long\"", `4:"too " | 4:"long"`},
		"regular expression":   {lang.JavaScript, "return /^a:\\/\\//.test(u) && n / 2 // why", `0:return /^a:\/\//.test(u) && n / 2`},
		"template":             {lang.JavaScript, "s = `a${f(`//`, '}')}b`; g()", "0:s = \"a${f(`//`, '}')}b\" | 0:g()"},
		"callback":             {lang.TypeScript, "it('a', () => {\n  const {b} = c\n    ?.d\n})", `0:it("a", () => | 1:const {b} = c?.d | 0:}`},
		"kotlin":               {lang.Kotlin, "val n = a?.map { it.b }\n  ?: return\nif (n > 1) f() else g()\nh(\"${k(\"//\")}\")", `0:val n = a?.map {it.b} ?: return | 0:if (n > 1) | 1:f() | 0:} | 0:else | 1:g() | 0:} | 0:h("${k("//")}")`},
		"rust":                 {lang.Rust, "#[inline]\nfn f(s: &'a str) {\n  g('\"', r#\"\"//\"#); /* a /* b */ c */\n}", `0:# [inline] | 0:fn f(s: &'a str) | 1:g('"', r#""//"#) | 0:}`},
		"c directive":          {lang.CLike, "#include <x.h>\nfree(p);", "0:# include < x.h > | 0:free(p)"},
		"shell":                {lang.Script, "echo $# # count", "0:echo $ #"},
		"text":                 {lang.Text, "# it's // kept", "0:# it ' s // kept"},
	}
	for name, test := range tests {
		if got := outline(test.language, test.code); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestKindsAndNames(t *testing.T) {
	tests := []struct {
		language lang.Language
		code     string
		kind     Kind
		name     string
	}{
		{lang.Java, "public static List<T> copy(List<T> in) throws Oops {", Function, "copy"},
		{lang.Java, "final class Box<T> extends Base {", Class, "Box"},
		{lang.Java, "final double[] out = new double[n];", Declare, "out"},
		{lang.Java, "cells[i] += 2;", Assign, "cells"},
		{lang.Java, "table.get(key).clear();", Call, "clear"},
		{lang.Java, "throw new IllegalStateException(why());", Throw, "IllegalStateException"},
		{lang.Java, "case 2: {", Case, ""},
		{lang.Python, "async def fetch(self):", Function, "fetch"},
		{lang.Python, "self.total: int = 0", Assign, "total"},
		{lang.Python, "except (KeyError, TypeError):", Catch, "KeyError"},
		{lang.Go, "n, err := f()", Declare, "n"},
		{lang.JavaScript, "export default async function load(a) {", Function, "load"},
		{lang.JavaScript, "const load = async (a) => {", Function, "load"},
		{lang.JavaScript, "p.catch(log)", Call, "catch"},
		{lang.TypeScript, "private load<T>(a: T): Promise<T> {", Function, "load"},
		{lang.TypeScript, "let total: number = 0", Declare, "total"},
		{lang.Kotlin, "override fun <T> Box<T>.open(n: Int = 1) = n", Function, "open"},
		{lang.Kotlin, "data class Box(val n: Int = 1) {", Class, "Box"},
		{lang.Kotlin, "private val size: Int = 0", Declare, "size"},
		{lang.Kotlin, "items.forEach {", Call, "forEach"},
		{lang.Kotlin, "is Box -> open()", Case, ""},
		{lang.Kotlin, "catch (e: IOException) {", Catch, "IOException"},
		{lang.Rust, "pub(crate) fn load<T>(a: T) -> T {", Function, "load"},
		{lang.Rust, "let mut total: u8 = 0;", Declare, "total"},
		{lang.Rust, "assert_eq!(a, b);", Assert, ""},
		{lang.Go, "func (s *Stack) Pop() int {", Function, "Pop"},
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
		for language := range lang.Count {
			Exact(strings.Split(code, "\n"), language, State{}, true)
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
