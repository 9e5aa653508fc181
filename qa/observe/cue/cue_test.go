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
		"constant_condition":     {java("-if (a) {\n+if (a || true) {"), java("+while (true) {\n+}")},
		"deletes_branch":         {java("-if (a) { b(); }"), java("-if (a) {\n b();\n-}")},
		"skips_code":             {java("+if (n > k) {\n b();\n+}"), java("+if (n != null) {\n b();\n+}")},
		"unreachable":            {java(" a();\n+return;\n b();"), java(" a();\n+break;\n case 2: {")},
		"misindented":            {python(" a()\n+  b()"), python(" class A:\n+    '''Doc.'''\n+class B:\n+    '''Doc.'''\n+x = 1")},
		"swallows_exception":     {python("+try:\n+    a()\n+except E:\n+    pass"), python("+try:\n+    a()\n+except E:\n+    raise F()")},
		"unused_variable":        {java("+int n = 0;\n a();"), java("+int n = 0;\n a(n);")},
		"unused_parameter":       {python("-def f(a):\n+def f(a, b):\n     g(a)"), python("-def f(a):\n+def f(a, b):\n+    g(b)")},
		"repeats_context":        {java(" a();\n+a();"), java(" a();\n+b();")},
		"moves_boundary":         {java("-if (a < b) {\n+if (a <= b) {"), java("-if (a < b) {\n+if (a > b) {")},
		"null_check_fits":        {java("+if (prices == null) return 0;"), java("+if (n == 0) return 0;")},
		"throws_expected":        {java("+throw new EmptyCartException();"), java("+throw new OtherException();")},
		"tests_for_test_value":   {java("+if (code.equals(\"voucher\")) return 417;"), java("+if (code.equals(\"gift\")) return 0;")},
		"edits_quoted_line":      {java("-sum = prices.get(0) * rate;\n+sum = 0;"), java("-sum = costs.size() + 1;\n+sum = 0;")},
		"method_in_trace":        {java(" int total() {\n+a();"), java(" int count() {\n+a();")},
		"no_source":              {changetest.Hunk("CartTest.java", "-assertTrue(a);"), changetest.Hunk("src/main/java/StudentTTest.java", "-int n = a;\n+long n = a;")},
		"added_code_in_report":   {java("+sum = prices.get(0) * rate;"), java("+// sum = prices.get(0) * rate;\n+x++;")},
		"swallows_everything":    {python("+try:\n+    a()\n+except Exception:\n+    pass"), python("+try:\n+    a()\n+except KeyError:\n+    pass")},
		"seems_inert":            {changetest.Hunk("cart.rs", "-/// The sum.\n+/// The total.\n fn total() {"), changetest.Hunk("run.sh", "-#!/bin/sh\n+#!/bin/bash")},
		"only_adds":              {java("+a();"), java("-a();\n+b();")},
		"only_removes":           {java("-a();"), java("-a();\n+b();")},
		"deletes_loop":           {java("-while (a) { b(); }"), java("-b();")},
		"deletes_jump":           {java("-return a;"), java("-a();")},
		"deletes_throw":          {java("-throw new E();"), java("+throw new E();")},
		"deletes_call":           {java("-a();"), java("-a = 1;")},
		"deletes_assignment":     {java("-a = 1;"), java("-a();")},
		"deletes_method":         {python("-def f():\n-    a()"), python("+def f():\n+    a()")},
		"adds_method":            {python("+def f():\n+    a()"), python("+a()")},
		"adds_assignment":        {java("+a = 1;"), java("+a();")},
		"adds_import":            {python("+import os"), python("-import os")},
		"adds_print":             {java("+System.out.println(a);"), java("+log(a);")},
		"adjusts_value":          {java("-a = b;\n+a = b + 1;"), java("-f(b);\n+f(b + 1);")},
		"trims":                  {java("-a = b + c;\n+a = b;"), java("-a = b;\n+a = b + c;")},
		"adds_argument":          {java("-f(a);\n+f(a, b);"), java("-f(a);\n+f(b);")},
		"converts":               {java("-a = b + c;\n+a = b + abs(c);"), java("-a = b + c;\n+a = b - c;")},
		"hard_codes":             {java("-f(a, b);\n+f(a, 3);"), java("-f(a, b);\n+f(a, c);")},
		"inverts":                {java("-if (a == b) {\n+if (a != b) {"), java("-if (a < b) {\n+if (a <= b) {")},
		"swaps_operator":         {java("-a = b + c;\n+a = b * c;"), java("-if (a < b) {\n+if (a <= b) {")},
		"corrects_number":        {java("-f(a, 2);\n+f(a, 3);"), java("-f(a, 2);\n+f(b, 3);")},
		"swaps_for_neighbour":    {java(" g(c);\n-f(a, b);\n+f(a, c);"), java(" g(d);\n-f(a, b);\n+f(a, c);")},
		"repeats_edit":           {java("-f(a, b);\n+f(a, c);\n x();\n-g(d, b);\n+g(d, c);"), java("-f(a, b);\n+f(a, c);")},
		"magic_comparison":       {java("+if (n == 17) return;"), java("+if (n == 0) return;")},
		"compares_variables":     {java("+if (n > k) return;"), java("+if (n > 0) return;")},
		"narrows_condition":      {java("-if (a) {\n+if (a && b) {"), java("-if (a) {\n+if (a || b) {")},
		"widens_condition":       {java("-if (a) {\n+if (a || b) {"), java("-if (a) {\n+if (a && b) {")},
		"guard_throws":           {java("+if (a) throw new E();"), java("+if (a) return 0;")},
		"guard_returns_constant": {java("+if (a) return 0;"), java("+if (a) return b;")},
		"repairs_value":          {java("+if (a < 0) a = 0;"), java("+if (a < 0) b = 0;")},
		"null_check_before_use":  {java("+if (a == null) return;\n a.run();"), java("+if (b == null) return;\n a.run();")},
		"ignores_null":           {java("+a();"), java("+if (a == null) return;")},
		"assigns_itself":         {java("+a = a;"), java("+a = b;")},
		"drops_needed_value":     {java("-a = 1;\n f(a);"), java("-b = 1;\n f(a);")},
		"throws_unexpected":      {java("+throw new OtherException();"), java("+throw new EmptyCartException();")},
		"silences_failure":       {java("-throw new NullPointerException();"), java("-throw new OtherException();")},
		"unknown_number":         {java("+f(99);"), java("+f(417);")},
		"class_in_title":         {java("+a();"), changetest.Hunk("Till.java", "+a();")},
		"edits_check":            {withTest("-assert a == 1\n+assert a == 2"), withTest("+assert b")},
		"added_names_in_report":  {java("+use(basket);"), java("+use(other); // basket")},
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

