package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/internal/git/gittest"
)

func calling(name string) string {
	return "--- a/Cart.java\n+++ b/Cart.java\n@@ -1 +1 @@\n-old();\n+" + name + "();\n"
}

func tree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// imported runs an import into a new corpus, and returns it as it then loads, with the warnings.
func imported(t *testing.T, add func(*curate.Builder) error) (*corpus.Corpus, string) {
	t.Helper()
	dir, warnings := t.TempDir(), ""
	b, err := curate.Open(t.Context(), dir, func(err error) { warnings += err.Error() + "\n" })
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	if err = add(b); err == nil {
		err = b.Save(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	c, err := corpus.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c, warnings
}

func wantRows(t *testing.T, rows []*corpus.Patch, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, strings.TrimSpace(fmt.Sprint(row.Bug, " ", row.Label, " ", row.Tool)))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got rows %q", got)
	}
}

func wantWarnings(t *testing.T, warnings string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(warnings, part) {
			t.Errorf("no warning says %q", part)
		}
	}
	if strings.Count(warnings, "\n") != len(want) {
		t.Errorf("got warnings:\n%s", warnings)
	}
}

func TestFolderLayouts(t *testing.T) {
	dir := tree(t, map[string]string{
		"Doverfitting/Arja/Time/patch3-Time-4-Arja-plausible.patch":    calling("a"),
		"Patches/NFL/kPAR/Chart-1_C/Patch_1_2.txt":                     calling("b"),
		"Patches/NFL/kPAR/Chart-2_P /Patch_1.txt":                      calling("c"),
		"ACS/Correct/Math/4/patch1#1-Math-4_ACS/x/ACS/patch1#1.patch":  calling("d"),
		"ACS/Correct/Math/4/patch1#2-Math-4_ACS/x/ACS/patch1#2.patch":  strings.ReplaceAll(calling("e"), "Cart", "Shop"),
		"ACS/Correct/Math/5/patch1#2-Math-5_ACS/patch.patch":           calling("f"),
		"Developer/Correct/Commons+Math/03178c8b/patch1/patch1.patch":  calling("g"),
		"Developer/Correct/Commons+Math/03178c8b/patch1/patch1.txt":    "A generated description.",
		"Large/overfitting/Kali/Defects4J-Lang-7/0.txt":                calling("h"),
		"Large/overfitting/Kali-DifferentFilePatches/Bears-1/0.txt":    calling("i"),
		"Small/correct/defects4j-developer/Chart/patch1-Chart-1.patch": calling("j"),
		"patches/Patch1":                calling("k"),
		"patches/INFO/Patch1.json":      `{"tool": "Nopol", "correctness": "Incorrect", "bug_id": "13", "project": "Chart"}`,
		"patches/Patch2":                calling("l"),
		"patches/INFO/Patch2.json":      `{"correctness": "Unknown", "bug_id": 1, "project": "Chart"}`,
		"own/Correct/SHOP-1/one.diff":   calling("m"),
		"own/SHOP-2/incorrect/a.diff":   calling("n"),
		"set2/correct/lang_9.diff":      calling("o"),
		"own/unlabelled/SHOP-3/a.diff":  calling("p"),
		"own/README.txt":                "Notes.",
		"own/Correct/SHOP-1/._one.diff": "junk",
	})
	c, warnings := imported(t, func(b *curate.Builder) error { return Folder(t.Context(), b, dir, corpus.APR) })
	wantRows(t, c.Patches, "Time-4 incorrect Arja", "Chart-1 correct kPAR", "Chart-2 incorrect kPAR", "Math-4 correct ACS", "math-03178c8b correct Developer",
		"Lang-7 incorrect Kali", "Chart-13 incorrect Nopol", "SHOP-1 correct", "SHOP-2 incorrect", "Lang-9 correct")
	wantWarnings(t, warnings, "part 1 of this patch is missing", "another place", "backwards", `"Unknown"`, "names no label")
	if joined := c.Patches[len(c.Patches)-1].Diff; !strings.Contains(joined, "+d();") || !strings.Contains(joined, "+e();") {
		t.Errorf("the parts were not joined:\n%s", joined)
	}
}

func TestFoldersAboveTheNamedOneGiveNoLabel(t *testing.T) {
	dir := tree(t, map[string]string{"correct/runs/a.diff": calling("a"), "correct/runs/B-1/a.diff": calling("a")})
	_, warnings := imported(t, func(b *curate.Builder) error {
		b.AddBug(researchBug("B-1"))
		return Folder(t.Context(), b, filepath.Join(dir, "correct", "runs"), corpus.APR)
	})
	wantWarnings(t, warnings, "names no label", "names no label")
}

