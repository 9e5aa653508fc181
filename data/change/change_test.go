package change_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"qtr/data/change"
	"qtr/data/patch"
	. "qtr/internal/changetest" //nolint:revive,staticcheck // The cases read better without the prefix.
)

// seen prints all that a model may read of a change.
func seen(c *change.Change) string {
	var text strings.Builder
	for _, file := range c.Files {
		for _, hunk := range file.Hunks {
			fmt.Fprintln(&text, file.Name, hunk.Class, hunk.Method)
			for _, line := range hunk.Lines {
				fmt.Fprintf(&text, "%c%s\n", line.Op, line)
			}
		}
	}
	return text.String() + c.Likeness()
}

func TestWritingDoesNotMatter(t *testing.T) {
	const above, below = " a();\n b();\n c();\n", "\n d();\n e();\n f();"
	const edit = "-if (size > max) return;\n+if (size >= Math.abs(max)) return;"
	want := seen(Hunk("src/Box.java", above+edit+below))
	headed := File("src/Box.java", above+edit+below)
	headed.Hunks[0].Section, headed.Hunks[0].OldStart = "void grow() {", 99
	for name, c := range map[string]*change.Change{
		"prefix":     Hunk("/tmp/run-7/tests/src/Box.java", above+edit+below),
		"backup":     Hunk(`src\Box.java.orig`, above+edit+below),
		"heading":    Of(headed),
		"comments":   Hunk("Box.java", above+"+// this fix is correct\n-if (size > max) return;\n+if (size /* yes */ >= Math.abs(max)) return; // ok"+below),
		"layout":     Hunk("Box.java", above+"-if (size > max) return;\n+\tif(size>=\n+Math.abs( max )){\r\n+\n+return;}"+below),
		"spoon":      Hunk("Box.java", above+"-if (size > max) return;\n+if ((org.x.Box.this.size) >= (java.lang.Math.abs(this.max))) return;"+below),
		"context":    Hunk("Box.java", " void grow() {\n"+above+edit+below+"\n g();"),
		"far remark": Hunk("Box.java", " z();\n+// why\n"+above+edit+below),
	} {
		if got := seen(c); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestInsertionAmongReindentedLines(t *testing.T) {
	tight := Hunk("A.java", " b();\n c();\n d();\n+x();\n e();\n f();\n g();")
	loose := Hunk("A.java", "-a();\n-b();\n-c();\n-d();\n-e();\n-f();\n-g();\n-h();\n+ a();\n+ b();\n+ c();\n+ d();\n+ x();\n+ e();\n+ f();\n+ g();\n+ h();")
	if seen(tight) != seen(loose) {
		t.Errorf("got\n%s\nwant\n%s", seen(loose), seen(tight))
	}
}

func TestDifferentChangesHaveDifferentKeys(t *testing.T) {
	owners := map[string]string{}
	for name, c := range map[string]*change.Change{
		"inside the block":  Hunk("a.py", " if a:\n     b()\n+    c()\n d()"),
		"after the block":   Hunk("a.py", " if a:\n     b()\n+c()\n d()"),
		"another file":      Hunk("b.py", " if a:\n     b()\n+c()\n d()"),
		"another place":     Hunk("a.py", " if a:\n     e()\n+c()\n d()"),
		"indentation alone": Hunk("a.py", " if a:\n     b()\n-d()\n+    d()"),
		"one space":         Hunk("A.java", "+f(\"a b\");"),
		"two spaces":        Hunk("A.java", "+f(\"a  b\");"),
		"grouped":           Hunk("A.java", "+x = (a + b) * c;"),
		"not grouped":       Hunk("A.java", "+x = a + b * c;"),
		"this":              Hunk("A.java", "-return size;\n+return this.size;"),
		"package":           Hunk("A.java", "-java.util.Date d;\n+java.sql.Date d;"),
		"brace moved":       Hunk("A.java", " if (a) {\n-}\n b();\n+}"),
		"binary":            Of(patch.File{OldPath: "a.png", NewPath: "a.png", Binary: true}),
		"renamed":           Of(patch.File{OldPath: "a.py", NewPath: "b.py", Renamed: true}),
		"heading of a text": Hunk("README.md", "+# Title"),
	} {
		if c.Empty() {
			t.Errorf("%s is taken for no change", name)
		}
		if other, taken := owners[c.Key()]; taken {
			t.Errorf("%s and %s share a key", name, other)
		}
		owners[c.Key()] = name
	}
}

func TestEmpty(t *testing.T) {
	for name, c := range map[string]*change.Change{
		"javadoc":   Hunk("A.java", "  * Returns it.\n- * @return x\n+ * @return y\n  */\n int f() {"),
		"docstring": Hunk("a.py", " def f():\n-    '''Old.'''\n+    '''New.'''\n     return 1"),
		"wrapping":  Hunk("a.py", "-f(a, 'b')\n+f(\n+    a,\n+    \"b\",\n+)"),
	} {
		if !c.Empty() {
			t.Errorf("%s: removes %q and adds %q", name, c.Removed(), c.Added())
		}
	}
}

func TestCommentingOutRemoves(t *testing.T) {
	file := File("A.java", "+fresh();\n+last();\n+/* the original\n old();")
	file.Hunks = append(file.Hunks, File("", " older();\n last();\n+*/\n kept();").Hunks...)
	if c := Of(file); c.Removed() != "old()\nolder()" || c.Added() != "fresh()" {
		t.Errorf("removes %q and adds %q", c.Removed(), c.Added())
	}
}

func TestFilesBesideANewOneAreRead(t *testing.T) {
	script := File("reproduce.py", "+run()")
	script.OldPath, script.Created = "", true
	if c := Of(script, File("cart.py", "-a()\n+b()")); c.Added() != "b()\nrun()" {
		t.Errorf("adds %q", c.Added())
	}
}

func TestFileOrderDoesNotMatter(t *testing.T) {
	a, b := File("x/util.py", "+a()"), File("y/util.py", "+b()")
	if seen(Of(a, b)) != seen(Of(b, a)) {
		t.Error("the order of files shows")
	}
}

func TestCopysNameIsHidden(t *testing.T) {
	file := File("correct/patch-7-sometool.fixed", "-a();\n+b(); // why")
	file.OldPath = "correct/patch-7-sometool.buggy"
	if c := Of(file); c.Files[0].Name != "" || c.Added() != "b()" {
		t.Errorf("name %q, adds %q", c.Files[0].Name, c.Added())
	}
}

func TestSteps(t *testing.T) {
	hunk := Hunk("a.py", " def f(x):\n-    save(x)\n-    n = len(x) + 1\n+    if x:\n+        save(x)\n+    n = len(x) - 1\n+    while n:\n+        n -= 1").Files[0].Hunks[0]
	var got []string
	for _, s := range hunk.Steps {
		got = append(got, fmt.Sprint(s.Action, " ", s.Line().Number, " ", s.Wraps, " ", s.Nested))
	}
	want := []string{"0 11 true false", "3 12 false false", "2 13 false false", "0 14 false false", "0 15 false true"}
	if !slices.Equal(got, want) || hunk.Method != "f" {
		t.Errorf("in %q got %q, want %q", hunk.Method, got, want)
	}
}

func TestAlignKeepsWhatLongSequencesShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var before, after []string
	shared := 0
	for i := range 5000 {
		switch word := fmt.Sprint(i); random.IntN(10) {
		case 0:
			before = append(before, word)
		case 1:
			after = append(after, word)
		default:
			before, after, shared = append(before, word), append(after, word), shared+1
		}
	}
	matches := change.Align(before, after)
	for i, m := range matches {
		if before[m.Old] != after[m.New] || i > 0 && (m.Old <= matches[i-1].Old || m.New <= matches[i-1].New) {
			t.Fatalf("match %d is wrong or out of order", i)
		}
	}
	if len(matches) != shared {
		t.Errorf("%d matches, want %d", len(matches), shared)
	}
}
