package change_test

import (
	"strings"
	"testing"

	"qtr/data/change"
	"qtr/data/patch"
	. "qtr/internal/changetest" //nolint:revive,staticcheck // The cases read better without the prefix.
)

// at moves a file's hunk to another line.
func at(line int, file patch.File) patch.File {
	file.Hunks[0].OldStart, file.Hunks[0].NewStart = line, line
	return file
}

func TestKeys(t *testing.T) {
	const edit = " check(n);\n-use(n);\n+if (n > 0) use(n + 1);\n done();"
	under := func(heading string) patch.File {
		file := File("src/a/Box.java", edit)
		file.Hunks[0].Section = heading
		return file
	}
	copied := File("old/src/a/Box.java", edit)
	copied.NewPath = "new/src/a/Box.java"
	for name, test := range map[string]struct {
		other []patch.File
		same  bool
	}{
		"scratch folder": {[]patch.File{File("/tmp/Arja_7/src/a/Box.java", edit)}, true},
		"deep checkout":  {[]patch.File{File("/home/me/work/shop/src/a/Box.java", edit)}, true},
		"leading slash":  {[]patch.File{File("/src/a/Box.java", edit)}, true},
		"two trees":      {[]patch.File{copied}, true},
		"no heading":     {[]patch.File{under("")}, true},
		"style":          {[]patch.File{File("src/a/Box.java", " check(n);\n-use(n);\n+// Why.\n+if ((n) > 0) {\n+  use(n+1);\n+}\n done();")}, true},
		"other folder":   {[]patch.File{File("src/b/Box.java", edit)}, false},
		"other module":   {[]patch.File{File("android/src/a/Box.java", edit)}, false},
		"other line":     {[]patch.File{at(50, under("class Box {"))}, false},
		"other class":    {[]patch.File{under("class Lid {")}, false},
		"qualifier":      {[]patch.File{File("src/a/Box.java", strings.Replace(edit, "n + 1", "this.n + 1", 1))}, false},
		"import":         {[]patch.File{File("src/a/Box.java", "+import static b.C.use;\n"+edit)}, false},
		"lock file":      {[]patch.File{under(""), File("yarn.lock", "-a\n+b")}, false},
	} {
		if keys := change.Keys([]*change.Change{Of(under("class Box {")), Of(test.other...)}); (keys[0] == keys[1]) != test.same {
			t.Errorf("%s: same is %t", name, !test.same)
		}
	}
	if Of(patch.File{NewPath: "a", Created: true, NewMode: "100755"}).Key() == Of(patch.File{NewPath: "a", Created: true, NewMode: "100644"}).Key() {
		t.Error("the mode of a new file does not count")
	}
	binary := patch.File{OldPath: "a.png", NewPath: "a.png", Binary: true}
	if keys := change.Keys([]*change.Change{Of(binary), Of(binary)}); keys[0] == keys[1] {
		t.Error("binary changes of unknown content are the same")
	}
}

