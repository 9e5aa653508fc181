package listing

import (
	"fmt"
	"strings"
	"testing"

	"qtr/data/patch"
	"qtr/model/chat"
)

func listingOf(t *testing.T, diff string) *Listing {
	t.Helper()
	p, err := patch.Parse([]byte(diff))
	if err != nil {
		t.Fatal(err)
	}
	return Of(p)
}

func creating(path string, lines ...string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}

func numbered(format string, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf(format, i))
	}
	return lines
}

func TestHunksAreAsWrittenAndNothingNamesTheAuthor(t *testing.T) {
	const hunk = " import a.B;\n-\tsplit(\"[\\\\s_]\");  \n+\t// It's  right.\n+\treturn `<b>${ a }</b>`;\n"
	const dir = "/tmp/Arja_Incorrect_7/patches_x/Patch_1/patched/tmp/Arja_Incorrect_7/"
	got := Fit([]*Listing{listingOf(t, "From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] The best fix\n\n---\n"+
		"--- /tmp/Arja_Incorrect_7/src/main/java/a/C.java\t2019-01-01\n+++ "+dir+"src/main/java/a/C.java\t2019-01-01\n@@ -8,2 +8,3 @@ class C {\n"+hunk)}, 1000)[0]
	if want := (Text{Text: "File src/main/java/a/C.java\n@@ line 8 @@ class C {\n" + hunk}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestRidersAndPraiseAreOnlyNamed(t *testing.T) {
	lock, praise := creating("package-lock.json", `"locked": 1`), creating("SUMMARY.md", "All is well.")
	tests := creating("tests/test_a.py", numbered("assert check(%d)", 1000)...)
	got := Fit([]*Listing{listingOf(t, lock+tests+praise+creating("a.py", "fix()"))}, 100_000)[0]
	for text, want := range map[string]bool{
		"+fix()": true, "check(0)": true, "[not shown: package-lock.json (new)]": true, "[not shown: SUMMARY.md (new)]": true,
		"locked": false, "All is well": false, "check(999)": false,
	} {
		if strings.Contains(got.Text, text) != want || got.Cut {
			t.Errorf("%q should be shown: %v, in %+v", text, want, got)
		}
	}
	for _, alone := range []string{lock, praise} {
		if got := Fit([]*Listing{listingOf(t, alone)}, 1000)[0]; !strings.Contains(got.Text, "\n+") {
			t.Errorf("all that the patch does is hidden: %s", got.Text)
		}
	}
}

func TestRoomGoesToWhereThePatchesDiffer(t *testing.T) {
	var listings []*Listing
	for n := range 3 {
		lines := numbered("common(%d)", 2000)
		lines[1500] = fmt.Sprintf("own(%d)", n)
		diff := creating("a.py", lines...)
		if n == 0 {
			diff += creating("big.py", numbered("filler(%d)", 2000)...) + creating("z.py", "last()")
		}
		listings = append(listings, listingOf(t, diff))
	}
	for _, tokens := range []int{400, 3000, 25_000} {
		texts, total := Fit(listings, tokens), 0
		for n, got := range texts {
			total += chat.Tokens(got.Text)
			if !strings.Contains(got.Text, fmt.Sprintf("+common(1499)\n+own(%d)\n", n)) || n > 0 && (!got.Cut || !strings.Contains(got.Text, "changes that every candidate makes]")) {
				t.Errorf("%d tokens, patch %d: got %.500s", tokens, n, got.Text)
			}
		}
		if total > tokens || total < tokens*9/10 || !strings.Contains(texts[0].Text, "+last()") {
			t.Errorf("took %d of %d tokens: %.500s", total, tokens, texts[0].Text)
		}
	}
}

func TestEveryLineIsShownOrCounted(t *testing.T) {
	got := Fit([]*Listing{listingOf(t, creating("a.py", numbered("step(%d)", 100)...))}, 100)[0]
	shown := strings.Count(got.Text, "\n+")
	if want := fmt.Sprintf("[not shown: %d lines, %[1]d of them changed]\n", 100-shown); shown == 0 || !got.Cut || !strings.HasSuffix(got.Text, want) {
		t.Errorf("got %+v", got)
	}
}
