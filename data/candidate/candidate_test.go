package candidate

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qtr/internal/atomicfile"
)

const diff = "--- a/Till.java\n+++ b/Till.java\n@@ -1 +1 @@\n-a();\n+b();\n"

// withDiff puts the diff, as a JSON string, in place of each DIFF.
func withDiff(text string) string {
	quoted, _ := json.Marshal(diff)
	return strings.ReplaceAll(text, ": DIFF", ": "+string(quoted))
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, contents := range files {
		if err := atomicfile.WriteBytes(name, []byte(contents)); err != nil {
			t.Fatal(err)
		}
	}
}

func gather(t *testing.T, sources Sources) *Set {
	t.Helper()
	set, err := Gather(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = set.Close() })
	return set
}

// summary gives "id bug" for each candidate, with " !" after one that does not parse.
func summary(set *Set) []string {
	var lines []string
	for _, c := range set.Candidates {
		bug, _ := c.findBug(func(id string) bool { return id == "Shop-7" || id == "shop__shop-7" })
		line := strings.TrimSpace(c.ID + " " + bug)
		if _, err := set.Parse(c); err != nil {
			line += " !"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestToolFolders(t *testing.T) {
	const (
		astor = "out/AstorMain-shop_7/"
		rover = "out/applicable_patch/shop__shop-7_2024-04-06_13-51-50/"
		all   = "out/Defects4J/Shop/7/Kali/0/"
	)
	prediction := withDiff(`{"instance_id": "shop__shop-7", "model_name_or_path": "m", "model_patch": DIFF}`)
	trajectory := withDiff("{\n" + `"history": [], "info": {"submission": DIFF}` + "\n}")
	handsRow := withDiff(`{"instance_id": "shop__shop-7", "test_result": {"git_patch": DIFF}}`)
	edits := "1 Delete /p/Till.java 7\nFaulty:\na();\nSeed:\nNULL\n" + strings.Repeat("*", 50) + "\n"
	for name, test := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"TBar": {
			map[string]string{"out/FixedBugs/Shop_7/Patch_1_2.txt": diff, "out/PartiallyFixedBugs/Shop_8/Patch_3.txt": ""},
			[]string{"out/FixedBugs/Shop_7/Patch_1_2.txt Shop-7", "out/PartiallyFixedBugs/Shop_8/Patch_3.txt Shop-8 !"},
		},
		"Astor": {
			map[string]string{astor + "astor_output.json": withDiff(`{"general": {}, "patches": [{"PATCH_DIFF_ORIG": DIFF}, {}]}`), astor + "src/variant-4/patch.diff": diff},
			[]string{astor + "astor_output.json#1 Shop-7", astor + "astor_output.json#2 Shop-7 !"},
		},
		"Astor, stopped before its report": {
			map[string]string{astor + "src/variant-4/patch.diff": diff, astor + "src/variant-4_f/patch.diff": diff, astor + "src/default/Till.java": "class Till {}"},
			[]string{astor + "src/variant-4/patch.diff Shop-7"},
		},
		"Arja": {
			map[string]string{
				"out/Arja_Defects4J_Shop_7/patches_abcd/Patch_1.txt": edits, "out/Arja_Defects4J_Shop_7/patches_abcd/Patch_2.txt": edits,
				"out/Arja_Defects4J_Shop_7/patches_abcd/Patch_2/diff": diff, "out/Arja_Defects4J_Shop_7/patches_abcd/Patch_2/patched/Till.java": "class Till {}",
			},
			[]string{"out/Arja_Defects4J_Shop_7/patches_abcd/Patch_1.txt Shop-7", "out/Arja_Defects4J_Shop_7/patches_abcd/Patch_2/diff Shop-7"},
		},
		"RepairThemAll": {
			map[string]string{all + "result.json": withDiff("{\n\"patches\": [{\"patch\": DIFF}]}"), all + "detailed-result.json": withDiff(`{"patches": [{"diff": DIFF}]}`), all + "repair.log": diff},
			[]string{all + "result.json#1 Shop-7"},
		},
		"AutoCodeRover": {
			map[string]string{
				rover + "extracted_patch_1.diff": diff, rover + "developer_patch.diff": diff, rover + "agent_patch_raw_1": diff, rover + "problem_statement.txt": diff,
				rover + "meta.json": withDiff(`{"patch": DIFF}`), "out/predictions_for_swebench.json": withDiff(`[{"model_patch": DIFF}]`),
			},
			[]string{rover + "extracted_patch_1.diff shop__shop-7"},
		},
		"SWE-agent, two runs": {
			map[string]string{
				"out/a/preds.json":                     withDiff(`{"shop__shop-7": {"model_name_or_path": "m", "model_patch": DIFF}}`),
				"out/a/shop__shop-7/shop__shop-7.pred": prediction, "out/a/shop__shop-7/shop__shop-7.traj": trajectory, "out/a/shop__shop-7/shop__shop-7.patch": diff,
				"out/a/shop__shop-8/shop__shop-8.traj": `{"info": {}}`,
				"out/b/shop__shop-7/shop__shop-7.traj": trajectory, "out/b/shop__shop-7/shop__shop-7.patch": diff,
			},
			[]string{"shop__shop-7:m shop__shop-7", "out/a/shop__shop-8/shop__shop-8.traj shop__shop-8 !", "out/b/shop__shop-7/shop__shop-7.traj shop__shop-7"},
		},
		"mini-SWE-agent": {
			map[string]string{"out/shop__shop-7/shop__shop-7.traj.json": trajectory},
			[]string{"out/shop__shop-7/shop__shop-7.traj.json shop__shop-7"},
		},
		"OpenHands": {
			map[string]string{
				"out/output.jsonl": handsRow, "out/output.critic_attempt_1.jsonl": handsRow, "out/output.swebench.jsonl": prediction,
				"out/eval_outputs/shop__shop-7/patch.diff": diff, "out/metadata.json": `{"agent_class": "CodeActAgent"}`,
			},
			[]string{"shop__shop-7 shop__shop-7"},
		},
		"a submission to SWE-bench": {
			map[string]string{
				"out/all_preds.jsonl": prediction + "\n" + prediction, "out/trajs/shop__shop-7.md": diff,
				"out/logs/shop__shop-7/patch.diff": diff, "out/logs/shop__shop-7/eval.sh": "", "out/logs/shop__shop-7/test_output.txt": diff,
			},
			[]string{"shop__shop-7:m shop__shop-7", "shop__shop-7:m#2 shop__shop-7"},
		},
		"loose files": {
			map[string]string{
				"out/A.DIFF": diff, "out/bad.patch": "words", "out/3.txt": diff, "out/4.txt": "words", "out/notes.md": "words", "out/README.md": diff, "out/report.md": diff,
				"out/.git/x.diff": diff, "out/config.json": `{"a": 1}`, "out/bugs.jsonl": withDiff(`{"instance_id": "x", "problem_statement": "y", "patch": DIFF}`),
				"out/Shop/7/a.diff": diff, "out/patch1-Shop-7-ACS.patch": diff,
			},
			[]string{"out/3.txt", "out/A.DIFF", "out/bad.patch !", "out/patch1-Shop-7-ACS.patch Shop-7", "out/4.txt !", "out/Shop/7/a.diff Shop-7"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, test.files)
			if got := summary(gather(t, Sources{Paths: []string{"out", "out"}, Ignore: []string{"out/report.md"}})); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			t.Chdir(t.TempDir())
			var uploads []Upload
			for path, contents := range test.files {
				uploads = append(uploads, Upload{path, []byte(contents)})
			}
			if got := summary(gather(t, Sources{Uploads: uploads, Ignore: []string{"out/report.md"}})); !slices.Equal(got, test.want) {
				t.Errorf("uploaded: got %q, want %q", got, test.want)
			}
		})
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func lists() map[string]struct {
	input string
	want  []string
} {
	lines := withDiff(`{"id": "a", "bug": "B", "diff": DIFF}` + "\n\n" + `{"id": 2, "bug": 7, "diff": DIFF}` + "\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(lines, "\n", "\r\n"))
	return map[string]struct {
		input string
		want  []string
	}{
		"lines":  {lines, []string{"a B", "2 7"}},
		"UTF-16": {utf16, []string{"a B", "2 7"}},
		"gzip":   {gzipped(lines), []string{"a B", "2 7"}},
		"bad rows": {
			withDiff(`{"id": "a", "diff": null}` + "\n" + `{"id": "b", "diff": ""}` + "\n{\"id\n" + `{"id": "c", "diff": 4}` + "\nnull\n" + `{"id": "d"}` + "\n" + `{"diff": DIFF}`),
			[]string{"a !", "b !", "-:3 !", "c !", "-:5 !", "d !", "-:7"},
		},
		"predictions": {
			withDiff(`[{"instance_id": "i", "model_name_or_path": "m", "model_patch": DIFF}, {"instance_id": "i", "model_name_or_path": "m", "model_patch": null}]`),
			[]string{"i:m i", "i:m#2 i !"},
		},
		"keyed predictions":      {withDiff(`{"j": {"model_patch": DIFF}, "i": {"model_name_or_path": "m", "model_patch": DIFF}}`), []string{"i:m i", "j j"}},
		"keyed, of another tool": {withDiff(`{"i": {"patch": DIFF}, "j": null}`), []string{"i i", "j j !"}},
		"one diff":               {"[PATCH] Fix it\n" + diff, []string{"-"}},
	}
}

func TestLists(t *testing.T) {
	for name, test := range lists() {
		if got := summary(gather(t, Sources{Paths: []string{"-"}, Stdin: strings.NewReader(test.input)})); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestFailuresOfTheWhole(t *testing.T) {
	packed := gzipped(strings.Repeat(withDiff(`{"diff": DIFF}`+"\n"), 100))
	writeFiles(t, map[string]string{"cut.jsonl.gz": packed[:len(packed)-9], "table.csv": "id;bug;diff\n1;2;3\n", "a.diff": diff, "bugs.jsonl": strings.Repeat("{}\n", 5000)})
	for want, sources := range map[string]Sources{
		"cut short":                {Paths: []string{"cut.jsonl.gz"}},
		"table.csv is not a list":  {Lists: []string{"table.csv"}},
		"bugs.jsonl is not a list": {Lists: []string{"bugs.jsonl"}},
		"typo.jsonl":               {Paths: []string{"a.diff"}, Lists: []string{"typo.jsonl"}},
		"typo.diff":                {Paths: []string{"typo.diff"}},
	} {
		if _, err := Gather(t.Context(), sources); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if got := summary(gather(t, Sources{Paths: []string{"typo.diff", "a.diff"}})); !slices.Equal(got, []string{"typo.diff !", "a.diff"}) {
		t.Errorf("a missing file among others gave %q", got)
	}
}

func TestSpoolOverflowsToDisk(t *testing.T) {
	s := spool{inMemory: spoolMemory - 10}
	defer s.close()
	var places []stored
	for i := range 5 {
		place, err := s.put(fmt.Appendf(nil, "item %d", i))
		if err != nil {
			t.Fatal(err)
		}
		places = append(places, place)
	}
	for i, place := range places {
		if got, err := s.get(place); err != nil || string(got) != fmt.Sprint("item ", i) || (place.data == nil) != (i > 0) {
			t.Errorf("item %d is %q, %v", i, got, err)
		}
	}
}

func TestSaveNeverOverwritesOrLeavesItsFolder(t *testing.T) {
	writeFiles(t, map[string]string{
		"one/p.diff": diff, "two/p.diff": diff + "+c();\n", "kept/p.diff": "mine",
		"rows.jsonl": withDiff(`{"id": "../../up", "bug": "..", "diff": DIFF}`),
	})
	for range 2 {
		set := gather(t, Sources{Paths: []string{"one/p.diff", "two/p.diff", "rows.jsonl"}})
		for _, c := range set.Candidates {
			if err := set.Save(c, "kept"); err != nil {
				t.Fatal(err)
			}
		}
	}
	want := map[string]string{"p.diff": "mine", "p~2.diff": diff, "p~3.diff": diff + "+c();\n", "_.._up.diff": diff}
	if entries, _ := os.ReadDir("kept"); len(entries) != len(want) {
		t.Errorf("saved %v", entries)
	}
	for name, contents := range want {
		if got, err := os.ReadFile(filepath.Join("kept", name)); string(got) != contents {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
}

func FuzzGather(f *testing.F) {
	for _, test := range lists() {
		f.Add([]byte(test.input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := Gather(t.Context(), Sources{Paths: []string{"-"}, Stdin: bytes.NewReader(data)})
		if err != nil {
			return
		}
		defer set.Close()
		for _, c := range set.Candidates {
			if parsed, err := set.Parse(c); c.ID == "" || !filepath.IsLocal(c.Name) || (parsed == nil) == (err == nil) {
				t.Errorf("candidate %+v gives %v, %v", c, parsed, err)
			}
		}
	})
}
