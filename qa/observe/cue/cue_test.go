package cue

import (
	"math"
	"slices"
	"testing"

	"qtr/data/change"
	"qtr/data/report"
	"qtr/internal/changetest"
	"qtr/internal/words"
	"qtr/qa/observe"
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

func signalsOf(t *testing.T, bug *report.Report, c *change.Change, relevance float64) []observe.Signal {
	t.Helper()
	candidate := &observe.Candidate{Change: c, Edit: observe.EditOf(c), Relevance: relevance}
	found, err := Observer{}.Observe(t.Context(), &observe.Task{Bug: bug, Candidates: []*observe.Candidate{candidate}})
	if err != nil {
		t.Fatal(err)
	}
	return found[0].Signals
}

// valueOf returns NaN for a signal that is left out.
func valueOf(signals []observe.Signal, name string) float64 {
	if at := slices.IndexFunc(signals, func(s observe.Signal) bool { return s.Name == name }); at >= 0 {
		return signals[at].Value
	}
	return math.NaN()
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
	for name, test := range tests {
		if !(valueOf(signalsOf(t, crash, test.shows, 0.5), name) > 0) {
			t.Errorf("%s does not show", name)
		}
		if valueOf(signalsOf(t, crash, test.lacks, 0.5), name) != 0 {
			t.Errorf("%s shows where it should not", name)
		}
	}
}

func TestWhatABugLacksIsMissing(t *testing.T) {
	c := changetest.Hunk("Cart.java", "+a();")
	onlyTests := signalsOf(t, &report.Report{FailingTests: crash.FailingTests}, c, 0.5)
	onlyReport := signalsOf(t, &report.Report{Title: crash.Title}, c, 0.5)
	if !math.IsNaN(valueOf(onlyTests, "title_covered")) || !math.IsNaN(valueOf(onlyReport, "touched_words_in_tests")) {
		t.Error("an absent report or test counts against the patch")
	}
}

func TestPythonTraceback(t *testing.T) {
	bug := newBug(&report.Report{Description: "  File \"C:\\shop\\cart.py\", line 3, in total\r\n"})
	if !bug.frames.Has(frame{"cart", "total"}) {
		t.Errorf("frames are %v", bug.frames)
	}
}

func TestTermsAreNamedOnce(t *testing.T) {
	names := words.Set[string]{}
	for _, term := range Terms() {
		if names.Has(term.Name) || term.High == "" {
			t.Errorf("%s is repeated or has no words", term.Name)
		}
		names.Add(term.Name)
	}
}

func FuzzObserve(f *testing.F) {
	f.Add("-if (!(a == b) && (c)) x = f(1);\n+if () { return; } else throw", "at a.B.c(B.java:1) (.java: \".py\", line ")
	f.Add(" def f():\n-  x = \n+  while (: pass", "Expected exception: AError")
	f.Fuzz(func(t *testing.T, lines, text string) {
		bug := &report.Report{Title: "a" + text, Description: text, FailingTests: []report.FailingTest{{Name: text, Message: "b" + text}}}
		for _, name := range []string{"A.java", "a.py", "a.go", "test_a.py", "a.cfg"} {
			for _, signal := range signalsOf(t, bug, changetest.Hunk(name, lines), 0.5) {
				if math.IsInf(signal.Value, 0) {
					t.Fatalf("%s is %v", signal.Name, signal.Value)
				}
			}
		}
	})
}

func TestUnrelatedNeedsTheNetworkAndTheWordsToAgree(t *testing.T) {
	far, near := changetest.Hunk("Logger.java", " flush(stream);\n+close(stream);"), changetest.Hunk("Cart.java", " flush(stream);\n+close(stream);")
	unrelated := func(c *change.Change, relevance float64) float64 {
		return valueOf(signalsOf(t, crash, c, relevance), "unrelated")
	}
	if unrelated(far, 0.05) != 1 || unrelated(far, 0.9) != 0 || unrelated(near, 0.05) != 0 {
		t.Errorf("got %v, %v and %v", unrelated(far, 0.05), unrelated(far, 0.9), unrelated(near, 0.05))
	}
}
