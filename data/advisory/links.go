package advisory

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	// commitLink covers GitHub, GitLab, Gitea, Bitbucket, cgit, gitweb and Gitiles.
	commitLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:/commits?/|/\+/|/changeset/|/commitdiff/|(?:commit|patch|commitdiff)\S*?(?:[?&;]|%3B)(?:id|h)=)([0-9a-f]{7,64})\b`)
	})
	revisionLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:svn|viewvc|viewcvs)\S*?(?:[?&;](?:rev|revision|r2)=|/r)(\d+)`)
	})
	hash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[0-9a-f]{7,64}\b`) })
	link = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`https?://[^\s<>"')\]]*[^\s<>"')\].,;]`)
	})
)

// Links returns the references and the addresses in the description.
func (a *Advisory) Links() []string {
	return append(link().FindAllString(a.plain(), -1), a.References...)
}

// Prose returns the description without its addresses, and with plain spaces for typographic ones and for marks outside ASCII.
func (a *Advisory) Prose() string { return link().ReplaceAllString(a.plain(), " ") }

func (a *Advisory) plain() string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || r > unicode.MaxASCII && !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return ' '
		}
		return r
	}, a.Description)
}

// LinkedCommits returns the hashes, which may be shortened, and the Subversion revisions that the advisory links.
func (a *Advisory) LinkedCommits() (hashes []string, revisions []int) {
	for _, address := range a.Links() {
		if match := commitLink().FindStringSubmatch(address); match != nil {
			hashes = append(hashes, strings.ToLower(match[1]))
		} else if match := revisionLink().FindStringSubmatch(address); match != nil {
			if revision, err := strconv.Atoi(match[1]); err == nil {
				revisions = append(revisions, revision)
			}
		}
	}
	return hashes, revisions
}

// Unlinked returns the advisory without anything that names a commit or a comparison, as it is before someone has found the fix.
func (a *Advisory) Unlinked() *Advisory {
	isHash := func(word string) bool {
		return strings.ContainsAny(word, "abcdef") && strings.ContainsAny(word, "0123456789")
	}
	hasHash := func(text string) bool { return slices.ContainsFunc(hash().FindAllString(text, -1), isHash) }
	namesCommit := func(address string) bool {
		return commitLink().MatchString(address) || revisionLink().MatchString(address) || strings.Contains(address, "/compare/") ||
			strings.Contains(address, "git") && hasHash(address)
	}
	drop := func(when func(string) bool) func(string) string {
		return func(text string) string {
			if when(text) {
				return ""
			}
			return text
		}
	}
	unlinked := *a
	unlinked.FixedCommits = nil
	unlinked.Description = hash().ReplaceAllStringFunc(link().ReplaceAllStringFunc(a.Description, drop(namesCommit)), drop(isHash))
	unlinked.References = slices.DeleteFunc(slices.Clone(a.References), namesCommit)
	// A Go pseudo-version ends in a commit's hash.
	unlinked.FixedVersions = slices.DeleteFunc(slices.Clone(a.FixedVersions), hasHash)
	unlinked.AffectedVersions = slices.DeleteFunc(slices.Clone(a.AffectedVersions), hasHash)
	unlinked.Ranges = slices.DeleteFunc(slices.Clone(a.Ranges), func(r Range) bool { return hasHash(r.Fixed) || hasHash(r.LastAffected) })
	return &unlinked
}
