package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Version is a release number, read the same from "v1.2.3", "REL_1_2_3" and "1.2.3.Final".
type Version struct {
	Numbers [5]int
	// stage is below 0 for what comes before the release, from alphas to candidates; step numbers those.
	stage, step int
}

// A Release is a tag that names a version.
type Release struct {
	Version
	Tag    string
	Commit int
}

var stages = [...][]string{{"dev", "snapshot", "pre", "bp"}, {"a", "alpha"}, {"b", "beta"}, {"m", "milestone", "pr"}, {"rc", "cr"}}

// ParseVersion reads a version or a tag's name. It needs two numbers at least.
func ParseVersion(name string) (Version, bool) {
	var tokens []string
	name = strings.ToLower(name)
	for start := 0; start < len(name); {
		digits := unicode.IsDigit(rune(name[start]))
		end := start
		for end < len(name) && (digits && unicode.IsDigit(rune(name[end])) || !digits && 'a' <= name[end] && name[end] <= 'z') {
			end++
		}
		if end > start {
			tokens = append(tokens, name[start:end])
		}
		start = max(end, start+1)
	}
	var version Version
	count := 0
	for i, token := range tokens {
		number, err := strconv.Atoi(token)
		switch {
		case err == nil && count < len(version.Numbers):
			version.Numbers[count] = number
			count++
		case count < 2:
			version, count = Version{}, 0 // So far it was the product's name, such as log4j.
		case token == "final" || token == "release" || token == "ga":
			return version, true
		default:
			version.stage = -len(stages) - 1
			if stage := slices.IndexFunc(stages[:], func(words []string) bool { return slices.Contains(words, token) }); stage >= 0 {
				version.stage = stage - len(stages)
			}
			if i+1 < len(tokens) {
				version.step, _ = strconv.Atoi(tokens[i+1]) // A word counts as 0.
			}
			return version, true
		}
	}
	return version, count >= 2
}

// Final reports whether the version is a release proper.
func (v Version) Final() bool { return v.stage == 0 }

// SameSeries reports whether two versions share their first two numbers.
func (v Version) SameSeries(other Version) bool {
	return slices.Equal(v.Numbers[:2], other.Numbers[:2])
}

// Compare orders versions.
func (v Version) Compare(other Version) int {
	return cmp.Or(slices.Compare(v.Numbers[:], other.Numbers[:]), cmp.Compare(v.stage, other.stage), cmp.Compare(v.step, other.step))
}

// ReleaseAt returns the release whose tag points to the commit with a hash, or nil.
func (x *Index) ReleaseAt(id string) *Release {
	if i := slices.IndexFunc(x.Releases, func(r Release) bool { return x.ID(r.Commit) == id }); i >= 0 {
		return &x.Releases[i]
	}
	return nil
}

// findReleases reads the tags. Where a version has several, the shortest stands for it.
func (x *Index) findReleases() []Release {
	releases := []Release{}
	family := func(tag string) string {
		return strings.ToLower(strings.Trim(tag[:strings.IndexAny(tag, "0123456789")], "-_.v"))
	}
	families := map[string]int{}
	for i, ref := range parseRefs(x.refs) {
		tag, isTag := strings.CutPrefix(ref.name, "refs/tags/")
		if !isTag || x.tagged[i] == None {
			continue
		}
		// "krb5-1.2" and "LIBXML2_2_6" start with a name that ends in a digit, but "FILE5_09" and "v1_2" with a version.
		version, ok := ParseVersion(tag)
		if cut := strings.IndexAny(tag, "-_"); cut > 2 && unicode.IsLetter(rune(tag[cut-2])) && !strings.Contains(tag[:cut], ".") {
			if rest, isVersion := ParseVersion(tag[cut:]); isVersion {
				version = rest
			}
		}
		if ok {
			releases = append(releases, Release{version, tag, int(x.tagged[i])})
			families[family(tag)]++
		}
	}
	// A rare prefix marks a side product or a bookmark, such as "api/v1.2" or "CVE-2021-3541".
	rare := len(releases) / 12
	releases = slices.DeleteFunc(releases, func(r Release) bool { return family(r.Tag) != "" && families[family(r.Tag)] <= rare })
	slices.SortFunc(releases, func(a, b Release) int {
		return cmp.Or(a.Compare(b.Version), cmp.Compare(len(a.Tag), len(b.Tag)), cmp.Compare(a.Tag, b.Tag))
	})
	return slices.CompactFunc(releases, func(a, b Release) bool { return a.Version == b.Version })
}

// FirstReleases returns the tag of each commit's first final release, lowest first and without repeats.
func (x *Index) FirstReleases(commits []int) []string {
	var releases []int32
	for _, commit := range commits {
		if release := x.Place(commit).Release; release != None {
			releases = append(releases, release)
		}
	}
	var tags []string
	for _, release := range slices.Compact(slices.Sorted(slices.Values(releases))) {
		tags = append(tags, x.Releases[release].Tag)
	}
	return tags
}
