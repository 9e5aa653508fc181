package change_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"qtr/data/change"
	"qtr/data/patch"
	"qtr/internal/syntax"
)

var (
	libraryFiles = flag.Int("files", 3, "how many files of each toolchain's library to edit")
	otherLibrary = flag.String("library", "", "a folder of code to edit in place of the toolchains' libraries")
)

// A sample is a file to edit.
type sample struct {
	name, text string
	// ours is true for the samples that were written for this test.
	ours bool
}

// A claim is something that the language's own parser must agree with.
type claim struct {
	what, diff string
	// a and b are texts with the same syntax tree or, if b is empty, a is invalid.
	a, b string
	of   sample
}

// Whatever is called no change, the same change or a syntax error must be that to the language's own parser.
func TestRandomEditsAgreeWithTheLanguagesParser(t *testing.T) {
	for name, tools := range toolchains {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var claims []claim
			edits := 0
			for _, s := range samplesOf(t, tools, random) {
				places := 8
				if s.ours {
					places = 60
				}
				for range places {
					variants := editsAtOnePlace(s.text, random)
					claims, edits = append(claims, claimsOf(s, variants)...), edits+len(variants)
				}
			}
			counts := check(t, tools, claims)
			if t.Logf("%d edits: %v", edits, counts); len(counts) < 5 {
				t.Errorf("some kinds of claim were never made: %v", counts)
			}
		})
	}
}

func samplesOf(t *testing.T, tools toolchain, random *rand.Rand) (samples []sample) {
	isWanted := func(name string) bool { return slices.Contains(tools.extensions, path.Ext(name)) }
	ours, err := txtar.ParseFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range ours.Files {
		if isWanted(file.Name) {
			samples = append(samples, sample{file.Name, string(file.Data), true})
		}
	}
	library := tools.library(t)
	if *otherLibrary != "" {
		library = os.DirFS(*otherLibrary)
	}
	if library == nil {
		return samples
	}
	var names []string
	_ = fs.WalkDir(library, ".", func(name string, entry fs.DirEntry, err error) error { // What cannot be read is left out.
		if err == nil && isWanted(name) {
			if info, err := entry.Info(); err == nil && info.Size() > 1000 && info.Size() < 16_000 {
				names = append(names, name)
			}
		}
		return nil
	})
	for _, i := range random.Perm(len(names))[:min(len(names), *libraryFiles)] {
		if data, err := fs.ReadFile(library, names[i]); err == nil && !strings.Contains(string(data), "\r") {
			samples = append(samples, sample{name: path.Base(names[i]), text: string(data)})
		}
	}
	return samples
}

// anyToken knows no language, so it also cuts up strings and comments.
var anyToken = regexp.MustCompile(`\w+|[ \t]+|//|/\*|\*/|"""|(?s:.)`)

// editsAtOnePlace deletes, replaces and precedes one token. One more variant has a second edit nearby.
func editsAtOnePlace(text string, random *rand.Rand) (variants []string) {
	tokens := anyToken.FindAllString(text, -1)
	signs := []string{" ", " ", "  ", "\n", "\n", "\t", ";", ",", "(", "'", `"`, `\`, "f", "//", "#", "/* a */", "*/", "-"}
	edit := func(at int, with string) []string { return slices.Replace(slices.Clone(tokens), at, at+1, with) }
	at := random.IntN(len(tokens))
	replaced := edit(at, tokens[random.IntN(len(tokens))])
	twice := slices.Insert(slices.Clone(replaced), min(at+random.IntN(12), len(tokens)), signs[random.IntN(len(signs))])
	for _, variant := range [][]string{edit(at, ""), edit(at, signs[random.IntN(len(signs))]+tokens[at]), replaced, twice} {
		if edited := strings.Join(variant, ""); !slices.Equal(linesOf(edited), linesOf(text)) && !slices.Contains(variants, edited) {
			variants = append(variants, edited)
		}
	}
	return variants
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// diffOf writes the difference of two texts as one hunk with git's context.
func diffOf(name string, before, after []string, start func(int) int) *patch.Patch {
	var edit patch.Edit
	for edit.At < min(len(before), len(after)) && before[edit.At] == after[edit.At] {
		edit.At++
	}
	for len(before) > edit.At+edit.Removed && len(after) > edit.At+edit.Removed && before[len(before)-1-edit.Removed] == after[len(after)-1-edit.Removed] {
		edit.Removed++ // for now, the lines that are the same at the end
	}
	for _, line := range after[edit.At : len(after)-edit.Removed] {
		edit.Added = append(edit.Added, patch.Line{Op: patch.Added, Text: line})
	}
	edit.Removed = len(before) - edit.Removed - edit.At
	hunks := patch.Hunks(before, []patch.Edit{edit}, func(e patch.Edit) (int, int) { return start(max(0, e.At-3)), e.End() + 3 })
	return &patch.Patch{Files: []patch.File{{OldPath: name, NewPath: name, Hunks: hunks}}}
}

func claimsOf(s sample, variants []string) (claims []claim) {
	before := syntax.NewFile(s.name, linesOf(s.text))
	seen := map[string]string{}
	for _, variant := range variants {
		after := syntax.NewFile(s.name, linesOf(variant))
		fragment := diffOf(s.name, before.Lines(), after.Lines(), func(line int) int { return line })
		readings := map[string]*change.Change{
			"with the source": change.InSource(diffOf(s.name, before.Lines(), after.Lines(), before.CodeStart), []*change.Versions{{Before: before, After: after}}),
		}
		// A library may quote more code in a string than a diff shows, and then nothing in the diff tells.
		if hunk := fragment.Files[0].Hunks[0]; s.ours || before.CodeStart(hunk.OldStart+len(hunk.Lines)-2) >= hunk.OldStart-1 {
			readings["from the diff"] = change.Of(fragment)
		}
		for how, c := range readings {
			if other, found := seen[how+c.Key()]; c.Empty() {
				claims = append(claims, claim{"no change " + how, fragment.String(), s.text, variant, s})
			} else if found {
				claims = append(claims, claim{"same " + how, fragment.String(), other, variant, s})
			}
			seen[how+c.Key()] = variant
		}
		if after.NewFault(before) > 0 {
			claims = append(claims, claim{"syntax error", fragment.String(), variant, "", s})
		}
	}
	return claims
}

// check asks the parser, and counts the claims of each kind.
func check(t *testing.T, tools toolchain, claims []claim) map[string]int {
	dir, places := t.TempDir(), map[string]int{}
	var files []string
	for _, c := range claims {
		for _, text := range []string{c.a, c.b, c.of.text} {
			if _, found := places[text]; !found && text != "" {
				places[text], files = len(files), append(files, filepath.Join(dir, fmt.Sprint("f", len(files), path.Ext(c.of.name))))
				if err := os.WriteFile(files[len(files)-1], []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	trees, counts := tools.parse(t, files), map[string]int{}
	for _, c := range claims {
		want := invalid
		if c.b != "" {
			want = trees[places[c.b]]
		}
		switch isValid := trees[places[c.of.text]] != invalid; {
		case !isValid && c.of.ours:
			t.Fatalf("%s is not valid", c.of.name)
		case !isValid:
			continue
		case trees[places[c.a]] != want:
			t.Errorf("the parser disagrees with %q for\n%s", c.what, c.diff)
		}
		counts[c.what]++
	}
	return counts
}
