package patch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	maxFuzz = 2
	// searchEffort bounds the comparisons for each line of the file and of the hunks.
	// Only files of thousands of equal lines reach it.
	searchEffort = 200
)

// A finder looks for hunks in one file.
type finder struct {
	lines []string
	// views are the file under ever looser notions of an equal line.
	views []view
	// claimed marks the lines that earlier hunks remove.
	claimed []bool
	effort  int
}

type view struct {
	key    func(string) string
	keys   []string
	places map[string][]int
}

func newFinder(lines []string, java bool) *finder {
	views := []view{{key: func(line string) string { return line }}, {key: withoutSpace}}
	if java {
		views = append(views, view{key: withoutSpoonStyle})
	}
	return &finder{lines, views, make([]bool, len(lines)), searchEffort * len(lines)}
}

// withoutSpace also drops Latin-1's letters, which a patch and its file may encode differently.
func withoutSpace(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\ufeff' || r == unicode.ReplacementChar || r > unicode.MaxASCII && r <= unicode.MaxLatin1 {
			return -1
		}
		return r
	}, line)
}

var spoonStyle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:/\*|\*\s|\*/|\*$).*|//.*|[()]|\b(?:[a-z][a-z0-9_]*\.){2,}([A-Z])`)
})

// withoutSpoonStyle drops what Spoon changes when it prints Java: comments, brackets and package names.
func withoutSpoonStyle(line string) string {
	return withoutSpace(spoonStyle().ReplaceAllString(line, "$1"))
}

// view indexes the file on first use, which a hunk with true line numbers never needs.
func (f *finder) view(level int) *view {
	v := &f.views[level]
	if v.places == nil {
		v.keys, v.places = make([]string, len(f.lines)), map[string][]int{}
		for i, line := range f.lines {
			v.keys[i] = v.key(line)
			v.places[v.keys[i]] = append(v.places[v.keys[i]], i)
		}
	}
	return v
}

// A trimmed is a hunk's body without some outer context, of which skipped lines were at its top.
type trimmed struct {
	lines   []Line
	skipped int
}

// trimContext leaves at least one line of context on each side that has any.
func trimContext(lines []Line, fuzz int) trimmed {
	top := 0
	for top < fuzz && len(lines) > 1 && lines[0].Op == Context && lines[1].Op == Context {
		lines, top = lines[1:], top+1
	}
	for range fuzz {
		if n := len(lines); n > 1 && lines[n-1].Op == Context && lines[n-2].Op == Context {
			lines = lines[:n-1]
		}
	}
	return trimmed{lines, top}
}

func oldSide(lines []Line) []Line {
	return slices.DeleteFunc(slices.Clone(lines), func(line Line) bool { return line.Op == Added })
}

// place returns where the best match of the hunk starts, and the part of the hunk that matched.
func (f *finder) place(hunk Hunk, near int) (at int, body trimmed, ok bool) {
	body = trimmed{hunk.Lines, 0}
	old := oldSide(hunk.Lines)
	f.effort += searchEffort * len(old)
	if len(old) == 0 && hunk.OldStart == 0 && len(f.lines) > 0 {
		return 0, body, false
	}
	if f.matches(f.lines, old, near) {
		return near, body, true
	}
	for fuzz := range maxFuzz + 1 {
		body = trimContext(hunk.Lines, fuzz)
		for level := range f.views {
			wanted := oldSide(body.lines)
			for i := range wanted {
				wanted[i].Text = f.views[level].key(wanted[i].Text)
			}
			// Blank lines and braces are everywhere, so alone they prove little.
			if (fuzz > 0 || level > 1) && !slices.ContainsFunc(wanted, hasWord) {
				continue
			}
			if at, ok := f.search(f.view(level), wanted, near+body.skipped); ok {
				return at, body, true
			}
		}
	}
	return 0, body, false
}

func hasWord(line Line) bool { return strings.ContainsFunc(line.Text, unicode.IsLetter) }

// search tries the places of the hunk's rarest line, the nearest first.
func (f *finder) search(v *view, wanted []Line, near int) (int, bool) {
	if len(wanted) == 0 {
		return 0, false
	}
	anchor := 0
	for i, line := range wanted {
		if len(v.places[line.Text]) < len(v.places[wanted[anchor].Text]) {
			anchor = i
		}
	}
	places, target := v.places[wanted[anchor].Text], near+anchor
	below, _ := slices.BinarySearch(places, target)
	for above := below - 1; (above >= 0 || below < len(places)) && f.effort > 0; {
		var at int
		if above < 0 || below < len(places) && places[below]-target <= target-places[above] {
			at, below = places[below]-anchor, below+1
		} else {
			at, above = places[above]-anchor, above-1
		}
		if f.matches(v.keys, wanted, at) {
			return at, true
		}
	}
	return 0, false
}

func (f *finder) matches(keys []string, wanted []Line, at int) bool {
	f.effort--
	if at < 0 || at+len(wanted) > len(keys) {
		return false
	}
	for i, line := range wanted {
		f.effort--
		if keys[at+i] != line.Text || line.Op == Removed && f.claimed[at+i] {
			return false
		}
	}
	return true
}

func (f *finder) claim(edit Edit) {
	for i := edit.At; i < edit.End(); i++ {
		f.claimed[i] = true
	}
}

// explain says why a hunk was not found.
func (f *finder) explain(hunk Hunk) string {
	old := oldSide(hunk.Lines)
	if len(old) == 0 {
		return "has no context, and no line number inside the file"
	}
	loose := f.view(1)
	for _, op := range []Op{Removed, Context} {
		for _, line := range old {
			if line.Op == op && hasWord(line) && loose.places[loose.key(line.Text)] == nil {
				return fmt.Sprintf("expects the line `%s`, which the file lacks", shorten(strings.TrimSpace(line.Text)))
			}
		}
	}
	return "expects lines that do not stand together in the file"
}
