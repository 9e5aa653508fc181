package reader

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"qtr/data/report"
)

func TestCondense(t *testing.T) {
	for name, test := range map[string]struct {
		bug  report.Report
		want string
	}{
		"identifiers are spelled": {
			report.Report{Title: "org.example.XMLParser.readAll() drops max_depth URLs"},
			"XML Parser read All drops max depth URLs",
		},
		"templates and links go": {
			report.Report{Title: "Crash", Description: "<!-- Please read\nthe rules -->\r\n### Description\r\nSee https://example.org/a?b here"},
			"Crash See here",
		},
		"Java's first own frames": {
			report.Report{Title: "Crash", Description: "\tat java.util.List.get(List.java:1)\n\tat a.b.One.run(One.java:1)\nat a.b.Two.run(Two.java:2)\nat a.b.Three.run(Unknown Source)\nat a.b.Four.run(Four.java:4)"},
			"Crash One run Two run Three run",
		},
		"Python's last frames first": {
			report.Report{Title: "Crash", Description: "  File \"/app/main.py\", line 1, in start\n  File \"C:\\app\\unit.py\", line 2, in parse"},
			"Crash unit parse main start",
		},
		"no report": {
			report.Report{FailingTests: []report.FailingTest{{Name: "a.b.UnitTest::testBlank", Message: "expected 1"}}},
			"Unit Test test Blank expected 1",
		},
	} {
		if got := condense(&test.bug); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCondenseFindsANameBehindALongTrace(t *testing.T) {
	var body strings.Builder
	for i := range 300 {
		fmt.Fprintf(&body, "log line %d\n\tat a.b.Frame%d.call(Frame.java:1)\n", i, i)
	}
	words := strings.Fields(condense(&report.Report{Title: "Crash", Description: body.String() + "The cause is in resizeBuffer."}))
	if start := strings.Join(words[:DefaultLimits.ReportTokens*2/3], " "); !strings.Contains(start, "resize Buffer") || strings.Contains(start, "Frame3") {
		t.Errorf("the encoder would read %q", start)
	}
}

func FuzzCondense(f *testing.F) {
	f.Add("Parser.read fails", "<!-- hint -->\n{code}\nat org.a.Parser.read(Parser.java:1)\nFile \"a/b.py\", line 1, in read_all\nhttps://a.example/é")
	f.Fuzz(func(t *testing.T, title, body string) {
		if text := condense(&report.Report{Title: title, Description: body}); !utf8.ValidString(text) || strings.ContainsAny(text, "\n<>{}/._") {
			t.Errorf("got %q", text)
		}
	})
}
