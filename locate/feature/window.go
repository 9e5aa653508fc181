package feature

import (
	"cmp"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/advisory"
	"qtr/locate/history"
)

// A Role is what an advisory says of a version.
type Role int

// The roles, from the most telling.
const (
	// Fixed: the fix is new in this version.
	Fixed Role = iota
	// LastAffected: the fix is new in the next one.
	LastAffected
	// Mentioned versions are usually affected, so the fix may be in the next one.
	Mentioned
	// Doubted is the other reading: the version said to be affected is the one that was fixed.
	Doubted
	roles
	// introduced versions say nothing of where the fix is.
	introduced
)

// A Window holds the commits that are in the release To and not in the release From.
type Window struct {
	Role Role
	// From and To are positions in the index's Releases. From may be None; so may To, for what is not yet released.
	From, To int
	Commits  int
}

// maxWindows lets each window have two bits of a Reach.
const maxWindows = 32

var (
	version = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\bv?\d+(?:\.\d+)+(?:[-.]?(?:rc|m|alpha|beta|b|a)[-.]?\d+|-\d+\b|\.x)?`)
	})
	versionList = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:\b(?:versions?|before|through|prior|earlier|to|and|or)\b[ ,]*)*(?:` + version().String() + `)[ ,]*`)
	})
	// A version's role is told by the words before it or, failing that, after it.
	saysFixed = []string{"before", "prior to", "fixed in", "patched in", "addressed in", "resolved in", "released in", "upgrade to", "update to", "fixed with", "earlier than", "older than", "below", "<", "patch in"}
	saysLast  = []string{"through", "up to", "including", " to", "<=", " -", "thru"}
	saysFirst = []string{"since", "from", "starting in", "starting with", "introduced in", "after", ">=", ">"}
	thenLast  = []string{"and earlier", "and prior", "or earlier", "and below", "and before", "and older", "or older"}
	thenFirst = []string{"through", "to ", "before", "prior to", "- ", "and later", "until"}
)

type claim struct {
	version history.Version
	role    Role
	// name is the version as the advisory spells it, and inProse says that it does so in the description.
	name    string
	inProse bool
}

// A FixedRelease is a version that an advisory gives as fixed.
type FixedRelease struct {
	Name string
	// Release is its position in the index's Releases, or None if no tag names it.
	Release int
}

// findFixedReleases passes over an untagged version in the prose, which may be another product's, if the record lists its own.
func findFixedReleases(x *history.Index, claims []claim) []FixedRelease {
	claims = slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.role != Fixed })
	listed := slices.ContainsFunc(claims, func(c claim) bool { return !c.inProse })
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		_, tagged := c.find(x)
		return listed && c.inProse && !tagged
	})
	slices.SortStableFunc(claims, func(a, b claim) int { return a.version.Compare(b.version) })
	var releases []FixedRelease
	for _, c := range slices.CompactFunc(claims, func(a, b claim) bool { return a.version == b.version }) {
		at, tagged := c.find(x)
		if !tagged {
			at = history.None
		}
		releases = append(releases, FixedRelease{c.name, at})
	}
	return releases
}

// untagged is the share of the fixed releases that no tag names.
func (q *Query) untagged() float32 {
	if len(q.FixedReleases) == 0 {
		return unknown
	}
	count := 0
	for _, release := range q.FixedReleases {
		count += int(Flag(release.Release == history.None))
	}
	return Share(count, len(q.FixedReleases))
}

func findClaims(x *history.Index, a *advisory.Advisory, prose string) []claim {
	claims := proseClaims(prose)
	add := func(name string, role Role) {
		if parsed, ok := history.ParseVersion(name); ok {
			claims = append(claims, claim{version: parsed, role: role, name: name})
		}
	}
	for _, span := range a.Ranges {
		add(span.Fixed, Fixed)
		add(span.LastAffected, LastAffected)
	}
	for _, name := range a.FixedVersions {
		add(name, Fixed)
	}
	for _, link := range a.Links() {
		if _, tag, ok := strings.Cut(link, "/releases/tag/"); ok {
			add(tag, Fixed)
		}
	}
	for _, id := range a.FixedCommits {
		if release := x.ReleaseAt(id); release != nil {
			claims = append(claims, claim{version: release.Version, role: Fixed, name: release.Tag})
		}
	}
	// Lists of affected versions have gaps, and only the end of each series tells of the fix.
	for _, last := range slices.Backward(lastListed(x, a.AffectedVersions)) {
		if !slices.ContainsFunc(claims, func(c claim) bool {
			return c.role <= LastAffected && c.version.SameSeries(last.version) && c.version.Compare(last.version) >= 0
		}) {
			claims = append(claims, last)
		}
	}
	return claims
}

func findWindows(x *history.Index, claims []claim) []Window {
	var windows []Window
	for _, c := range claims {
		windows = append(windows, c.windows(x)...)
	}
	// A list of affected versions has gaps. No fix lies in one, if a later affected release holds its end.
	for i, window := range windows {
		if window.Role == LastAffected && window.To != history.None && slices.ContainsFunc(windows, func(later Window) bool {
			return later.Role <= LastAffected && later.From >= window.To && x.Holds(x.Releases[later.From].Commit, x.Releases[window.To].Commit)
		}) {
			windows[i].Role = Doubted
		}
	}
	slices.SortFunc(windows, func(a, b Window) int { return cmp.Or(int(a.Role-b.Role), b.From-a.From, b.To-a.To) })
	windows = slices.Compact(windows)
	return windows[:min(len(windows), maxWindows)]
}