func TestTablesInBothForms(t *testing.T) {
	diff, _ := json.Marshal(calling("a"))
	dir := tree(t, map[string]string{
		"diffs/b.diff": calling("b"),
		"own.csv": "\ufeffReviews\r\nBug;Title;Label;Diff;Patch file;Tool\r\n" +
			"7;Café fails;TRUE;\"" + calling("a") + "\";;Mine\r\n7;;Overfitting;;diffs\\b.diff;\r\n7;;plausible;;diffs/b.diff;\r\n;;1;;diffs/b.diff;\r\n",
		"own.jsonl": `{"id": 7, "title": "Café fails"}` + "\n" + `{"bug": 7, "label": 1, "tool": "Mine", "diff": ` + string(diff) + "}\n" +
			`{"bug": "7", "correct": false, "patch": "diffs/b.diff"}` + "\n" + `{"bug": "7", "label": "plausible", "diff": "x"}` + "\n" + `{"label": 1}`,
	})
	for name, lines := range map[string][2]int{"own.csv": {10, 11}, "own.jsonl": {4, 5}} {
		c, warnings := imported(t, func(b *curate.Builder) error { return Table(t.Context(), b, filepath.Join(dir, name), false) })
		wantRows(t, c.ToolRows(), "7 correct Mine", "7 incorrect")
		wantWarnings(t, warnings, fmt.Sprintf(`%s:%d: the label is "plausible"`, name, lines[0]), fmt.Sprintf(`%s:%d: the row names no "bug"`, name, lines[1]))
		if c.Bug("7").Title != "Café fails" {
			t.Errorf("%s: got %+v", name, c.Bug("7"))
		}
	}
}

func TestSWEResultsInEveryShape(t *testing.T) {
	files := map[string]string{
		"harness.json":         `{"resolved_ids": ["i-1"], "unresolved_ids": ["i-2"], "error_ids": ["i-3"], "schema_version": 2}`,
		"board.json":           `{"resolved": ["i-1"], "no_logs": ["i-3"], "no_generation": []}`,
		"former.json":          `{"generated": ["i-1", "i-2", "i-3"], "applied": ["i-1", "i-2"], "resolved": ["i-1"]}`,
		"lines.jsonl":          `{"instance_id": "i-1", "resolved": true}` + "\n" + `{"instance_id": "i-2", "resolved": false}`,
		"logs/i-1/report.json": `{"i-1": {"resolved": true}}`,
		"logs/i-2/report.json": `{"i-2": {"resolved": false, "patch_successfully_applied": true}}`,
		"logs/i-3/report.json": `{"i-3": {"resolved": false, "patch_successfully_applied": false}}`,
		"other.json":           `{"resolved": ["x-1"]}`,
	}
	for i, name := range []string{"fix", "guess", "broken"} {
		id := fmt.Sprint("i-", i+1)
		instance, _ := json.Marshal(map[string]string{"instance_id": id, "repo": "o/r", "problem_statement": name + "\nbody", "patch": strings.ReplaceAll(calling("fix"), "Cart", "F"+name)})
		prediction, _ := json.Marshal(map[string]string{"instance_id": id, "model_name_or_path": "agent", "model_patch": strings.ReplaceAll(calling(name), "Cart", "F"+name)})
		files["bugs.jsonl"] += string(instance) + "\n"
		files["preds.jsonl"] += string(prediction) + "\n"
	}
	dir := tree(t, files)
	run := func(results string) Run {
		return Run{Predictions: filepath.Join(dir, "preds.jsonl"), Results: filepath.Join(dir, results), Instances: filepath.Join(dir, "bugs.jsonl")}
	}
	for _, results := range []string{"harness.json", "board.json", "former.json", "lines.jsonl", "logs"} {
		c, warnings := imported(t, func(b *curate.Builder) error {
			if err := SWE(t.Context(), b, run("other.json")); err == nil || !strings.Contains(err.Error(), "same run") {
				t.Errorf("another run's results: got %v", err)
			}
			return SWE(t.Context(), b, run(results))
		})
		wantRows(t, c.Rows(corpus.SWE), "i-1 correct agent", "i-2 incorrect agent")
		wantWarnings(t, warnings, "preds.jsonl:3: the results have no outcome for i-3")
		if len(c.DeveloperFixes()) != 3 || c.Bug("i-2").Title != "guess" || c.Bug("i-2").Project != "o/r" {
			t.Errorf("%s: got %+v", results, c.Bug("i-2"))
		}
	}
}

