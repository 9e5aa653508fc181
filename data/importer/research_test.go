package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/internal/git/gittest"
)

// researchFiles are laid out as in the six repositories.
func researchFiles() map[string]string {
	panther := func(tool, label string) string {
		return pantherPatches + "/" + tool + "/" + label + "/Lang/7/patch1-Lang-7_" + tool + "/patch1-Lang-7/" + tool + "/patch1-Lang-7_" + tool + ".patch"
	}
	return map[string]string{
		"framework/projects/Lang/active-bugs.csv":     "bug.id,report.id\n7,LANG-822\n",
		"framework/projects/Lang/patches/7.src.patch": calling("bug"),
		"framework/projects/Lang/trigger_tests/7":     "--- a.CartTest::total\nError\n",
		"framework/projects/Lang/lib/large.jar":       "unwanted",
		libroReports + "/Lang-7.json":                 `{"issue_id": "9", "title": "#9 Two signs\n<small>", "description": "<p>a &lt; b</p>"}`,
		d4cTests:                                      "slug,path,method_name,test_method\nLang_7,/x/a/CartTest.java,total,void total() {}\n",
		panther("Arja", "Correct"):                    calling("arja"),
		panther("Kali", "Correct"):                    calling("kali"),
		panther("Kali", "Incorrect"):                  calling("twin"),
		panther("Developer", "Correct"):               calling("copy"),
		"Patches/NFL/TBar/Lang-7_P/Patch_1_1.txt":     calling("tbar"),
		"data/" + reportsName:                         `{"lang-7": ["Another title", "None"], "oak-002c5845": ["Oak", "None"]}`,
		"data/" + messagesName:                        `{"lang-7": "Reject two signs"}`,
		"data/" + generatedName: `{"patch1-lang-7_Arja_PatchNaturalness": "a", "patch1-lang-7_Kali_PatchNaturalness": "b",
			"patch1-lang-7_Developer_PatchNaturalness": "c", "patch2-oak-002c5845_Kali_PatchNaturalnessYe": "d"}`,
	}
}

func TestResearchFromAMirror(t *testing.T) {
	repo, mirror := gittest.New(t), t.TempDir()
	pinned := repo.Commit("Publish", researchFiles())
	repo.Commit("Move on", map[string]string{"framework/projects/Lang/active-bugs.csv": "changed"})
	repo.Git("config", "uploadpack.allowFilter", "true")
	sources := slices.Clone(researchSources)
	for i := range sources {
		sources[i].commit = pinned
		link := filepath.Join(mirror, sources[i].repository)
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(repo.Dir, link); err != nil {
			t.Fatal(err)
		}
	}
	for _, address := range []string{mirror, "file://" + mirror + "/{owner}/{name}/.git"} {
		dir := t.TempDir()
		c, _ := imported(t, func(b *curate.Builder) error {
			if err := fetchResearch(t.Context(), b, dir, address, sources); err != nil {
				return err
			}
			return fetchResearch(t.Context(), b, dir, t.TempDir(), sources) // A second run needs no mirror, and adds nothing.
		})
		if bug := c.Bug("Lang-7"); bug.Title != "Two signs" || bug.Description != "a < b" || bug.FailingTests[0].Source != "void total() {}" {
			t.Errorf("got %+v", bug)
		}
		var got []string
		for _, pair := range c.Pairs {
			hasDiff := slices.ContainsFunc(c.Patches, func(row *corpus.Patch) bool { return slices.Contains(row.QuatrainIDs, pair.ID) })
			got = append(got, strings.TrimSpace(strings.Join([]string{pair.Tool, string(pair.Label), map[bool]string{true: "diff"}[hasDiff], pair.Message}, " ")))
		}
		if want := []string{"Arja correct diff", "Developer correct diff Reject two signs", "Kali incorrect"}; !slices.Equal(got, want) || len(c.Patches) != 5 {
			t.Errorf("got %q and %d patches", got, len(c.Patches))
		}
		if unwanted, _ := filepath.Glob(filepath.Join(dir, "sources/*/framework/projects/Lang/lib")); unwanted != nil {
			t.Errorf("fetched %v", unwanted)
		}
		if note, err := os.ReadFile(filepath.Join(dir, researchNote)); err != nil || !strings.Contains(string(note), "coinse/libro") {
			t.Errorf("got %q, %v", note, err)
		}
	}
}