func proseClaims(prose string) []claim {
	var claims []claim
	role, end := Mentioned, 0
	for _, at := range version().FindAllStringIndex(prose, 100) {
		before := strings.ToLower(strings.TrimRight(prose[end:at[0]], " `:"))
		after := strings.ToLower(strings.TrimLeft(prose[at[1]:min(len(prose), at[1]+20)], " `"))
		name := prose[at[0]:at[1]]
		listed := end > 0 && slices.Contains([]string{"", "and", "or"}, strings.Trim(before, " ,`"))
		end = at[1]
		// A word or two may stand between, as in "before version 1.2" and "fixed in Tomcat 9.0.1".
		says := func(phrases []string, skip int) bool {
			for text := before; ; skip-- {
				if slices.ContainsFunc(phrases, func(p string) bool { return strings.HasSuffix(text, p) }) {
					return true
				}
				if cut := strings.LastIndexByte(text, ' '); skip > 0 && cut > 0 {
					text = text[:cut]
				} else {
					return false
				}
			}
		}
		then := func(phrases []string) bool {
			return slices.ContainsFunc(phrases, func(p string) bool { return strings.HasPrefix(after, p) })
		}
		switch {
		case then(thenLast):
			role = LastAffected
		case says(saysFixed, 0):
			role = Fixed
		case says(saysLast, 0):
			role = LastAffected
		case then(thenFirst):
			role = introduced
		case says(saysFixed, 3):
			role = Fixed
		case says(saysFirst, 1):
			role = introduced
		case says(saysLast, 1):
			role = LastAffected
		case !listed:
			role = Mentioned
		}
		if parsed, ok := history.ParseVersion(name); ok && role != introduced && !strings.HasSuffix(name, "x") {
			claims = append(claims, claim{parsed, role, name, true})
		}
	}
	return claims
}

// lastListed picks from a list of affected versions those whose next release is not on it.
func lastListed(x *history.Index, names []string) []claim {
	listed := map[history.Version]bool{}
	for _, name := range names {
		if parsed, ok := history.ParseVersion(name); ok {
			listed[parsed] = true
		}
	}
	var claims []claim
	for i, release := range x.Releases {
		if next := nextRelease(x, i); listed[release.Version] && (next == history.None || !listed[x.Releases[next].Version]) {
			claims = append(claims, claim{version: release.Version, role: LastAffected})
		}
	}
	return claims
}

// find returns where the version is, or would be, among the releases.
func (c claim) find(x *history.Index) (at int, tagged bool) {
	return slices.BinarySearchFunc(x.Releases, c.version, func(r history.Release, v history.Version) int { return r.Compare(v) })
}

func (c claim) windows(x *history.Index) []Window {
	at, tagged := c.find(x)
	inSeries := func(i int) bool { return 0 <= i && i < len(x.Releases) && x.Releases[i].SameSeries(c.version) }
	// A version without a tag is taken for its neighbour in the same series.
	if !tagged && c.role != Fixed {
		at--
	}
	if !inSeries(at) {
		// The tags stop short of the fixed version, so the fix can only follow the last of them.
		// A version far beyond them is another product's.
		if c.role == Fixed && at > 0 && (inSeries(at-1) || at == len(x.Releases) && c.version.Numbers[0] <= x.Releases[at-1].Numbers[0]+1) {
			return []Window{{Role: Fixed, From: at - 1, To: nextRelease(x, at-1)}}
		}
		return nil
	}
	own := Window{Role: Fixed, From: previousRelease(x, at), To: at}
	if c.role == Fixed {
		return []Window{own}
	}
	own.Role = Doubted
	return []Window{{Role: c.role, From: at, To: nextRelease(x, at)}, own}
}

// previousRelease finds the highest lower version that came earlier. For a final release it passes over prereleases.
func previousRelease(x *history.Index, of int) int {
	for i, release := range slices.Backward(x.Releases[:of]) {
		if release.Commit < x.Releases[of].Commit && (release.Final() || !x.Releases[of].Final()) {
			return i
		}
	}
	return history.None
}

// nextRelease is the mirror of previousRelease.
func nextRelease(x *history.Index, of int) int {
	for i := of + 1; i < len(x.Releases); i++ {
		if release := x.Releases[i]; release.Commit > x.Releases[of].Commit && (release.Final() || !x.Releases[of].Final()) {
			return i
		}
	}
	return history.None
}

// markWindows counts the windows' commits. Bit i of a commit's inside says that window i holds it, and of its before that the window's From does.
func markWindows(x *history.Index, windows []Window) (inside, before []uint32) {
	inside, before = make([]uint32, x.Len()), make([]uint32, x.Len())
	if len(windows) == 0 {
		return inside, before
	}
	sets := make([][]int, 2*maxWindows)
	var open uint32
	for i, window := range windows {
		if window.From != history.None {
			sets[maxWindows+i] = []int{x.Releases[window.From].Commit}
		}
		if window.To != history.None {
			sets[i] = []int{x.Releases[window.To].Commit}
		} else {
			open |= 1 << i
		}
	}
	reaches := x.Reach(sets...)
	for commit := range x.Commits() {
		reach := reaches[commit]
		before[commit] = uint32(reach >> maxWindows)
		if x.Place(commit).Release == history.None {
			reach |= uint64(open)
		}
		inside[commit] = uint32(reach) &^ before[commit]
		for mask := inside[commit]; mask != 0; mask &= mask - 1 {
			windows[bits.TrailingZeros32(mask)].Commits++
		}
	}
	return inside, before
}
