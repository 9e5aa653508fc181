package change_test

import (
	"testing"

	"qtr/internal/changetest"
)

func TestAFileThatComesOrGoesHidesNoEdit(t *testing.T) {
	created, deleted := changetest.File("reproduce.py", "+run()"), changetest.File("setup.py", "-setup()")
	created.Created, deleted.Deleted = true, true
	for file, lines := range map[string]string{
		"cart.py":   "-total = 1\n+total = 2",
		"Cart.java": "-size = size;\n+this.size = size;",
		"cart.go":   "-//go:build linux\n+//go:build unix",
	} {
		want := changetest.Hunk(file, lines).Files[0].Hunks
		for _, got := range changetest.Of(changetest.File(file, lines), created, deleted).Files {
			if got.Name == file && len(got.Hunks) == len(want) {
				want = nil
			}
		}
		if want != nil {
			t.Errorf("the edit of %s is lost", file)
		}
	}
}
