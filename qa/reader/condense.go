package reader

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/report"
	"qtr/internal/lang"
	"qtr/qa/observe"
)

const (
	// leadWords of a report are read as they stand; of the rest only the identifiers are.
	leadWords  = 48
	keptFrames = 3
	// longestName leaves out hashes and encoded data.
	longestName = 80
)

// noise is links, Jira's markup and the headings of issue templates.
var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`https?://\S+|\{(code|noformat|quote)[^}]*\}|^#{1,6} .{0,40}$`)
})

// condense returns the telling parts of a report, most telling first, since the encoder reads only
// the start: the title, the opening words, the frames nearest the failure, then the
// identifiers of the rest by how often they are named. A bug with no report is told by its failing tests.
func condense(bug *report.Report) string {
	body := bug.Description
	if strings.TrimSpace(bug.Title+body) == "" {
		for _, test := range observe.FirstTests(bug) {
			body += test.Name + "\n" + test.Message + "\n"
		}
	}
	prose, frames := readBody(body)
	lead := min(len(prose), leadWords)
	told := slices.Concat(names(bug.Title), prose[:lead], frames)
	return spellAll(slices.Concat(told, identifiers(prose[lead:], told), prose[lead:min(len(prose), 4*leadWords)]))
}

// readBody separates the words of a report, without repeated lines, from the nearest frames of its stack traces.
func readBody(body string) (prose, frames []string) {
	trace, body := lang.Frames(withoutComments(body))
	seen := map[string]bool{}
	for line := range strings.Lines(body) {
		if line = strings.TrimSpace(line); seen[line] {
			continue
		}
		if seen[line] = true; strings.ContainsAny(line, "/{#") {
			line = noise().ReplaceAllString(line, " ")
		}
		prose = append(prose, names(line)...)
	}
	for _, frame := range trace {
		file := path.Base(strings.ReplaceAll(frame.File, `\`, "/"))
		name := withoutPackage(cmp.Or(frame.Owner, strings.TrimSuffix(file, path.Ext(file))) + "." + frame.Function)
		if !frame.Library && len(frames) < keptFrames && !slices.Contains(frames, name) {
			frames = append(frames, name)
		}
	}
	prose = slices.DeleteFunc(prose, func(name string) bool { return len(name) > longestName && isASCII(name) })
	return prose, names(strings.Join(frames, " "))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
}

// withoutComments removes HTML comments, which hold the instructions of issue templates.
func withoutComments(body string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(body, "<!--")
		_, after, closed := strings.Cut(rest, "-->")
		if !closed {
			return kept.String() + body
		}
		kept.WriteString(before)
		body = after
	}
}

// identifiers returns the identifiers among words that are not already told, most frequent first.
func identifiers(words, told []string) []string {
	counts := map[string]int{}
	var found []string
	for _, word := range words {
		if counts[word]++; counts[word] == 1 && isCode(word) {
			found = append(found, word)
		}
	}
	for _, word := range told {
		counts[word] = 0
	}
	found = slices.DeleteFunc(found, func(word string) bool { return counts[word] == 0 })
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return found[:min(len(found), leadWords)]
}
