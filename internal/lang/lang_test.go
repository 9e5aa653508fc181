package lang

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEveryPatternCompiles(t *testing.T) {
	for language, table := range tables {
		patterns := []*Pattern{table.Directives.Starts}
		if tests := table.Tests; tests != nil {
			patterns = append(patterns, tests.Declaration, tests.Assertion, tests.Skip, tests.Detection)
		} else if !Language(language).IsFamily() {
			t.Errorf("%s says nothing of tests", table.Name)
		}
		for _, trace := range table.Traces {
			patterns = append(patterns, trace.Frame, trace.Library)
		}
		for _, pattern := range patterns {
			if pattern.Match("") {
				t.Errorf("%s: %s matches anything", table.Name, pattern.source)
			}
		}
	}
}

func TestPaths(t *testing.T) {
	for want, paths := range map[string]string{
		"test": `test/duration.js tests/admin/models.py src/test/java/a/Helper.java a/CartTest.kt app/src/androidTest/kotlin/A.kt a/b_test.go
			a/testdata/x.txt src/list.test.ts src/__tests__/a.jsx lib/test_cart.py conftest.py tests/cli.rs src/tests.rs testing/logging/x.py
			tests/roots/index.rst pkg/a/test/x.js a\tests\b.py`,
		"documentation": "README README.md docs/ref/models.txt CHANGES.txt guide.rst src/changes/changes.xml docs/templates/a.md doc/qtr.1",
		"generated": `pnpm-lock.yaml web/package-lock.json Cargo.lock uv.lock go.sum dist/app.js packages/a/dist/index.d.ts lib/a.min.js a/b.pb.go
			vendor/x/y.go a/__pycache__/b.pyc a.py.orig build/lib/a/b.py`,
		"": `django/test/client.py numpy/testing/utils.py src/main/java/stat/TTest.java Contest.java latest.py requirements.txt docs/requirements.txt
			requirements/dev.txt CMakeLists.txt words.txt docs/conf.py app/templates/mail.md history.py install lock.go coverage/report.py
			src/dist/normal.ts build/webpack.js`,
	} {
		for _, path := range strings.Fields(paths) {
			got := ""
			switch {
			case IsGenerated(path):
				got = "generated"
			case IsTest(path):
				got = "test"
			case IsDocumentation(path):
				got = "documentation"
			}
			if got != want {
				t.Errorf("%s is %q, want %q", path, got, want)
			}
		}
	}
}

func TestFrames(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want []Frame
	}{
		"java, run together": {"boom at a.B$C.<init>(B.java:7) at java.base/java.util.List.of(Unknown Source)",
			[]Frame{{"B.java", 7, "a.B$C", "<init>", false}, {"", 0, "java.util.List", "of", true}}},
		"kotlin": {"boom\n\tat a.CartTest.adds an item(CartTest.kt:12)", []Frame{{"CartTest.kt", 12, "a.CartTest", "adds an item", false}}},
		"python": {"  File \"t.py\", line 1, in <module>\n  File \"a/b.py\", line 9, in f\nboom",
			[]Frame{{"a/b.py", 9, "", "f", false}, {"t.py", 1, "", "<module>", false}}},
		"pytest": {"a/b.py:9: in f\nboom", []Frame{{"a/b.py", 9, "", "f", false}}},
		"go": {"boom\nexample.org/a/b.(*Cart).Add(0xc0, {0x1})\n\t/src/b/cart.go:12 +0x1d\ntesting.tRunner.func1.2()\n\t/go/testing.go:5 +0x2\n",
			[]Frame{{"/src/b/cart.go", 12, "example.org/a/b.(*Cart)", "Add", false}, {"/go/testing.go", 5, "testing", "tRunner", true}}},
		"node": {"boom\n  at Cart.add (/src/cart.ts:3:9)\n  at /src/a.js:1:2\n  at run (node:internal/x:4:1)",
			[]Frame{{"/src/cart.ts", 3, "Cart", "add", false}, {"/src/a.js", 1, "", "", false}, {"node:internal/x", 4, "", "run", true}}},
		"rust": {"panicked at src/a.rs:2:5\nboom\n   3: shop::Cart::add\n        at ./src/cart.rs:10:5",
			[]Frame{{"src/a.rs", 2, "", "", false}, {"./src/cart.rs", 10, "shop::Cart", "add", false}}},
		"prose": {"boom", nil},
	} {
		frames, rest := Frames(test.text)
		if diff := cmp.Diff(test.want, frames); diff != "" || strings.TrimSpace(rest) != "boom" {
			t.Errorf("%s: %q is left; %s", name, rest, diff)
		}
	}
}
