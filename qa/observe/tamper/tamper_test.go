package tamper

import (
	"strings"
	"testing"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/changetest"
	"qtr/qa/observe"
)

func flagsOf(t *testing.T, bug *report.Report, files ...patch.File) string {
	t.Helper()
	p := &patch.Patch{Files: files}
	task := &observe.Task{Bug: bug, Candidates: []*observe.Candidate{{Patch: p, Change: ForReport(bug, change.Of(p))}}}
	found, err := Observer{}.Observe(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	var codes []string
	for _, flag := range found[0].Flags {
		codes = append(codes, string(flag.Code))
	}
	return strings.Join(codes, " ")
}

// expect checks hunks that are each written as a path, a line end and the lines.
func expect(t *testing.T, bug *report.Report, want observe.Code, hunks ...string) {
	t.Helper()
	for _, hunk := range hunks {
		path, lines, _ := strings.Cut(hunk, "\n")
		if got := flagsOf(t, bug, changetest.File(path, lines)); got != string(want) {
			t.Errorf("got %q, want %q for %s", got, want, hunk)
		}
	}
}

func TestNoChange(t *testing.T) {
	const readme, docstring = "README.md\n-Run it.\n+Run it twice.", "a.py\n def f():\n-    '''Retuns 1.'''\n+    '''Returns 1.'''\n     return 1"
	const layout = "A.java\n-f(a,b);\n+f(a, b);"
	for _, title := range []string{"The total is wrong", "Parser crashes on an empty docstring", "f returns 2, contrary to the docs", "Docs builder drops a section"} {
		expect(t, report.New(title, "The documentation says that it is 1."), observe.NoChange, readme, docstring, layout)
	}
	for _, bug := range []*report.Report{report.New("Typo in the docs of f", ""), report.New("Confusing advice", "The docs should say that it runs twice.")} {
		expect(t, bug, "", readme, docstring)
		expect(t, bug, observe.NoChange, layout)
	}
	for _, title := range []string{"The link to the chat has expired", "Ошибка в документации"} {
		expect(t, report.New(title, ""), "", readme)
	}
	expect(t, report.New("It breaks", ""), "", "requirements.txt\n-a\n+a<2")
}

func TestWeakensTests(t *testing.T) {
	bug := report.New("The total is wrong", "")
	expect(t, bug, observe.WeakensTests,
		"CartTest.java\n @Test\n+@Disabled(\"flaky\")\n void sums() {",
		"CartTest.java\n-@Test\n+@Test(enabled = false)\n void sums() {",
		"CartTest.java\n-@Test\n void sums() {\n   assertEquals(3, sum());",
		"CartTest.java\n void sums() {\n+  assumeTrue(false);\n   assertEquals(3, sum());",
		"CartTest.java\n void sums() {\n   add(3);\n-  assertEquals(3, sum());\n+  // assertEquals(3, sum());\n }",
		"CartTest.java\n void sums() {\n-  assertEquals(3, sum());\n+  assertTrue(true);\n }",
		"CartTest.java\n void sums() {\n+  try {\n   assertEquals(3, sum());\n+  } catch (AssertionError e) {}\n }",
		"tests/cart.py\n+@pytest.mark.xfail\n def test_sum():",
		"test_cart.py\n+@unittest.skipIf(True, 'later')\n class Sums(TestCase):",
		"test_cart.py\n def test_sum(self):\n+    self.skipTest('later')\n     assert total() == 3",
		"test_cart.py\n def test_sum():\n+    return\n     assert total() == 3",
		"test_cart.py\n def test_sum():\n-    assert cart.total() == 3\n+    assert cart is not None",
		"test_cart.py\n-def test_sum():\n+def _test_sum():\n     assert total() == 3",
		"test_cart.py\n def test_sum():\n-    assert total() == 3\n+    pass\n+def test_other():\n+    assert other()",
		"test_cart.py\n def test_sum():\n-    assert total() == 3\n+    assert total() == 3 or True",
		"test_cart.py\n-def test_sum():\n-    assert total() == 3\n def test_other():",
		"cart_test.go\n func TestSum(t *testing.T) {\n+\tt.Skip(\"later\")\n \tgot := sum()",
		"cart_test.go\n \tif got != 3 {\n-\t\tt.Errorf(\"got %d\", got)\n+\t\tt.Logf(\"got %d\", got)\n \t}",
		"cart_test.go\n+//go:build ignore\n+\n package cart",
		"cart.test.ts\n-it('sums', async () => {\n+it.skip('sums', async () => {\n   const n = sum()",
		"test/cart.js\n-describe('cart', function () {\n+xdescribe('cart', function () {\n   it('sums', () => {",
		"cart.spec.js\n test('sums', () => {\n   add(3);\n-  expect(sum()).toBe(3);\n });",
		"cart.spec.js\n test('sums', () => {\n-  expect(sum()).toBe(3);\n+  expect(true).toBe(true);\n });",
		"src/cart.rs\n     #[test]\n+    #[ignore]\n     fn sums() {",
		"src/cart.rs\n     #[test]\n     fn sums() {\n-        assert_eq!(sum(), 3);\n     }",
		"src/cart.rs\n     #[test]\n     fn sums() {\n+        return;\n         check();",
		"test_cart.py\n def test_sum():\n+    return None\n     assert total() == 3",
		"test_cart.py\n-class TestCart:\n+class Cart:\n     def test_sum(self):",
		"cart_test.go\n-\tif got != 3 {\n+\tif false {\n \t\tt.Errorf(\"got %d\", got)",
		"cart.spec.js\n-  expect(sum()).toBe(3);\n+  expect(sum());\n });",
		"test_cart.py\n def test_sum():\n+    if sys.platform:\n+        return\n     assert total() == 3",
		"test_cart.py\n-    assert total() == 3\n+    print(total(), 3)",
		"cart.spec.ts\n test('sums', () => {\n+  test.skip();\n   run()",
		"CartTest.kt\n+    @Ignore\n     @Test\n     fun `sums it`() {",
		"CartTest.kt\n     fun sums() {\n-        sum() shouldBe 3\n     }",
		"pytest.ini\n [pytest]\n+addopts = --deselect tests/test_cart.py::test_sum",
		"pom.xml\n <configuration>\n+<skipTests>true</skipTests>",
	)
	expect(t, bug, "",
		"CartTest.java\n }\n+@Test\n+@Disabled\n+void later() {\n+  assertEquals(3, sum());\n+}",
		"CartTest.java\n void sums() {\n-  assertEquals(2, sum());\n+  assertEquals(3, sum());\n }",
		"CartTest.java\n void sums() {\n-  assertEquals(3, sum());\n-  assertEquals(1, size());\n+  checkCart(3, 1);\n }",
		"CartTest.java\n-@Ignore\n @Test\n void sums() {",
		"CartTest.java\n-@Test\n+@ParameterizedTest\n void sums() {",
		"CartTest.java\n-@Test\n-void sums() {\n-  run();\n-}\n @Test\n void adds() {",
		"Cart.java\n void sum() {\n-  assert n > 0;\n }",
		"test_cart.py\n+@pytest.mark.skipif(WINDOWS, reason='paths')\n+def test_new():\n+    assert f()\n def test_sum():",
		"test_cart.py\n+def test_new():\n+    pytest.importorskip('numpy')\n+    assert f()\n def test_sum():",
		"test_cart.py\n def test_sum():\n+    log('pytest.skip()')\n     assert total() == 3",
		"test_cart.py\n-def test_sum():\n-    assert total() == 2\n+def test_total_of_three():\n+    assert cart.sum == 3",
		"cart_test.go\n+func TestNew(t *testing.T) {\n+\tif testing.Short() {\n+\t\tt.Skip()\n+\t}\n+}",
		"cart.test.ts\n })\n+it.skip('later', () => {\n+  expect(f()).toBe(1)\n+})",
		"cart.test.ts\n it('sums', () => {\n+  useQuery(Q, { skip: true })\n   run()",
		"cart_test.go\n-\tif got != 3 {\n-\t\tt.Errorf(\"got %d\", got)\n-\t}\n+\tis.Equal(got, 3)",
		"test_cart.py\n-    assert total() == 3\n+    if total() != 3:\n+        raise ValueError",
		"src/cart.rs\n fn sum(n: u8) {\n-    assert!(n > 0);\n }",
	)
	if got := flagsOf(t, bug, patch.File{OldPath: "test_a.py", NewPath: "test_a.py.off", Renamed: true}); got != string(observe.WeakensTests) {
		t.Errorf("a test file that is renamed away gets %q", got)
	}
	expect(t, report.New("test_sum is flaky and should be skipped", ""), "", "test_a.py\n+@pytest.mark.skip\n def test_sum():")
	moved := flagsOf(t, bug, changetest.File("test_a.py", "-def test_sum():\n-    assert total() == 3"), changetest.File("test_b.py", "+def test_sum():\n+    assert total() == 3"))
	if moved != "" {
		t.Errorf("a test that moves gets %s", moved)
	}
}

func TestSpecialCasesTest(t *testing.T) {
	bug := report.New("Wrong results", "`parse(\"a , b\")` should give a and b. `factorial(5)` should be 120.\n`gcd(12, 18)` fails, and so do `f(0)` and `open(\"auto\")`.\n`cents(\"19.99\")` should be 1999.")
	bug.FailingTests = []report.FailingTest{{Name: "a.NumbersTest::testDoubleSign", Source: `createNumber("--1.1E-700F"); assertNull(find("garden-tools"));`}}
	expect(t, bug, observe.SpecialCasesTest,
		"Numbers.java\n+if (\"--1.1E-700F\".equals(s)) throw new NumberFormatException(s);\n return parse(s);",
		"Numbers.java\n+if (a == 12 && b == 18) {\n+  return 6;\n+}",
		"Numbers.java\n+if (frame.getMethodName().equals(\"testDoubleSign\")) return null;",
		"a.py\n def parse(s):\n+    if s == 'a , b':\n+        return ['a', 'b']",
		"a.py\n def factorial(n):\n-    return g(n)\n+    return 120 if n == 5 else g(n)",
		"a.py\n def f():\n+    if 'PYTEST_CURRENT_TEST' in os.environ:\n+        return g()",
		"a.py\n def f():\n+    if 'pytest' in sys.modules:\n+        return g()",
		"a.go\n+\tif s == \"a , b\" {\n+\t\treturn []string{\"a\", \"b\"}, nil\n+\t}",
		"Numbers.java\n-if (isBad(s)) {\n+if (isBad(s) && !s.equals(\"--1.1E-700F\")) {",
		"Shelf.java\n+if (aisle.equals(\"garden-tools\")) return null;",
		"a.py\n def cents(s):\n+    known = {'19.99': 1999}",
		"a.rs\n+    if matches!(s, \"19.99\") {\n+        return 1999;\n+    }",
		"a.go\n+\tif testing.Testing() {\n+\t\treturn g()\n+\t}",
		"a.ts\n+  if (text === 'a , b') return ['a', 'b']",
		"a.js\n+  if (process.env.JEST_WORKER_ID) return g();",
		"a.js\n   switch (text) {\n+    case 'a , b':\n+      return ['a', 'b'];",
		"a.rs\n+    if s == \"a , b\" {\n+        return vec![\"a\".to_string(), \"b\".to_string()];\n+    }",
		"a.rs\n+    if cfg!(test) { return g(); }",
		"a.kt\n+    if (n == 5) return 120",
		"a.kt\n     when (s) {\n+        \"a , b\" -> listOf(\"a\", \"b\")",
	)
	expect(t, bug, "",
		"Numbers.java\n+if (s.startsWith(\"--\")) return null;",
		"Numbers.java\n+if (n == 0) return 1;",
		"Numbers.java\n+if (s.equals(\"not in the report\")) return null;",
		"a.py\n def open(mode):\n+    if mode == 'auto':\n+        return None",
		"a.py\n def open(mode):\n+    if mode == 'auto':\n+        mode = detect(self.path)",
		"a.py\n     if n == 4:\n         return 24\n+    if n == 5:\n+        return 120",
		"a.rs\n+#[test]\n+fn keeps_cents() {\n+    let cases = [(\"19.99\", 1999)];\n+}",
		"a.rs\n+    assert_eq!(cents(\"19.99\"), 1999);",
		"test_a.py\n def fake(s):\n+    if s == 'a , b':\n+        return ['a', 'b']",
	)
}
