package main

import (
	"os"
	"strings"
	"testing"
)

func TestDoctorAfterSetupAndWithAnEmptyCache(t *testing.T) {
	if got := qtr(t, "", "setup"); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	model := scoreExample(t, contentOf(t, exampleFix)).Model
	for _, command := range []string{"doctor", "version"} {
		if got := qtr(t, "", command); got.status != 0 || !strings.Contains(got.stdout, model) {
			t.Errorf("%s does not name %s: %+v", command, model, got)
		}
	}
	empty := t.TempDir()
	t.Setenv("QTR_CACHE", empty)
	got := qtr(t, "", "doctor")
	if left, _ := os.ReadDir(empty); got.status != 1 || !strings.Contains(got.stdout, "run 'qtr setup'") || len(left) > 0 {
		t.Errorf("%+v, leaving %v", got, left)
	}
}
