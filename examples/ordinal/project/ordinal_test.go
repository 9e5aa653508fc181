package ordinal

import "testing"

func TestFormat(t *testing.T) {
	for _, test := range []struct {
		n    int
		want string
	}{{1, "1st"}, {2, "2nd"}, {3, "3rd"}, {4, "4th"}, {22, "22nd"}, {101, "101st"}} {
		if got := Format(test.n); got != test.want {
			t.Errorf("Format(%d) = %q, want %q", test.n, got, test.want)
		}
	}
}

func TestTeens(t *testing.T) {
	if got := Format(11); got != "11th" {
		t.Errorf("Format(11) = %q", got)
	}
	if got := Format(13); got != "13th" {
		t.Errorf("Format(13) = %q", got)
	}
}
