package sheet

import (
	"strings"
	"testing"
)

func TestFormulasStayText(t *testing.T) {
	var out strings.Builder
	err := Write(&out, []string{"=1+1", "@x", "-2+3", " +y", "-0.5", "a,b", ""})
	if want := `'=1+1,'@x,'-2+3,' +y,-0.5,"a,b",` + "\n"; err != nil || out.String() != want {
		t.Errorf("wrote %q, %v; want %q", out.String(), err, want)
	}
}
