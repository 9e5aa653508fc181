package probe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	pythonTests = `import pytest
from till import Till, price


def test_till():
    till = Till(10)
    other = price("pear")
    till.add("apple", 2)
    assert till.total() == 12
    assert 3 == price("fig", tax=True)
    with pytest.raises(KeyError):
        price("")
    for name in ["a", "b"]:
        assert not price(name)
`
	javaTests = `class TillTest {
    @Test public void totals() throws Exception {
        Till till = new Till(10.5);
        int unused = 3;
        till.add("apple", 'x');
        assertEquals("after one", 12.0, till.total(), 0.1);
        assertThat(price("fig")).isEqualTo(3);
        assertTrue(0.5 < price("plum"));
        assertThrows(Error.class, () -> till.close(-1L));
        try {
            price("");
            fail();
        } catch (IllegalArgumentException expected) {
        }
    }
}
`
	goTests = `package till

func TestPrice(t *testing.T) {
	for _, test := range []struct{ in string; want int }{{in: "fig", want: 3}} {
		got, err := Price(test.in)
		if err != nil || Round(1.5) != test.want {
			t.Fatalf("got %d", got)
		}
	}
}
`
)

func inputs(probes []*Probe) (texts []string) {
	for _, p := range probes {
		for i := range p.checks {
			texts = append(texts, p.Input(Result{Key: [2]int{i}, arguments: []string{`"a"`}}))
		}
	}
	return texts
}

func TestSeedsKeepOnlyWhatACheckNeeds(t *testing.T) {
	for file, test := range map[string]struct {
		source string
		want   []string
	}{
		"test_till.py":  {pythonTests, []string{`till = Till(10); till.add("apple", 2); till.total()`, `price("fig", tax=True)`, `price("")`, `price("a")`}},
		"till_test.go":  {goTests, []string{`Price("a")`, `Round(1.5)`}},
		"TillTest.java": {javaTests, []string{`Till till = new Till(10.5); till.add("apple", 'x'); till.total()`, `price("fig")`, `price("plum")`, `Till till = new Till(10.5); till.add("apple", 'x'); till.close(-1L)`, `price("")`}},
	} {
		if diff := cmp.Diff(test.want, inputs(Seeds([]*Host{NewHost(file, []byte(test.source), nil)}, nil, nil, ""))); diff != "" {
			t.Errorf("%s:\n%s", file, diff)
		}
	}
}

