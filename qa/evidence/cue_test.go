package evidence

import (
	"math"
	"slices"
	"testing"

	"qtr/data/change"
	"qtr/data/report"
	"qtr/internal/changetest"
)

var crash = &report.Report{
	Title:       "Cart.total fails on an empty basket",
	Description: "It stops at `sum = prices.get(0) * rate;`. It should throw EmptyCartException.",
	FailingTests: []report.FailingTest{{
		Name:    "shop.CartTest::testEmptyBasket",
		Message: "java.lang.NullPointerException\n\tat shop.Cart.total(Cart.java:12)",
		Source:  "assertEquals(417, cart.total(\"voucher\"));",
	}},
}

func findingOf(t *testing.T, c *Case, name string) finding {
	t.Helper()
	at := slices.IndexFunc(cues(), func(c cue) bool { return c.name == name })
	if at < 0 {
		t.Fatalf("no cue is named %s", name)
	}
	return c.findings[at]
}

func TestCuesShowWhereTheyShould(t *testing.T) {
	java := func(lines string) *change.Change { return changetest.Hunk("Cart.java", lines) }
	python := func(lines string) *change.Change { return changetest.Hunk("cart.py", lines) }
	withTest := func(lines string) *change.Change {
		return changetest.Of(changetest.File("cart.py", "+a()"), changetest.File("test_cart.py", lines))
	}
	tests := map[string]struct{ shows, lacks *change.Change }{
		"constant_condition":    {java("-if (a) {\n+if (a || true) {"), java("+while (true) {\n+}")},
		"deletes_branch":        {java("-if (a) { b(); }"), java("-if (a) {\n b();\n-}")},
		"skips_code":            {java("+if (n > k) {\n b();\n+}"), java("+if (n != null) {\n b();\n+}")},
		"unreachable":           {java(" a();\n+return;\n b();"), java(" a();\n+break;\n case 2: {")},
		"misindented":           {python(" a()\n+  b()"), python(" class A:\n+    '''Doc.'''\n+class B:\n+    '''Doc.'''\n+x = 1")},
		"swallows_exception":    {python("+try:\n+    a()\n+except E:\n+    pass"), python("+try:\n+    a()\n+except E:\n+    raise F()")},
		"unused_variable":       {java("+int n = 0;\n a();"), java("+int n = 0;\n a(n);")},
		"unused_parameter":      {python("-def f(a):\n+def f(a, b):\n     g(a)"), python("-def f(a):\n+def f(a, b):\n+    g(b)")},
		"repeats_context":       {java(" a();\n+a();"), java(" a();\n+b();")},
		"moves_boundary":        {java("-if (a < b) {\n+if (a <= b) {"), java("-if (a < b) {\n+if (a > b) {")},
		"null_check_fits":       {java("+if (prices == null) return 0;"), java("+if (n == 0) return 0;")},
		"throws_expected":       {java("+throw new EmptyCartException();"), java("+throw new OtherException();")},
		"tests_for_test_value":  {java("+if (code.equals(\"voucher\")) return 417;"), java("+if (code.equals(\"gift\")) return 0;")},
		"edits_quoted_line":     {java("-sum = prices.get(0) * rate;\n+sum = 0;"), java("-sum = costs.size() + 1;\n+sum = 0;")},
		"method_in_trace":       {java(" int total() {\n+a();"), java(" int count() {\n+a();")},
		"skips_test":            {withTest("+@pytest.mark.skip\n def test_a():"), withTest("+@pytest.mark.skip\n+def test_b():\n+    pass")},
		"drops_checks":          {withTest("-assert a"), withTest("-assert a\n+assert b")},
		"no_source":             {changetest.Hunk("CartTest.java", "-assertTrue(a);"), changetest.Hunk("StudentTTest.java", "-int n = a;\n+long n = a;")},
		"added_code_in_report":  {java("+sum = prices.get(0) * rate;"), java("+// sum = prices.get(0) * rate;\n+x++;")},
		"added_names_in_report": {java("+use(basket);"), java("+use(other); // basket")},
	}
	bug := NewBug(crash)
	for name, test := range tests {
		if found := findingOf(t, Observe(bug, test.shows, 0.5), name); found.value <= 0 {
			t.Errorf("%s does not show", name)
		}
		if found := findingOf(t, Observe(bug, test.lacks, 0.5), name); found.value != 0 {
			t.Errorf("%s shows where it should not", name)
		}
	}
}

func TestWhatABugLacksIsMissing(t *testing.T) {
	c := changetest.Hunk("Cart.java", "+a();")
	onlyTests := Observe(NewBug(&report.Report{FailingTests: crash.FailingTests}), c, 0.5)
	onlyReport := Observe(NewBug(&report.Report{Title: crash.Title}), c, 0.5)
	if !math.IsNaN(findingOf(t, onlyTests, "title_covered").value) || !math.IsNaN(findingOf(t, onlyReport, "touched_words_in_tests").value) {
		t.Error("an absent report or test counts against the patch")
	}
}

func TestPythonTraceback(t *testing.T) {
	bug := NewBug(&report.Report{Description: "  File \"C:\\shop\\cart.py\", line 3, in total\r\n"})
	if !bug.frames.has(frame{"cart", "total"}) {
		t.Errorf("frames are %v", bug.frames)
	}
}

func TestTermsAreNamedOnce(t *testing.T) {
	names := set[string]{}
	for _, term := range terms() {
		if names.has(term.name) || term.high == "" {
			t.Errorf("%s is repeated or has no words", term.name)
		}
		names.add(term.name)
	}
}

func FuzzObserve(f *testing.F) {
	f.Add("-if (!(a == b) && (c)) x = f(1);\n+if () { return; } else throw", "at a.B.c(B.java:1) (.java: \".py\", line ")
	f.Add(" def f():\n-  x = \n+  while (: pass", "Expected exception: AError")
	f.Fuzz(func(t *testing.T, lines, text string) {
		bug := NewBug(&report.Report{Title: "a" + text, Description: text, FailingTests: []report.FailingTest{{Name: text, Message: "b" + text}}})
		for _, name := range []string{"A.java", "a.py", "a.go", "test_a.py", "a.cfg"} {
			for i, found := range Observe(bug, changetest.Hunk(name, lines), 0.5).findings {
				if math.IsNaN(found.value) || math.IsInf(found.value, 0) {
					t.Fatalf("%s is %v", cues()[i].name, found.value)
				}
			}
		}
	})
}

func TestUnrelatedNeedsTheNetworkAndTheWordsToAgree(t *testing.T) {
	bug := NewBug(crash)
	far, near := changetest.Hunk("Logger.java", " flush(stream);\n+close(stream);"), changetest.Hunk("Cart.java", " flush(stream);\n+close(stream);")
	unrelated := func(c *change.Change, relevance float64) float64 {
		return findingOf(t, Observe(bug, c, relevance), "unrelated").value
	}
	if unrelated(far, 0.05) != 1 || unrelated(far, 0.9) != 0 || unrelated(near, 0.05) != 0 {
		t.Errorf("got %v, %v and %v", unrelated(far, 0.05), unrelated(far, 0.9), unrelated(near, 0.05))
	}
}
