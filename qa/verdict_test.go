package qa

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qtr/data/report"
	"qtr/qa/observe"
)

func codesOf(r *Result) (codes []FlagCode) {
	for _, flag := range r.Flags {
		codes = append(codes, flag.Code)
	}
	return codes
}

var taxRate = hunk("tax", "shop/cart.py", " def total(items):\n-    tax = 0.19\n+    tax = 0.21\n     return sum(items) * (1 + tax)")

func TestAFlagDropsWhateverTheThresholdUnlessItIsIgnored(t *testing.T) {
	model := openModel(t, "default")
	for code, candidate := range map[FlagCode]Candidate{
		observe.OffTopic:     taxRate,
		observe.NoChange:     hunk("comment", "Durations.java", " String trimmed = text.trim();\n+// Durations.parse rejects a blank string."),
		observe.WeakensTests: hunk("skip", "src/test/java/DurationsTest.java", "+@Disabled\n @Test\n void parseBlankString() {"),
	} {
		if got := score(t, model, Settings{Threshold: new(0.0)}, blankBug, candidate); got.Verdict != Drop || !slices.Equal(codesOf(got), []FlagCode{code}) {
			t.Errorf("%s: %+v", code, got)
		}
		got := score(t, model, Settings{Threshold: new(0.0), IgnoreFlags: []FlagCode{code}}, blankBug, candidate)
		if got.Verdict != Keep || len(got.Flags) != 1 || !got.Flags[0].Ignored {
			t.Errorf("%s, ignored: %+v", code, got)
		}
	}
	if _, err := model.With(Settings{IgnoreFlags: []FlagCode{"of-topic"}}); err == nil || !strings.Contains(err.Error(), "off-topic") {
		t.Errorf("a misspelt code gives %v", err)
	}
}

func TestAReportInAnotherLanguageIsNotOffTopic(t *testing.T) {
	model := openModel(t, "default")
	for _, title := range []string{"输入空白字符串时程序崩溃", "Падение при пустой строке", "Absturz, wenn die Eingabe leer ist"} {
		got := score(t, model, Settings{}, &report.Report{Title: title}, example(t, "reject-blank"))
		if got.Verdict != Keep || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "English") {
			t.Errorf("%s: %+v", title, got)
		}
	}
}

func TestThePatchsOwnReasonsComeFirst(t *testing.T) {
	candidates := []Candidate{example(t, "reject-blank")}
	for i := range 70 {
		candidates = append(candidates, example(t, "constant-unit", "'s'", fmt.Sprintf("units[%d]", i)))
	}
	ranked, err := openModel(t, "default").Rank(t.Context(), blankBug, candidates)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range ranked {
		if slices.ContainsFunc(r.Reasons[:len(r.Reasons)-2], func(reason Reason) bool { return strings.Contains(reason.Text, "candidate") }) {
			t.Fatalf("%s has the reasons %+v", r.ID, r.Reasons)
		}
	}
}
