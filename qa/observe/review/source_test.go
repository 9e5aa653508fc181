package review

import (
	"fmt"
	"strings"
	"testing"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/chattest"
	"qtr/internal/git/gittest"
	"qtr/internal/workspace"
	"qtr/model/chat"
	"qtr/qa/observe"
)

func TestTheSourceAroundTheChangesIsShownOnce(t *testing.T) {
	repo := gittest.New(t)
	files := map[string]string{
		"shop/cart.py": "from shop.money import rounded\n\n\ndef unrelated():\n    return 'far away'\n\n\ndef total(items):\n    first = 'top of total'\n" +
			strings.Repeat("    step()\n", 20) + "    return sum(items)\n",
		"shop/money.py":      "def rounded(amount):\n    return round(amount, 2)\n\n\ndef unused():\n    return 'never called'\n",
		"web/views.py":       "def checkout(cart):\n" + strings.Repeat("    prepare()\n", 20) + "    return total(cart.items)\n",
		"tests/test_cart.py": "def test_total():\n    assert total([]) == 'hidden answer'\n",
		"settings.env":       "KEY=secret total(1)\n",
	}
	// Many files call what the patches call, and only one declares it.
	for n := range 2 * maxParsed {
		files[fmt.Sprintf("shop/a%d.py", n)] = "def f(x):\n    y = rounded(x)\n    return rounded(y)\n"
	}
	commit := repo.Commit("Start", files)
	tree, err := workspace.Open(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, at := range []string{"", commit} {
		task := &observe.Task{Bug: &report.Report{Title: "Totals have too many digits"}}
		if task.Source, err = tree.At(t.Context(), at); err != nil {
			t.Fatal(err)
		}
		for _, code := range []string{"rounded(sum(items))", "int(sum(items))"} {
			p, err := patch.Parse([]byte("--- /tmp/TBar_7/shop/cart.py\n+++ /tmp/TBar_7/shop/cart.py\n@@ -30 +30 @@\n-    return sum(items)\n+    return " + code + "\n"))
			if err != nil {
				t.Fatal(err)
			}
			trial, err := task.Source.Apply(t.Context(), p)
			if err != nil {
				t.Fatal(err)
			}
			task.Candidates = append(task.Candidates, &observe.Candidate{Patch: p, Placed: trial.Placed})
		}
		server, client := serve(t, chat.Config{}, chattest.Reviewer(func(string) float64 { return 0.5 }))
		if found := observed(t, client, task); found[0].Warnings != nil {
			t.Errorf("got %v", found[0].Warnings)
		}
		prompt := server.Requests()[0].User
		for text, want := range map[string]int{
			"top of total": 1, "import rounded": 1, "round(amount, 2)": 1, "def checkout(cart)": 1, "total(cart.items)": 1, "File shop/cart.py\n": 2,
			"prepare()": margin, "far away": 0, "never called": 0, "hidden answer": 0, "secret": 0, "TBar": 0,
		} {
			if got := strings.Count(prompt, text); got != want {
				t.Fatalf("%q appears %d times in\n%s", text, got, prompt)
			}
		}
	}
}

func TestDeclarationsAreToldFromCalls(t *testing.T) {
	for code, want := range map[string]bool{
		"def clamp(x):": true, "  private static int clamp(int x) {": true, "func (r *R) clamp(x int) int {": true, "export const clamp = (x) => {": true,
		"  clamp(x) {": true, "fun clamp(x: Int) = x": true, "pub fn clamp<T>(x: T) -> T {": true, "class clamp:": true,
		"    return clamp(x)": false, "    y = clamp(x)": false, "    clamp(x);": false, "    if clamp(x) {": false, "def clamped(x):": false,
	} {
		if declares("first\n"+code+"\nlast", "clamp") != want {
			t.Errorf("%s: want %v", code, want)
		}
	}
}

func TestLittleRoomGoesToTheCodeNearestTheChange(t *testing.T) {
	e := &excerpts{files: map[string][]string{"a.py": strings.Fields(strings.Repeat("far ", 100) + "near")}}
	e.add(whole, "a.py", span{1, 101})
	e.add(enclosing, "a.py", span{101, 200})
	if got, want := e.write(50), "File \"a.py\", in part, before any patch\n@@ line 101 @@\n near\n"; got != want {
		t.Errorf("got %s", got)
	}
}
