package agreement

import (
	"strings"
	"testing"

	"qtr/internal/changetest"
	"qtr/qa/observe"
)

func TestLikeEditsAgreeAndAnOddOneDoesNot(t *testing.T) {
	task := &observe.Task{}
	for _, edit := range [][2]string{
		{"Cart.java", " start();\n+if (items == null) return 0;\n sum(items);"},
		{"Cart.java", " start();\n+if (items == null) return total;\n sum(items);"},
		{"Log.java", " open();\n-flush(out);\n close();"},
	} {
		c := changetest.Hunk(edit[0], edit[1])
		task.Candidates = append(task.Candidates, &observe.Candidate{Change: c, Edit: observe.EditOf(c), Score: 0.5})
	}
	found, err := Observer{}.Observe(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	for i, term := range Terms() {
		like, odd := found[0].Signals[i], found[2].Signals[i]
		switch {
		case term.Name == "candidates", term.Name == "company", strings.HasPrefix(term.Name, "field_"):
			if like.Value != odd.Value {
				t.Errorf("%s differs within the pool: %v and %v", term.Name, like.Value, odd.Value)
			}
		case term.Prior == observe.Favours && !(like.Value > odd.Value):
			t.Errorf("%s is %v for a like edit, and %v for the odd one", term.Name, like.Value, odd.Value)
		}
	}
}