func TestWhatLooksLikeCommentsOrLayoutMayBeCode(t *testing.T) {
	for _, hunk := range []string{
		"a.py\n-#!/usr/bin/python\n+#!/usr/bin/python3\n import os",
		"a.py\n+# -*- coding: latin-1 -*-\n import os",
		"a.py\n-import os\n+import os  # noqa: F401",
		"a.py\n # /// script\n-#   'a',\n+#   'a<2',\n # ///\n import a",
		"a.py\n def f():\n-    '''>>> f(1)'''\n+    '''>>> f(2)'''\n     return 1",
		"a.py\n def f():\n-    f'''{a()}'''\n+    f'''{b()}'''\n     return 1",
		"a.py\n def p_sum(p):\n-    '''e : e PLUS t'''\n+    '''e : e MINUS t'''\n     pass",
		"a.py\n def f():\n-    '''Usage: a'''\n+    '''Usage: b'''\n     docopt(f.__doc__)",
		"a.py\n     'too '\n-    'long'\n+    'short'\n     'a name'",
		"a.py\n     SELECT a\n-    FROM b\n+    FROM c\n     '''\n     run(query)",
		"a.py\n Usage: basket add\n-# of items\n+# of goods\n and so on",
		"a.py\n-x = r'a\\b'\n+x = 'a\\b'",
		"a.py\n-x = '''a b'''\n+x = b'''a b'''",
		"a.py\n if a:\n-\tb()\n+        b()",
		"a.py\n-x = (1)\n+x = (1,)",
		"a.py\n-x = a is not (b == c)\n+x = a is not b == c",
		"a.py\n-x = f'{d['#']} a'\n+x = f'{d['#']} b'",
		"A.java\n-// a \\u000a f();\n+// a \\u000a g();\n h();",
		"A.java\n-while (f());\n+while (f())\n g();",
		"A.java\n int n = a\n-  * b\n+  * c\n   * d;",
		"A.java\n-  * b\n+  * c\n   * d",
		"A.java\n   one\n-  see http://a.org\n+  see http://b.org\n   \"\"\";",
		"a.go\n-//go:embed a.txt\n+//go:embed b.txt\n var s string",
		"a_test.go\n \tf()\n \t// Output:\n-\t// 1\n+\t// 2\n }",
		"a.go\n /*\n-int f() { return 1; }\n+int f() { return 2; }\n */\n import \"C\"",
		"a.go\n-\treturn\n-\tf()\n+\treturn f()",
		"a.go\n   a = 1\n-  b =  2\n+  b = 2\n `",
		"a.js\n-return\n-  f();\n+return f();",
		"a.js\n-x = /a b/;\n+x = /a  b/;",
		"a.js\n-x = /[/*]/; f();\n+x = /[/*]/; g();",
		"a.js\n-x = `a`;\n+x = 'a';",
		"a.js\n-x = '${a}';\n+x = `${a}`;",
		"a.js\n-import(/* webpackChunkName: 'a' */ 'a');\n+import(/* webpackChunkName: 'b' */ 'a');",
		"a.jsx\n-return <p>a // b</p>;\n+return <p>a // c</p>;",
		"a.tsx\n   <p>\n-    // a\n+    // b\n   </p>",
		"a.ts\n+// @ts-expect-error\n f();",
		"a.ts\n+/// <reference types=\"node\" />\n f();",
		"a.rs\n-/// assert!(f(1));\n+/// assert!(f(2));\n fn f() {",
		"a.rs\n-let s = r#\"\"// a\"#;\n+let s = r#\"\"// b\"#;",
		"a.rs\n-fn f<'a>(s: &'a str) {} // '\n+fn f<'a>(s: &'a [u8]) {} // '",
		"a.rs\n-f()\n+f();\n }",
		"a.kt\n-val a = b\n-  + c\n+val a = b + c",
		"a.kt\n-f(\"${g(\"//\")} a\")\n+f(\"${g(\"//\")} b\")",
		"a.c\n-#define A (x)\n+#define A(x)\n f();",
		"a.sh\n-a =1\n+a=1",
		"a.sh\n cat <<END\n-# a\n+# b\n END",
		"a.sh\n-a\n+a",
		"a.yml\n a:\n-  b: 1\n+b: 1",
		"Makefile\n a:\n-        b\n+\tb",
		"a.json\n-\"a b\"\n+\"a  b\"",
	} {
		path, lines, _ := strings.Cut(hunk, "\n")
		if c := Hunk(path, lines); c.Empty() || c.Files[0].Role == change.Documentation {
			t.Errorf("no change is seen in %s", hunk)
		}
	}
}

func TestCommentsAndLayoutAreNoChange(t *testing.T) {
	for _, hunk := range []string{
		"a.py\n     '''\n-    n = f(a)  # old\n+    n = f(a)  # new\n     return n",
		"a.py\n def f():\n+    '''Why.'''\n     return 1",
		"a.go\n func f() {\n+\t// Why.\n-\tg(a,b)\n+\tg(a, b)",
		"a.js\n+// Why.\n-const a = 'b'\n+const a = \"b\"\n f(/c/)",
		"a.ts\n /**\n- * Old.\n+ * New.\n  */\n export function f(a: Array<string>): void {",
		"a.rs\n fn f<'a>(s: &'a str) {\n+    // Why.\n     g(\"a\");",
		"a.kt\n fun f() {\n-    val a = b // old\n+    val a = b // new",
		"a.c\n+/* Why. */\n f();",
	} {
		path, lines, _ := strings.Cut(hunk, "\n")
		if !Hunk(path, lines).Empty() {
			t.Errorf("a change is seen in %s", hunk)
		}
	}
}

func TestRidersLeaveTheFilesAlone(t *testing.T) {
	fix := File("src/a.js", "-f(1);\n+f(2);")
	for _, rider := range []patch.File{
		File("pnpm-lock.yaml", "-a: 1\n+a: 2"),
		File("dist/a.js", "-f(1);\n+f(2);"),
		File("lib/all.js", "-"+strings.Repeat("f(1);", 2000)+"\n+f(2);"),
		at(1, File("a.go", " // Code generated by a tool. DO NOT EDIT.\n-var a = 1\n+var a = 2")),
		File("lib/money", "-Subproject commit 1\n+Subproject commit 2"),
		{OldPath: "src/b.js", NewPath: "src/b.js", ModeChanged: true},
		{NewPath: "a.pyc", Created: true, Binary: true},
	} {
		if c := Of(fix, rider); seen(c) != seen(Of(fix)) || len(c.Files) != 1 || len(c.Riders) != 1 {
			t.Errorf("%s does not ride along", rider.Path())
		}
		if Of(rider).Empty() {
			t.Errorf("%s alone is no change", rider.Path())
		}
	}
}
