package describe

import (
	"fmt"
	"strings"
	"testing"

	"qtr/data/patch"
	"qtr/internal/changetest"
)

func TestBuiltin(t *testing.T) {
	tests := []struct{ file, lines, want string }{
		{"Flags.java", " int parse(String s) {\n-if (s.startsWith(\"--\")) {\n-return 0;\n-}", `In Flags.parse, remove the early return when s starts with "--".`},
		{"Cart.java", "+if (item == null) throw new IllegalArgumentException(\"no item\");\n add(item);", "In Cart, throw IllegalArgumentException when item is null."},
		{"Cart.java", "+if (open) {\n items.add(item);\n+}", "In Cart, call items.add(item) only when open."},
		{"Cart.java", "-if (n > max) {\n+if (n >= max) {", "In Cart, check that n >= max instead of n > max."},
		{"Cart.java", "-if (full) {\n+if (full || list.isEmpty()) {", "In Cart, also accept that list is empty in the check of full."},
		{"Cart.java", "-int total = price * count;\n+int total = price * quantity;", "In Cart, replace count with quantity in the value of total."},
		{"Cart.java", "-return true;\n+return false; // fixes the crash", "In Cart, return false instead of true."},
		{"cart.py", " class Cart:\n     def pay(self):\n-        charge(self.total)\n+        charge(self.total, currency)", "In Cart.pay, add currency in the call to charge."},
		{"cart.py", "+import os\n+try:\n+    load()\n+except KeyError:\n+    pass", "In cart.py, try to call load, and on KeyError do nothing."},
		{"stack.go", " func (s *Stack) Pop() int {\n+\tif len(s.items) == 0 {\n+\t\treturn -1\n+\t}", "In stack.Pop, return -1 when len(s.items) is 0."},
		{"Day.java", "-p = compile(\"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}Z\");\n+p = compile(\"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}Z?\");", `In Day, replace …{2}:[0-9]{2}Z" with …{2}:[0-9]{2}Z?" in the value of p.`},
		{"cart.py", "-return total\n+return total()", "In cart.py, replace total with total() in the result."},
		{"cart.py", "-if size:\n+if self.size:", "In cart.py, add self in the check of size."},
		{"cart.py", "+prices[item] = 1", "In cart.py, set prices[item] to 1."},
		{"Cart.java", "-if (a || b) {\n+if (a || b && c) {", "In Cart, add && c in the check of a."},
		{"Cart.java", "-if (full) {\n+while (full) {", "In Cart, replace if (full) with while (full)."},
		{"Cart.java", "+if (a) { if (b) throw new Full(); go(); }", "In Cart, possibly throw Full when a."},
		{"Cart.kt", "-fun size() = n + 1\n+fun size() = n + 2", "In Cart.size, replace 1 with 2 in the result of size."},
		{"clean.sh", "-rm /usr /tmp\n+rm /usr/tmp", `In clean.sh, replace "rm /usr /tmp" with "rm /usr/tmp".`},
		{"setup.cfg", "-timeout = 5\n+timeout = 30", "In setup.cfg, replace 5 with 30."},
		{"Cart.java", "+// nothing", "Change nothing but comments and layout."},
	}
	for _, test := range tests {
		if got := Builtin(changetest.Hunk(test.file, test.lines)); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestBuiltinTellsFiles(t *testing.T) {
	c := changetest.Of(patch.File{OldPath: "a.py", NewPath: "b.py", Renamed: true}, patch.File{OldPath: "c.py", Deleted: true})
	if got, want := Builtin(c), "Rename a.py to b.py, and delete the file c.py."; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHeadingsAreForPeopleOnly(t *testing.T) {
	file := changetest.File("Cart.java", "+clear();")
	file.Hunks[0].Section = "public void checkOut(int n) {"
	c := changetest.Of(file)
	if model, people := Builtin(c), BuiltinWithHeadings(c); model != "In Cart, call clear." || people != "In Cart.checkOut, call clear." {
		t.Errorf("got %q and %q", model, people)
	}
}

func TestBuiltinStaysShort(t *testing.T) {
	var lines []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("+total%d = add(first, \"%s\", third, fourth, fifth);", i, strings.Repeat("long ", 50)))
	}
	if got := Builtin(changetest.Hunk("Sum.java", strings.Join(lines, "\n"))); pieces(got) > pieceBudget+5 || !strings.HasSuffix(got, "and more.") {
		t.Errorf("got %s", got)
	}
}

func FuzzBuiltin(f *testing.F) {
	f.Add("-if (a.equals(b) && c) x = f(1);\n+if (!a) { return (int) y; }")
	f.Add(" def f():\n-  return (a\n+  raise E(isinstance(a, b)) or\n+'''")
	f.Add("+only some prose")
	f.Fuzz(func(t *testing.T, lines string) {
		for _, name := range []string{"A.java", "a.py", "a.go", "a.c", "a.rb", "a.txt", ""} {
			if got := BuiltinWithHeadings(changetest.Hunk(name, lines)); !strings.HasSuffix(got, ".") || strings.Contains(got, "\n") {
				t.Fatalf("%s: %q is not one sentence", name, got)
			}
		}
	})
}
