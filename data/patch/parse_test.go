package patch

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qtr/internal/text"
)

const (
	plainHeader = "--- a/src/Till.java\n+++ b/src/Till.java\n"
	plainBody   = " open();\n-sum = café;\n+sum += café;\n close();\n"
	plainDiff   = plainHeader + "@@ -7,3 +7,3 @@\n" + plainBody
	escapedDiff = `--- a\/src\/Till.java\n+++ b\/src\/Till.java\n@@ -7,3 +7,3 @@\n open();\n-sum = café;\n+sum += café;\n close();\n`
	mailHeader  = "From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001\nFrom: A <a@example.com>\n"
)

func mustParse(t testing.TB, diff string) *Patch {
	t.Helper()
	parsed, err := Parse([]byte(diff))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, diff)
	}
	return parsed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withMargin(margin, diff string) string {
	return margin + strings.ReplaceAll(strings.TrimSuffix(diff, "\n"), "\n", "\n"+margin) + "\n"
}

// sameChange holds one change in every form that must read alike.
var sameChange = map[string]string{
	"plain":             plainDiff,
	"git":               "diff --git a/src/Till.java b/src/Till.java\nindex 1111111..2222222 100644\n" + plainDiff,
	"no prefix":         strings.NewReplacer("a/src", "src", "b/src", "src").Replace(plainDiff),
	"mnemonic prefix":   strings.NewReplacer("a/src", "i/src", "b/src", "w/src").Replace(plainDiff),
	"timestamps":        strings.ReplaceAll(plainDiff, ".java\n", ".java\t2020-01-01 10:00:00.000 +0100\n"),
	"tabs made spaces":  strings.ReplaceAll(plainDiff, ".java\n", ".java    2020-01-01 10:00:00.000 +0100\n"),
	"svn":               "Index: src/Till.java\n=======\n" + strings.ReplaceAll(plainDiff, ".java\n", ".java\t(revision 4)\n"),
	"svn properties":    "Index: src/Till.java\n=======\n" + plainDiff + "\nProperty changes on: src/Till.java\n_____\nAdded: svn:eol-style\n## -0,0 +1 ##\n+native\n",
	"CRLF":              strings.ReplaceAll(plainDiff, "\n", "\r\n"),
	"CRLF twice":        strings.ReplaceAll(plainDiff, "\n", "\r\r\n"),
	"CR":                strings.ReplaceAll(plainDiff, "\n", "\r"),
	"no final newline":  strings.TrimSuffix(plainDiff, "\n"),
	"blank lines":       "\n\n" + plainDiff + "\n\n",
	"byte-order mark":   "\ufeff" + plainDiff,
	"UTF-16":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plainDiff)),
	"colours":           strings.NewReplacer("-sum", "\x1b[31m-sum", "+sum", "\x1b[32m+\x1b[m\x1b[32msum", "\n", "\x1b[m\n", "@@ -", "\x1b[36m@@ -").Replace(plainDiff),
	"counts too large":  plainHeader + "@@ -7,9 +7,12 @@\n" + plainBody,
	"counts too small":  plainHeader + "@@ -7,1 +7,1 @@\n" + plainBody,
	"counts left out":   plainHeader + "@@ -7, +7, @@\n" + plainBody,
	"swapped ranges":    "++ src/Till.java\n-- src/Till.java\n@@ +7,3 -7,3 @@\n" + plainBody,
	"first mark lost":   strings.TrimPrefix(plainDiff, "--- "),
	"fence":             "Here is the fix:\n\n- it adds\n\n```diff\n" + plainDiff + "```\n\n- and so it works\n+ really\n",
	"tilde fence":       "~~~\n" + plainDiff + "~~~\n",
	"fence after code":  "```java\nint a;\n-1;\n```\nthen\n```\n" + plainDiff + "```\n",
	"indented":          withMargin("    ", plainDiff),
	"quoted":            withMargin("> ", plainDiff),
	"log after":         plainDiff + "\n2020-01-01 10:00:00 done\n",
	"rule after":        plainDiff + "\n--------------------\n",
	"Astor text":        "LINE=8\n\nPATCH_DIFF_ORIG=" + plainDiff + "\nPATCH_DIFF=--- x\n+++ x\n@@ -1 +1 @@\n-a\n+b\n",
	"Astor JSON":        `{"general": {}, "patches": [{"PATCH_DIFF_ORIG": "` + strings.ReplaceAll(escapedDiff, `\`, `\\`) + `"}]}`,
	"prediction":        `{"instance_id": "x", "model_patch": "` + escapedDiff + `"}`,
	"JSON string":       `"` + escapedDiff + `"`,
	"escaped, unquoted": escapedDiff,
	"mail":              mailHeader + "Subject: [PATCH] Add\n\n- a bullet\n---\n Till.java | 2 +-\n\n" + plainDiff + "-- \n2.39.5\n\n",
	"trimmed signature": mailHeader + "Subject: [PATCH] Add\n\n---\n" + plainDiff + "--\n2.39.5\n",
	"empty signature":   mailHeader + "Subject: [PATCH] Add\n\n---\n" + plainDiff + "-- \n",
	"diff in a message": mailHeader + "Subject: [PATCH] Add\n\nNot this:\n@@ -1 +1 @@\n-a\n+b\n---\ndiff --git a/src/Till.java b/src/Till.java\n" + plainDiff,
	"svn --git": "Index: src/Till.java\n=====\ndiff --git a/trunk/src/Till.java b/trunk/src/Till.java\n" +
		strings.NewReplacer("/src", "/trunk/src", ".java\n", ".java\t(revision 4)\n").Replace(plainDiff),
	"IntelliJ":                "Subject: [PATCH] Add\n---\nIndex: src/Till.java\nIDEA additional info:\n<+>UTF-8\n=====\ndiff --git a/src/Till.java b/src/Till.java\n" + plainDiff,
	"dated 1970":              strings.ReplaceAll(plainDiff, ".java\n", ".java 1970-01-01 00:00:00.000 +0000\n"),
	"list after":              plainDiff + "\n- adds it,\n  - really\n+ and more\n",
	"list attached":           plainDiff + "- adds it\n",
	"list after prose":        plainDiff + "This patch:\n- adds it\n",
	"list after wrong counts": plainHeader + "@@ -7,9 +7,9 @@\n" + plainBody + "\n---\n\nWhat it does:\n- adds it\n",
	"bare signature":          plainDiff + "--\n",
	"fenced signature":        "```\n" + plainDiff + "-- \n```\n",
	"quoted-printable": "Received: by x\nSubject: Add\nContent-Transfer-Encoding: quoted-printable\n\n---\n" +
		strings.NewReplacer("=", "=3D", "é", "=C3=\n=A9").Replace(plainDiff) + "--=20\n2.39\n",
	"base64 attachment": "From a@b Thu Jan  1 00:00:00 1970\r\nSubject: Add\r\nContent-Type: multipart/mixed; boundary=X\r\n\r\n" +
		"--X\r\nContent-Type: text/html\r\n\r\n@@\r\n+<p>\r\n--X\r\nContent-Transfer-Encoding: base64\r\n\r\n" +
		base64.StdEncoding.EncodeToString([]byte(plainDiff)) + "\r\n--X--\r\n",
	"flowed": "Subject: Add\nContent-Type: text/plain; format=flowed\n\n" + strings.NewReplacer("\n ", "\n  ", "+= ", "+= \n").Replace(plainDiff),
	"context diff": "*** a/src/Till.java\t2020\n--- b/src/Till.java\t2020\n***************\n" +
		"*** 7,9 ****\n  open();\n! sum = café;\n  close();\n--- 7,9 ----\n  open();\n! sum += café;\n  close();\n",
}

