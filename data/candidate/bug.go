package candidate

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// toolLayouts match the paths of TBar, Astor, RepairThemAll, AutoCodeRover and SWE-agent. The groups, joined by hyphens, are the bug.
	toolLayouts = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`/(?:Fixed|PartiallyFixed|Unfixed)Bugs/([^/]+)_(\d+)/[^/]+$`),
			regexp.MustCompile(`/AstorMain-(?:([A-Za-z]+)_(\d+)|([^/]+))/`),
			regexp.MustCompile(`/([^/]+)/(\d+)/[^/]+/\d+/(?:detailed-)?result\.json$`),
			regexp.MustCompile(`/([^/]+)_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d/(?:output_\d+/)?extracted_patch_\d+\.diff$`),
			regexp.MustCompile(`/([^/]+__[^/]+-\d+)\.traj(?:\.json)?(?:\.gz)?$`),
		}
	})
	projectAndNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([A-Za-z]+)[-_]?(\d+)`) })
)

// layoutBug returns the bug that a tool's own folders name, spelt as Defects4J and SWE-bench spell it.
func layoutBug(path string) string {
	for _, layout := range toolLayouts() {
		if groups := layout.FindStringSubmatch(filepath.ToSlash(path)); groups != nil {
			return strings.Join(slices.DeleteFunc(groups[1:], func(group string) bool { return group == "" }), "-")
		}
	}
	return ""
}

// reportBeside finds the problem statement of an AutoCodeRover patch.
func reportBeside(d disk, path string) string {
	if !strings.HasPrefix(filepath.Base(path), "extracted_patch") {
		return ""
	}
	for _, dir := range []string{filepath.Dir(path), filepath.Join(filepath.Dir(path), "..")} {
		if report := filepath.Join(dir, problemStatement); exists(d, report) {
			return report
		}
	}
	return ""
}

// findBug returns the known bug that the candidate is for. A record or a tool's layout
// decides; for any other file, so does the innermost part of its path that names a bug.
func (c *Candidate) findBug(known func(id string) bool) (id string, ok bool) {
	names := []string{c.Bug}
	switch {
	case c.Bug == "":
		names = namesIn(c.path)
	case !c.Form.isRecord():
		names = append(names, namesIn(c.Bug)...)
	}
	for _, name := range names {
		if known(name) {
			return name, true
		}
		// Checkouts are called lang_7. Since Lang-7 and LANG-7 are different bugs, only one may be known.
		if !c.Form.isRecord() && name != "" && name == strings.ToLower(name) && !known(strings.ToUpper(name)) {
			if title := strings.ToUpper(name[:1]) + name[1:]; known(title) {
				return title, true
			}
		}
	}
	return c.Bug, false
}

// namesIn lists what might be a bug's id in a path: Lang-7/, Lang_7.diff, Lang/7/, patch1-Lang-7-ACS.patch.
func namesIn(path string) []string {
	var names []string
	parts := strings.Split(filepath.ToSlash(path), "/")
	for i, part := range slices.Backward(parts) {
		// A file that is only a number is numbered as a patch, not as a bug.
		stem := strings.TrimSuffix(part, filepath.Ext(part))
		if i < len(parts)-1 || strings.Trim(stem, "0123456789") != "" {
			names = append(names, part, stem)
		}
		if i > 0 && i < len(parts)-1 {
			names = append(names, parts[i-1]+"-"+part)
		}
		for _, groups := range projectAndNumber().FindAllStringSubmatch(part, -1) {
			names = append(names, groups[1]+"-"+groups[2])
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