func TestExamplesOfReports(t *testing.T) {
	for name, test := range map[string]struct {
		report string
		want   []string
	}{
		"session":  {">>> a = 1\n>>> price(a)\nTraceback (most recent call last):\n  File \"x\", line 1\n    inner(2)\nKeyError: 1\n>>> b\nshown(3)", []string{`price("a")`, "b"}},
		"fence":    {"It fails:\r\n```python\r\nt = Till(\r\n    5)\r\nprint(t.total())\r\n```", []string{"(Till( 5))", "t = Till( 5); t.total()"}},
		"notebook": {"In [1]: from till import price as p\n        p(2)\nOut[1]: wrong(1)", []string{"p(2)"}},
		"set-up":   {">> t = Till()\n>> shop.set_tax(t, 2)\n>> shop.total(t)", []string{"Till()", "t = Till(); shop.set_tax(t, 2)", "t = Till(); shop.set_tax(t, 2); shop.total(t)"}},
		"sum":      {"In `src/till`, `2*fig` is wrong.", []string{"2*fig"}},
		"prose":    {"Note: calling `price(0)` (as I did) fails.\nSee here (twice)", []string{"price(0)"}},
	} {
		if diff := cmp.Diff(test.want, inputs(examples(NewHost("test_till.py", []byte(pythonTests), nil), strings.ReplaceAll(test.report, "\r", ""), nil))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	got := inputs(examples(NewHost("TillTest.java", []byte(javaTests), nil), `Prices.price("a)") throws, unlike other(1), price(name) and new Till(2).total().`, []string{"price", "Till"}))
	if diff := cmp.Diff([]string{`Prices.price("a)")`, "new Till(2).total()"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVariantsAreWellFormedAndRepeatable(t *testing.T) {
	for file, source := range map[string]string{"test_till.py": pythonTests, "TillTest.java": javaTests, "till_test.go": goTests} {
		vary := func() []*Probe {
			seeds := Seeds([]*Host{NewHost(file, []byte(source), nil)}, nil, nil, "")
			traces := make([]*Trace, len(seeds))
			for i := range traces {
				traces[i] = new(Trace)
			}
			return Vary(seeds, traces, nil)
		}
		probes := vary()
		if len(probes) < 100 || !cmp.Equal(inputs(probes), inputs(vary())) {
			t.Errorf("%s: %d probes, or others the second time", file, len(probes))
		}
		for _, p := range probes {
			if parse(file, p.source).hasError || strings.HasSuffix(file, ".go") && !strings.Contains(p.source, "want: 3") {
				t.Errorf("%s: a variant is broken, or varies what is expected:\n%s", file, p.source)
			}
		}
		for name, content := range Write(probes, Limits{}).Files {
			if parse(name, string(content)).hasError {
				t.Errorf("%s does not parse:\n%s", name, content)
			}
		}
	}
}

func TestBlamedFindsTheProbeAtALine(t *testing.T) {
	batch := Write(Seeds([]*Host{NewHost("src/TillTest.java", []byte(javaTests), nil)}, nil, nil, ""), Limits{})
	before, _, _ := strings.Cut(string(batch.Files["src/TillTest.java"]), `Qtr.see(price("fig"))`)
	output := fmt.Sprintf("[ERROR] /p/src/TillTest.java:[%d,9] cannot find symbol\n[ERROR] /p/src/TillTest.java:[1,1] other", strings.Count(before, "\n")+1)
	if diff := cmp.Diff(map[int]bool{1: true}, batch.Blamed(output)); diff != "" {
		t.Error(diff)
	}
}

func TestCompare(t *testing.T) {
	const old = "class A {\n  static final int N = 1;\n  int f() { return N; }\n  int g() { return 2; }\n}\n"
	for edit, want := range map[[2]string]string{
		{"return 2", "return 3"}:    "true [g]",
		{"N = 1", "N = 2"}:          "false [f g]",
		{"int g()", "int g(int x)"}: "false [g]",
	} {
		change := Compare("A.java", []byte(old), []byte(strings.Replace(old, edit[0], edit[1], 1)))
		var names []string
		for _, f := range change.functions {
			names = append(names, f.name)
		}
		if got := fmt.Sprint(change.IsLocal, names); got != want {
			t.Errorf("%v: got %s, want %s", edit, got, want)
		}
	}
}

// FuzzStrangersText holds that no report, test file or record makes the package panic.
func FuzzStrangersText(f *testing.F) {
	f.Add(pythonTests, ">>> price(1)\nIn [2]: x = f(\n", "R\t0\t-5\tx\nE\t0\t2\t1\n")
	f.Add(javaTests, `price("a").b(`, "R\t0\t9\tx\ty\tz\nE\t0\t1\t1\n")
	f.Add(goTests, "till.Price(\"\\", "E\t-1\t1\t1\n")
	f.Add("package till\n\nfunc TestOpen(t *testing.T) {\n", "", "")
	f.Fuzz(func(_ *testing.T, source, report, records string) {
		for _, file := range []string{"test_a.py", "ATest.java", "a_test.go"} {
			changes := []Change{Compare(file, []byte(source), []byte(report))}
			Marked(changes, func(string) []byte { return []byte(source) })
			host := NewHost(file, []byte(source), changes)
			if host == nil {
				continue
			}
			host.WithTest(report)
			seeds := Seeds([]*Host{host}, changes, nil, report)
			if len(seeds) == 0 {
				continue
			}
			probes := Vary(seeds[:1], []*Trace{{}}, changes)
			Write(probes, Limits{}).Blamed(records)
			for i, trace := range ReadTraces(records, len(probes)) {
				if trace != nil && len(trace.Results) > 0 {
					probes[i].Input(trace.Results[0])
				}
			}
		}
	})
}