func TestFormsOfOneChangeReadAlike(t *testing.T) {
	want := []Hunk{{OldStart: 7, NewStart: 7, Lines: []Line{{Op: Context, Text: "open();"}, {Op: Removed, Text: "sum = café;"}, {Op: Added, Text: "sum += café;"}, {Op: Context, Text: "close();"}}}}
	for name, diff := range sameChange {
		t.Run(name, func(t *testing.T) {
			files := mustParse(t, diff).Files
			if len(files) != 1 || files[0].OldPath != "src/Till.java" || files[0].NewPath != "src/Till.java" || !reflect.DeepEqual(files[0].Hunks, want) {
				t.Errorf("got %+v", files)
			}
		})
	}
}

var oddDiffs = map[string]struct {
	diff string
	want Counts
}{
	"lines that look like names":  {"diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- a/x.y\n+++ b/x.y\n@@ -5 +5 @@\n-a\n+b\n", Counts{1, 2, 2}},
	"line that looks like a sign": {"--- a/l.md\n+++ b/l.md\n@@ -1,2 +1 @@\n x\n-- \nOnly in b: y\n", Counts{1, 0, 1}},
	"short hunk before a file":    {plainHeader + "@@ -7,4 +7,4 @@\n" + plainBody + "--- a/B.java\n+++ b/B.java\n@@ -1 +1 @@\n-a\n+b\n", Counts{2, 2, 2}},
	"context without its space":   {plainHeader + "@@ -1,4 +1,4 @@\n-a\n+b\n}\n\tc\n-d\n+e\n", Counts{1, 2, 2}},
	"changes past the counts":     {plainDiff + "\n more();\n+evenMore();\n", Counts{1, 2, 1}},
	"fence inside a hunk":         {"```diff\n--- a/R.md\n+++ b/R.md\n@@ -1,9 +1,9 @@\n ```\n-a\n+b\n ```\n+c\n```\n", Counts{1, 2, 1}},
	"bare fence inside a hunk":    {"--- a/R.md\n+++ b/R.md\n@@ -1,9 +1,9 @@\n-a\n```\n-c\n+d\n", Counts{1, 1, 2}},
	"two fences":                  {"```diff\n" + plainDiff + "```\n- and\n```diff\n--- a/B.java\n+++ b/B.java\n@@ -1 +1 @@\n-a\n+b\n```\n", Counts{2, 2, 2}},
	"hunk without numbers":        {plainHeader + "@@ ... @@\n" + plainBody + "@@\n-a\n", Counts{1, 1, 2}},
	"no hunk header":              {plainHeader + plainBody, Counts{1, 1, 1}},
	"no header at all":            {plainBody, Counts{0, 1, 1}},
	"headerless fence":            {"Try:\n```diff\nif (a) {\n+  b();\n}\n```\n- done\n", Counts{0, 1, 0}},
	"ITER":                        {"Bug1 - found\nRepair Action: replace\n - a();\n + b();", Counts{0, 1, 1}},
	"normal":                      {"2a3,4\n> a\n> b\n7c9\n< c\n\\ No newline at end of file\n---\n> d\n9d10\n< e\n", Counts{0, 3, 2}},
	"normal, two files":           {"diff -r x/a y/a\n1d0\n< a\nOnly in x: z\ndiff -r x/b y/b\n1a2\n> b\n", Counts{2, 1, 1}},
	"binary":                      {"diff --git a/i.png b/i.png\nindex 1..2\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n", Counts{1, 0, 0}},
	"signature after a binary":    {"diff --git a/i.png b/i.png\nGIT binary patch\nliteral 0\nHcmV?d00001\n\n--\n", Counts{1, 0, 0}},
	"list after a rename":         {"diff --git a/x b/y\nrename from x\nrename to y\n\n- renames it\n", Counts{1, 0, 0}},
	"list after an envelope":      {"*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n- a\n+ b\n*** End Patch\n- done\n", Counts{1, 1, 1}},
	"spaces after the marks":      {plainHeader + "@@ -1 +1 @@\n- old one\n+ new one\n- old two\n\n+ new two\n", Counts{1, 2, 2}},
	"one file in two parts":       {plainDiff + plainHeader + "@@ -70 +70 @@\n-a\n+b\n", Counts{1, 2, 2}},
	"mode alone":                  {"diff --git a/r.sh b/r.sh\nold mode 100644\nnew mode 100755\n", Counts{1, 0, 0}},
	"plain file after a rename":   {"diff --git a/x b/y\nsimilarity index 100%\nrename from x\nrename to y\n" + plainDiff, Counts{2, 1, 1}},
	"Arja's edits": {"1 Replace /p/A.java 7\nFaulty:\na();\nSeed:\nb();\n" + strings.Repeat("*", 50) +
		"\n2 Delete /p/A.java 9\nFaulty:\nif (c) {\n}\nSeed:\nNULL\n" + strings.Repeat("*", 50) + "\nEvaluations: 5\nEstimatedTime: 9\n", Counts{1, 1, 3}},
	"agent's envelope": {"*** Begin Patch\n*** Update File: a.py\n@@ def f():\n-    a\n+    b\n*** Add File: b.py\n+c\n*** Delete File: c.py\n*** End Patch\n", Counts{3, 2, 1}},
}

