package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"qtr/data/corpus"
)

// A filing is what the place of a file in a research set says of it.
type filing struct {
	bug, tool string
	label     corpus.Label
	// name is such as "patch1", in the sets that number a tool's patches for a bug.
	name string
	// part numbers, from 1, the files that one patch was split into; whole is then the same for all of them.
	part  int
	whole string
}

// layouts match the end of a path. The first that matches decides.
var layouts = sync.OnceValue(func() (all []*regexp.Regexp) {
	const (
		label = `(?P<label>D?correct|Incorrect|D?overfitting|Wrong)`
		file  = `[^/]+$`
	)
	for _, layout := range []string{
		// Panther and Quatrain.
		`/(?P<tool>[^/]+)/(?P<label>Correct|Incorrect)/(?P<project>[^/]+)/(?P<number>\d+|[0-9a-f]{8})/(?P<patch>patch\d+)(?:#(?P<part>\d{1,4}))?(?:[-_./].*)?$`,
		// APR-Efficiency.
		`/(?P<tool>[^/]+)/(?P<bug>[a-z]+[-_]\d+)_(?P<label>[CP]) ?/` + file,
		// DRR, Wang et al. and Cache's small set.
		`/` + label + `/(?:(?P<tool>[^/]+)/)?(?:[^/]+/)?patch\d+-(?P<bug>[a-z]+-\d+)(?:[-.][^/]*)?$`,
		// Cache's large set, Shibboleth, and folders of one's own.
		`/` + label + `/(?:(?P<tool>[^/]+)/)?(?P<project>[a-z+]+)/(?P<number>\d+)/` + file,
		`/` + label + `/(?:(?P<tool>[^/]+)/)?(?P<bug>[^/]+)/` + file,
		`/(?P<bug>[^/]*\d[^/]*)/` + label + `/(?P<name>[^/]+)$`,
		`/` + label + `/(?P<bug>[^/]+?)(?:\.[a-z]+)?$`,
	} {
		all = append(all, regexp.MustCompile(`(?i)`+layout))
	}
	return all
})

var errNoLayout = errors.New("its path names no label and bug, as correct/BUG/FILE does")

// filingOf reads a path with forward slashes.
func filingOf(file string) (filing, error) {
	for _, layout := range layouts() {
		match := layout.FindStringSubmatch(file)
		if match == nil {
			continue
		}
		group := func(name string) string {
			if i := layout.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		// In set2/correct/Lang-7.diff the file names the bug, not the folder.
		if name := group("name"); researchBug(strings.TrimSuffix(name, path.Ext(name))).Benchmark != "" {
			continue
		}
		found := filing{bug: cmp.Or(group("bug"), group("project")+"-"+group("number")), tool: group("tool"), name: group("patch"), label: corpus.Incorrect}
		if slices.Contains([]string{"correct", "dcorrect", "c"}, strings.ToLower(group("label"))) {
			found.label = corpus.Correct
		}
		found.part, _ = strconv.Atoi(group("part")) // 0 for a whole patch.
		found.whole = fmt.Sprint(strings.TrimSuffix(file, match[0]), "/", found.tool, "/", found.label, "/", found.bug, "/", group("patch"))
		return found, nil
	}
	return filing{}, errNoLayout
}