func TestQuatrainFiles(t *testing.T) {
	dir := tree(t, map[string]string{
		"data/" + pairsName: "lang-7$$Two signs$$None$$patch1-lang-7_Developer_Set$$Fix it.$$1\r\n\r\n" +
			"lang-7$$Two signs$$None$$patch1-lang-7_Arja_Set$$Remove it.$$0\n" +
			"lang-7$$Two signs$$None$$patch1-lang-7_Arja_Set$$Guard it.$$1\n" +
			"oak-002c5845$$Proxy$$In A$$Lambda$$patch1-oak-002c5845_Kali_Set$$Skip B$$C.$$0\n" +
			"lang-8$$cut short\n",
		"data/" + messagesName: `{"lang-7": "Reject two signs"}`,
		"data/" + bats00Name:   `{"patch1-lang-7_arja_set": 0}`,
	})
	c, warnings := imported(t, func(b *curate.Builder) error {
		_ = Quatrain(b, QuatrainFiles{Pairs: dir})
		return Quatrain(b, QuatrainFiles{Pairs: dir})
	})
	wantWarnings(t, warnings, pairsName+":6: 2 fields", pairsName+":6: 2 fields")
	var got []string
	for _, pair := range c.Pairs {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%s|%v|%s", pair.ID, pair.Bug, pair.Origin, pair.Generated, pair.Message, pair.BATS00 != nil, c.Bug(pair.Bug).Description))
	}
	if want := []string{
		"patch1-lang-7_Developer_Set|Lang-7|developer|Fix it.|Reject two signs|false|",
		"patch1-lang-7_Arja_Set|Lang-7|apr|Remove it.||true|",
		"patch1-lang-7_Arja_Set~correct|Lang-7|apr|Guard it.||true|",
		"patch1-oak-002c5845_Kali_Set|oak-002c5845|apr|Skip B$$C.||false|In A$$Lambda",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestDefects4JWithAndWithoutItsRepositories(t *testing.T) {
	const method = "  public void testEmpty() {\n    assertEquals(0, total());\n  }"
	project := gittest.New(t)
	fixed := project.Commit("Handle the empty cart\n\nMore.", map[string]string{"test/app/CartTest.java": "class CartTest {\n" + method + "\n}\n"})
	dir := tree(t, map[string]string{
		"framework/projects/Lang/active-bugs.csv":     "bug.id,revision.id.buggy,revision.id.fixed,report.id,report.url\n7,0," + fixed + ",LANG-822,https://example.org/browse/LANG-822\n",
		"framework/projects/Lang/patches/7.src.patch": calling("buggy"),
		"framework/projects/Lang/patches/7.test.patch": "--- a/test/app/CartTest.java\n+++ b/test/app/CartTest.java\n@@ -1,5 +1,2 @@\n class CartTest {\n-" +
			strings.ReplaceAll(method, "\n", "\n-") + "\n }\n",
		"framework/projects/Lang/trigger_tests/7": "--- app.CartTest::testEmpty\nAssertionError\n",
		"framework/projects/lib/x.jar":            "",
	})
	for _, message := range []string{"", "Handle the empty cart"} {
		if message != "" {
			project.Git("clone", "--quiet", "--bare", ".", filepath.Join(dir, "project_repos", "lang.git"))
		}
		c, warnings := imported(t, func(b *curate.Builder) error { return Defects4J(t.Context(), b, dir) })
		wantWarnings(t, warnings)
		fix, bug := c.Patches[0], c.Bug("Lang-7")
		if !strings.Contains(fix.DeveloperFix(), "-buggy();\n+old();") || fix.Message != message || bug.TrackerID != "LANG-822" || bug.FailingTests[0].Source != method {
			t.Errorf("got %+v\nand %+v", fix, bug)
		}
	}
}

func FuzzParsePair(f *testing.F) {
	f.Add("a-1$$t$$d$$x$$p-a-1_T_S$$g$$1")
	f.Fuzz(func(t *testing.T, line string) {
		if bug, pair, err := parsePair(line); err == nil && (pair.ID == "" || bug.ID == "" || pair.Bug != bug.ID) {
			t.Errorf("got %+v", pair)
		}
	})
}

func FuzzFilingOf(f *testing.F) {
	f.Add("/T/Correct/Math/4/patch1#2-Math-4_T/p.patch")
	f.Add("/correct/B-1/a.diff")
	f.Fuzz(func(t *testing.T, path string) {
		if found, err := filingOf(path); err == nil && (found.bug == "-" && !strings.Contains(path, "-") || researchBug(found.bug).ID == "") {
			t.Errorf("got %+v", found)
		}
	})
}

// FuzzImport requires that whatever is imported leaves a corpus that loads.
func FuzzImport(f *testing.F) {
	f.Add("Bug;Label;Diff;Reserved\nA-1;yes;\"-a\n+b\";no\n", true)
	f.Add(`{"id":1,"bug":"A-1","correct":true,"patch":"-a\n+b","title":"t","origin":"llm"}`+"\n"+`{"instance_id":"a-1","problem_statement":"p"}`, false)
	f.Add(`{"resolved":["a-1"],"no_logs":["a-2"]} {"a-3":{"resolved":false}}`, false)
	f.Fuzz(func(t *testing.T, content string, isCSV bool) {
		if strings.Contains(strings.ToLower(content), "file") || strings.Contains(content, "/") {
			return // A row may name a file to read, which must not be one of this machine's.
		}
		dir := t.TempDir()
		path := filepath.Join(dir, map[bool]string{true: "rows.csv", false: "rows.json"}[isCSV])
		b, err := curate.Open(t.Context(), dir, func(error) {})
		if err = errors.Join(err, os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
		defer b.Close()
		_, _ = readOutcomes(path) // Either answer is fine.
		if Table(t.Context(), b, path, false) != nil || !b.Used() {
			return
		}
		if err := b.Save(t.Context()); err != nil {
			t.Fatal(err)
		}
		if _, err := corpus.Load(dir); err != nil {
			t.Error(err)
		}
	})
}
