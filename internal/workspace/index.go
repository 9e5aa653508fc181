package workspace

import (
	"path"
	"slices"
	"strings"
)

// An index lists a tree's files by their base names.
type index map[string][]string

func newIndex(paths []string) index {
	byName := index{}
	for _, each := range paths {
		byName[path.Base(each)] = append(byName[path.Base(each)], each)
	}
	return byName
}

// find returns the files that a diff's path may mean, the likeliest first. Tools put
// a scratch folder before the true path, or start it at the source folder, or both.
func (x index) find(name string) []string {
	if stem, ok := strings.CutSuffix(name, "java"); ok && path.Ext(name) == "" {
		name = stem + ".java" // Astor loses the dot.
	}
	wanted := strings.Split(strings.TrimPrefix(name, "/"), "/")
	isElsewhere := path.IsAbs(name) || wanted[0] == ".." || strings.Contains(wanted[0], ":")
	var found []string
	best := 0
	for _, each := range x[path.Base(name)] {
		parts := strings.Split(each, "/")
		shared := sharedTail(wanted, parts)
		if shared < best || shared != len(wanted) && shared != len(parts) && (!isElsewhere || shared < 2) {
			continue
		}
		if shared > best {
			found, best = nil, shared
		}
		found = append(found, each)
	}
	// Among equals, the shallowest is the source and the others are copies in a tool's output.
	slices.SortStableFunc(found, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return found
}

func sharedTail(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
