package terms

import (
	"sync"
)

// A Cue is a family of words that tells what a commit is for or what an edit does.
type Cue uint

// The cues.
const (
	Security Cue = iota
	Fault
	Fix
	Harden
	Credit
	Backport
	Revert
	Release
	Docs
	Test
	Tidy
	Feature
	Guard
	Bail
	Cues
)

var cueWords = [Cues]string{
	Security: "security vulnerability vulnerable vuln exploit attack attacker malicious cve ghsa advisory xss csrf ssrf xxe rce dos redos injection unsafe insecure untrusted hackerone huntr",
	Fault:    "overflow underflow overread overrun oob crash segfault leak corrupt fuzz fuzzer asan ubsan valgrind dereference uninitialized infinite bypass traversal malformed crafted invalid bounds",
	Fix:      "fix bug bugfix correct resolve",
	Harden:   "prevent avoid check validate sanitize escape restrict reject disallow forbid limit protect ensure harden enforce verify block deny require",
	Credit:   "reported discovered credit thanks found",
	Backport: "backport cherry picked",
	Revert:   "revert",
	Release:  "release bump version changelog prepare",
	Docs:     "doc docs documentation javadoc readme typo comment spelling translation",
	Test:     "test testcase flaky",
	Tidy:     "refactor cleanup rename unused style format whitespace warning lint chore simplify polish deprecate",
	Feature:  "feat feature support implement new introduce",
	Guard:    "if unless assert",
	Bail:     "return throw raise goto break abort error err exception fail",
}

// Marks is a set of cues and of kinds of weakness.
type Marks uint64

// Has reports whether the set holds a cue.
func (m Marks) Has(cue Cue) bool { return m&(1<<cue) != 0 }

// Weaknesses keeps only the kinds of weakness.
func (m Marks) Weaknesses() Marks { return m >> Cues << Cues }

var lexicon = sync.OnceValue(func() map[Term]Marks {
	marks := map[Term]Marks{}
	add := func(words string, mark Marks) {
		for _, term := range Of(words) {
			marks[term] |= mark
		}
	}
	for cue, words := range cueWords {
		add(words, 1<<cue)
	}
	for i, weakness := range weaknesses {
		add(weakness.repairs, weaknessMark(i))
	}
	return marks
})

// MarksOf returns the cues among the terms, and the weaknesses whose repairs use them.
func MarksOf(terms ...Term) Marks {
	var marks Marks
	known := lexicon()
	for _, term := range terms {
		marks |= known[term]
	}
	return marks
}

// Marked counts the terms that bear any of the marks.
func Marked(terms []Term, marks Marks) int {
	count := 0
	known := lexicon()
	for _, term := range terms {
		if known[term]&marks != 0 {
			count++
		}
	}
	return count
}

var filler = sync.OnceValue(func() []Term {
	return Of(`a an the and or of in on to for from by with via as at is are was were be been it its this that these those which who when where
		while if not no do does did has have had can could may might will would should also such other some any all there their they them we you
		but than then into through before after prior earlier later up aka due because allow allows remote attackers attacker cause vulnerability
		vulnerable issue discovered found version versions affected affects possibly unspecified impact vectors demonstrated related note lead
		leading result exists flaw crafted specially users advised upgrade workaround workarounds patched known github repository cve https http com www`)
})

// IsFiller reports whether a term says nothing of one advisory, since most have it.
func IsFiller(term Term) bool { return Has(filler(), term) }