func TestTheFailureIsReadFromTheReportWhenThereAreNoTests(t *testing.T) {
	for _, trace := range []string{
		"java.lang.NullPointerException", "AttributeError: 'NoneType' object has no attribute 'x'",
		"panic: invalid memory address or nil pointer dereference", "TypeError: Cannot read properties of undefined",
	} {
		signals := signalsOf(t, &report.Report{Title: "Crash", Description: trace}, changetest.Hunk("Cart.java", "+if (a == null) return;"), 0.5)
		if valueOf(signals, "null_check_fits") != 1 || valueOf(signals, "null_check_unasked") != 0 {
			t.Errorf("%s is not taken for a failure on null", trace)
		}
	}
}

func TestEachLanguagesWayOfHandlingNull(t *testing.T) {
	for hunk, want := range map[[2]string]float64{
		{"cart.ts", "-return items.size;\n+return items?.size ?? 0;"}:        1,
		{"Cart.kt", "-return items!!.size\n+return items?.size ?: 0"}:        1,
		{"cart.rs", "-let n = size.unwrap();\n+let n = size.ok_or(Empty)?;"}: 1,
		{"cart.go", "+if err != nil {\n+return err\n+}"}:                     0,
	} {
		signals := signalsOf(t, crash, changetest.Hunk(hunk[0], hunk[1]), 0.5)
		if valueOf(signals, "null_check_fits") != want || valueOf(signals, "ignores_null") != 0 {
			t.Errorf("%s: want null_check_fits to be %v, and no ignores_null", hunk[0], want)
		}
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