func TestNoChangedLineIsLost(t *testing.T) {
	for name, test := range oddDiffs {
		t.Run(name, func(t *testing.T) {
			if got := mustParse(t, test.diff).Counts(); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for name, test := range map[string]struct{ input, want string }{
		"empty":                {" \n", "empty"},
		"source code":          {"int f() {\n  return -1;\n}\n", "no diff"},
		"bullets":              {"- one\n- two\n", "no diff"},
		"headers alone":        {plainHeader + "@@ -1 +1 @@\n", "no diff"},
		"null prediction":      {`{"model_patch": null}`, "no diff"},
		"a benchmark's fix":    {`{"problem_statement": "x", "model_patch": null, "patch": "@@\n-a\n+b\n"}`, "no diff"},
		"empty report":         {`{"patches": []}`, "no diff"},
		"rivals":               {`{"patches": [{"patch": "a"}, {"patch": null}, {"diff": "c"}]}`, "3 rival"},
		"rival lines":          {`{"diff": "a"}` + "\n" + `{"diff": "b"}`, "2 rival"},
		"rivals of Astor":      {"PATCH_DIFF_ORIG=" + plainDiff + "PATCH_DIFF_ORIG=" + plainDiff, "2 rival"},
		"merge":                {"diff --cc a\n--- a/a\n+++ b/a\n@@@ -1 -1 +1 @@@\n +a\n", "line 4: this is the combined diff"},
		"change after prose":   {plainDiff + "And also:\n+lost();\n", `line 9: "+lost();"`},
		"change after a gap":   {plainDiff + "\n+1 from me\n", `line 9: "+1 from me"`},
		"damaged mail":         {"Subject: x\nContent-Transfer-Encoding: base64\n\n@@@@", "the mail is damaged"},
		"change after normal":  {"1c1\n< a\n---\n> b\nand\n> c\n", `line 6: "> c"`},
		"change after context": {sameChange["context diff"] + "and\n! c\n", `line 13: "! c"`},
		"half a context":       {"***************\n*** 1 ****\n- a\n", "second half"},
		"broken JSON":          {`{"patches": [{"patch": "a"},]}`, "not valid JSON"},
		"deep JSON":            {strings.Repeat("[", 1<<20), "no diff"},
		"too many lines":       {plainDiff + strings.Repeat("+\n", MaxLines), "limit of 500000 lines"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Parse([]byte(test.input)); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReadStopsAtTheLimit(t *testing.T) {
	if _, err := Read(io.MultiReader(strings.NewReader(plainDiff), endless{})); !errors.As(err, new(*text.LimitError)) {
		t.Errorf("got %v", err)
	}
}

func TestMessages(t *testing.T) {
	for name, test := range map[string]struct{ input, want string }{
		"mail": {
			mailHeader + "Subject: [PATCH v2 1/3] [TILL-4] =?UTF-8?q?Add_caf=C3=A9?=\n to the sum\nMIME-Version: 1.0\n\nIt was lost.\n- really\n---\n a | 2 +-\n" + plainDiff,
			"[TILL-4] Add café to the sum\n\nIt was lost.\n- really",
		},
		"padded":  {strings.ReplaceAll(mailHeader+"Subject: [PATCH] Add\n\nWhy: lost.\n---\n a | 2 +-\n"+plainDiff+"-- \n2.39\n", "\n", "  \n"), "Add\n\nWhy: lost."},
		"series":  {mailHeader + "Subject: [PATCH 1/2] One\n\n" + plainDiff + "-- \n2.39\n\n" + mailHeader + "Subject: [PATCH 2/2] Two\n\n" + plainDiff, "One\n\nTwo"},
		"git log": {"commit 0123456 (HEAD)\nAuthor: A <a@example.com>\nDate:   today\n\n    Add\n    \n    - why\n\n" + plainDiff, "Add\n\n- why"},
		"none":    {"Some words\n" + plainDiff, ""},
	} {
		if got := mustParse(t, test.input).Message; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestMissingFiles(t *testing.T) {
	for _, stamp := range []string{"1970-01-01 00:00:00.000000000 +0000", "1969-12-31 16:00:00.000000000 -0800", "Thu Jan  1 01:00:00 1970", "(revision 0)"} {
		files := mustParse(t, "--- a/n\t"+stamp+"\n+++ b/n\t"+stamp+"\n@@ -0,0 +1 @@\n+a\n--- a/o\t2024\n+++ b/o\t"+stamp+"\n@@ -1 +0,0 @@\n-a\n").Files
		if !files[0].Created || files[0].OldPath != "" || !files[1].Deleted || files[1].NewPath != "" {
			t.Errorf("%s: got %+v", stamp, files)
		}
	}
}

func TestBytesAndModesSurvive(t *testing.T) {
	const diff = "diff --git a/r.sh b/r.sh\nold mode 100644\nnew mode 100755\n--- a/r.sh\n+++ b/r.sh\n@@ -1,2 +1,2 @@\n caf\xe9\r\n-a\rb \r\n+c\n\\ No newline at end of file\n"
	if got := mustParse(t, diff).String(); got != diff {
		t.Errorf("got %q", got)
	}
}

func TestReverse(t *testing.T) {
	forward := mustParse(t, plainDiff+"--- /dev/null\n+++ b/New.java\n@@ -0,0 +1 @@\n+new\n")
	want := mustParse(t, plainHeader+"@@ -7,3 +7,3 @@\n open();\n-sum += café;\n+sum = café;\n close();\n--- a/New.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-new\n")
	if got := forward.Reverse(); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := forward.Reverse().Reverse(); !reflect.DeepEqual(got, forward) {
		t.Errorf("twice reversed:\n%s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, diff := range sameChange {
		f.Add([]byte(diff))
	}
	for _, test := range oddDiffs {
		f.Add([]byte(test.diff))
	}
	f.Add([]byte(mailOf("One", plainDiff) + mailOf("Two", must(Parse([]byte(plainDiff))).Reverse().String())))
	f.Add([]byte("x\n+++ A.java\n@@-7\n-a;\n+b;\ny\n+++ A.java\n@@-7\nb;\n+a;"))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		if err != nil {
			return
		}
		counts := parsed.Counts()
		if back := parsed.Reverse().Counts(); back.Added != counts.Removed || back.Removed != counts.Added {
			t.Errorf("%+v reversed is %+v", counts, back)
		}
		// Printed without their messages, two parts for one file may read as a series or a repeat.
		oldPaths := map[string]bool{}
		for _, file := range parsed.Files {
			oldPaths[file.OldPath] = true
		}
		if counts.Added+counts.Removed == 0 || min(counts.Files, len(oldPaths)) < len(parsed.Files) {
			return
		}
		again := mustParse(t, parsed.String()).Counts()
		if again.Added != counts.Added || again.Removed != counts.Removed {
			t.Errorf("%+v became %+v in:\n%s", counts, again, parsed)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, hunks := range []int{1, 1_000, 10_000} {
		diff := []byte(plainHeader + strings.Repeat("@@ -7,3 +7,3 @@\n"+plainBody, hunks))
		b.Run(fmt.Sprint(hunks, " hunks"), func(b *testing.B) {
			b.SetBytes(int64(len(diff)))
			for b.Loop() {
				must(Parse(diff))
			}
		})
	}
}
