package report

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	javaFailure = "java.lang.AssertionError: no\n\tat app.CartTest.total(CartTest.java:9)"
	javaOutput  = "java.lang.AssertionError: no\n\tat org.junit.Assert.fail(Assert.java:88)\n\tat app.CartTest.total(CartTest.java:9)\n\tat java.base/jdk.internal.reflect.Accessor.invoke(Native Method)\n"
)

var testOutputs = map[string]struct {
	output string
	want   FailingTest
}{
	"Defects4J":  {"--- app.CartTest::total\r\n" + javaOutput, FailingTest{Name: "app.CartTest::total", Message: javaFailure}},
	"JUnit 4":    {"Time: 1\n1) total(app.CartTest)\n" + javaOutput + "\nFAILURES!!!\n", FailingTest{Name: "app.CartTest::total", Message: javaFailure}},
	"Surefire 2": {"Tests run: 1, Failures: 1, Time elapsed: 1 sec <<< FAILURE!\ntotal(app.CartTest)  Time elapsed: 0 sec  <<< FAILURE!\n" + javaOutput + "\nResults :\n", FailingTest{Name: "app.CartTest::total", Message: javaFailure}},
	"Surefire 3": {"[\x1b[1;31mERROR\x1b[m] app.CartTest.total -- Time elapsed: 0.1 s <<< ERROR!\n" + javaOutput + "[INFO] Results:\n", FailingTest{Name: "app.CartTest::total", Message: javaFailure}},
	"Gradle":     {"CartTest > total() FAILED\n    " + strings.ReplaceAll(javaOutput, "\t", "    \t") + "1 test completed, 1 failed\n", FailingTest{Name: "CartTest::total", Message: javaFailure}},
	"JUnit XML": {`<?xml version="1.0" encoding="UTF-16"?><testsuite><testcase name="ok"/><testcase classname="app.CartTest" name="total"><failure message="no"><![CDATA[` + javaOutput + `]]></failure></testcase></testsuite>`,
		FailingTest{Name: "app.CartTest::total", Message: javaFailure}},
	"pytest":   {"===== FAILURES =====\n____ test_total ____\n>  assert 1 == 2\nE  assert 1 == 2\n===== 1 failed =====\n", FailingTest{Name: "test_total", Message: ">  assert 1 == 2\nE  assert 1 == 2"}},
	"unittest": {"FAIL: test_total (cart.Tests.test_total)\n-------\nAssertionError: 1\n-------\nRan 1 test in 0s\n", FailingTest{Name: "cart.Tests::test_total", Message: "AssertionError: 1"}},
	"go test":  {"--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: no\nFAIL\n", FailingTest{Name: "TestTotal", Message: "cart_test.go:9: no"}},
	"JSON":     {`[{"name": "total", "message": "no"}]`, FailingTest{Name: "total", Message: "no"}},
	"a build":  {"[INFO] x\n[ERROR] COMPILATION ERROR :\n[ERROR] /A.java:[1,2] no\n[INFO] 1 error\n", FailingTest{Message: "[ERROR] /A.java:[1,2] no"}},
	"any tool": {strings.Repeat("downloading\n", 200) + "  1 failing\n  TypeError: no", FailingTest{Message: "1 failing\nTypeError: no"}},
	"a panic": {"--- FAIL: TestTotal (0.00s)\npanic: no\ntesting.tRunner.func1()\n\t/go/src/testing/testing.go:19 +0x3\nshop.Total()\n",
		FailingTest{Name: "TestTotal", Message: "panic: no\nshop.Total()"}},
	"a remark": {"The total is 3.", FailingTest{Message: "The total is 3."}},
	"a trace":  {javaOutput, FailingTest{Message: javaFailure}},
}

func TestReadTests(t *testing.T) {
	for name, test := range testOutputs {
		if got, err := ReadTests("log", strings.NewReader(test.output)); err != nil || !slices.Equal(got, []FailingTest{test.want}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, passing := range []string{
		"", `<testsuite><testcase name="ok"/></testsuite>`, "[INFO] BUILD SUCCESS", "BUILD SUCCESSFUL in 2s", "OK (3 tests)", "Failing tests: 0",
		"..\n2 passed, 1 warning in 0.01s", "Ran 2 tests in 0.001s\n\nOK", "ok  \tshop\t(cached)", "Tests:       4 passed, 4 total",
		`{"Action":"output","Package":"shop","Output":"ok  \tshop\t0.1s\n"}`, "test result: ok. 2 passed; 0 failed; 0 ignored",
		"  ✔ reports an error\n\n  1 passing (3ms)", "3 examples, 0 failures", "Total tests run: 3, Passes: 3, Failures: 0, Skips: 0",
		"Executed 3 of 3 SUCCESS (0.1 secs)", "DONE 3 tests in 0.5s", "?   \tshop\t[no test files]", "4 deselected in 0.00s",
	} {
		if _, err := ReadTests("log", strings.NewReader(passing)); err == nil || !strings.Contains(err.Error(), "no failing test") {
			t.Errorf("%q: got %v", passing, err)
		}
	}
}

func TestLongFailuresKeepWhatLocatesTheBug(t *testing.T) {
	padding := strings.Repeat("é padding\n", 1000)
	for failure, want := range map[string]string{
		padding + javaOutput: "CartTest.java:9",
		"Traceback (most recent call last):\n" + padding + "KeyError: 'sku'": "KeyError: 'sku'",
	} {
		if got := shorten(failure); len(got) > maxMessageBytes || !strings.Contains(got, want) {
			t.Errorf("got %d bytes without %q", len(got), want)
		}
	}
}

func FuzzReadTests(f *testing.F) {
	for _, test := range testOutputs {
		f.Add(test.output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		tests, _ := ReadTests("log", strings.NewReader(output))
		for _, test := range tests {
			if len(test.Message) > maxMessageBytes || !utf8.ValidString(test.Message) {
				t.Errorf("got %q", test.Message)
			}
		}
	})
}
