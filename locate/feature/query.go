package feature

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/advisory"
	"qtr/locate/history"
	"qtr/locate/terms"
)

// maxProse bounds what is read of a description; a longer one is mostly a log.
const maxProse = 16 << 10

// A Query is an advisory in the terms of a commit index.
type Query struct {
	Advisory *advisory.Advisory
	Index    *history.Index
	// Prose is the description without addresses, followed by the symbols that the record lists.
	Prose string
	// Words are the sorted terms of the prose, and Weights their rarity among commit messages.
	Words   []terms.Term
	Weights []float32
	// Symbols are the identifiers of several words, and Files the file names, in lower case.
	Symbols []terms.Term
	Files   []string
	// Names are the advisory's own ids, Tickets the issues that it refers to, and Related the other flaws that it mentions.
	Names, Tickets, Related []terms.Term
	Weaknesses              terms.Marks
	// Windows are where the advisory's versions place the fix.
	Windows []Window
	// FixedReleases are the versions that the advisory gives as fixed, lowest first.
	FixedReleases []FixedRelease

	// slots finds a word's position, plus 1, by its high bits; 0 rules a word out at once.
	slots   [1 << 12]uint16
	phrases []terms.Term
	// allWeight is the sum of Weights.
	allWeight float32
	// year and number are those of the CVE id, or 0.
	year, number int
}

var fileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w/-]*[A-Za-z0-9]\.[a-z][a-z0-9]{0,5}\b`) })

// proseOf returns what is read of an advisory's description, alone and followed by its symbols.
func proseOf(a *advisory.Advisory) (alone, withSymbols string) {
	clip := func(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxProse)], "") }
	alone = clip(a.Prose())
	return alone, alone + "\n" + clip(strings.Join(a.Symbols, " "))
}

func newQuery(x *history.Index, a *advisory.Advisory) *Query {
	prose, withSymbols := proseOf(a)
	q := &Query{Advisory: a, Index: x, Prose: withSymbols}
	q.Weaknesses = terms.WeaknessesOf(a.CWEs, prose)
	claims := findClaims(x, a, prose)
	q.Windows = findWindows(x, claims)
	q.FixedReleases = findFixedReleases(x, claims)
	unnumbered := version().ReplaceAllString(q.Prose, " ")
	sequence := terms.Append(nil, unnumbered)
	q.phrases = pairs(sequence)
	q.Words = terms.Set(slices.DeleteFunc(append(sequence, q.readIDs(prose)...), terms.IsFiller))
	for i, word := range slices.Backward(q.Words) {
		q.slots[word>>20] = uint16(i + 1)
	}
	for _, word := range terms.Words(unnumbered) {
		if term, compound := terms.Whole(word); compound && len(word) > 5 {
			q.Symbols = append(q.Symbols, term)
		}
	}
	q.Symbols = terms.Set(q.Symbols)
	for _, name := range fileName().FindAllString(unnumbered, 50) {
		q.Files = append(q.Files, strings.ToLower(strings.TrimLeft(name, "/")))
	}
	q.Files = slices.Compact(slices.Sorted(slices.Values(q.Files)))
	return q
}

// readIDs sorts out the advisory's ids. It returns their numbers, which turn up in the names of tests and release notes.
func (q *Query) readIDs(prose string) (numbers []terms.Term) {
	note := func(list *[]terms.Term, id terms.ID) {
		*list = append(*list, id.Term())
		if number := string(id[strings.LastIndexAny(string(id), "#-")+1:]); len(number) > 2 && len(numbers) < 100 {
			numbers = append(numbers, terms.Hash(number))
		}
	}
	for id := range terms.IDs(q.Advisory.ID + " " + strings.Join(slices.Concat(q.Advisory.Aliases, q.Advisory.Upstream), " ")) {
		if !id.IsVulnerability() {
			note(&q.Tickets, id)
			continue
		}
		note(&q.Names, id)
		if q.year == 0 {
			q.year, q.number = id.CVE()
		}
	}
	q.Names = terms.Set(q.Names)
	for id := range terms.IDs(prose + " " + strings.Join(q.Advisory.Links(), " ")) {
		switch {
		case terms.Has(q.Names, id.Term()):
		case strings.HasPrefix(string(id), "CVE-"):
			q.Related = append(q.Related, id.Term())
		default:
			note(&q.Tickets, id)
		}
	}
	q.Tickets, q.Related = terms.Set(q.Tickets), terms.Set(q.Related)
	return numbers
}

// Position returns where a term is in Words, or -1.
func (q *Query) Position(term terms.Term) int {
	slot := int(q.slots[term>>20])
	if slot == 0 {
		return -1
	}
	for i := slot - 1; i < len(q.Words) && q.Words[i] <= term; i++ {
		if q.Words[i] == term {
			return i
		}
	}
	return -1
}

// Weigh is how much of the advisory a set of terms has, rare words counting more.
func (q *Query) Weigh(set []terms.Term) float32 { return q.weigh(set, q.Weights) }

// weigh adds up the weights of the query's words in a set.
func (q *Query) weigh(set []terms.Term, weights []float32) (sum float32) {
	for _, term := range set {
		if i := q.Position(term); i >= 0 {
			sum += weights[i]
		}
	}
	return sum
}

// NamesFile says how exactly the advisory names a path: 3 with folders, 2 by its file name, 1 as a class or module, or 0.
func (q *Query) NamesFile(name string) int {
	base := path.Base(name)
	level := 0
	for _, file := range q.Files {
		if tail := len(name) - len(file); tail >= 0 && strings.EqualFold(name[tail:], file) && (tail == 0 || name[tail-1] == '/') && len(file) > len(base) {
			return 3
		} else if strings.EqualFold(path.Base(file), base) {
			level = 2
		}
	}
	if level == 0 && terms.Has(q.Symbols, terms.Hash(strings.TrimSuffix(base, path.Ext(base)))) {
		return 1
	}
	return level
}

// pairs returns the sorted hashes of neighbouring words, fillers aside.
func pairs(sequence []terms.Term) []terms.Term {
	var all []terms.Term
	var previous terms.Term
	for _, term := range sequence {
		if terms.IsFiller(term) {
			continue
		}
		if previous != 0 {
			all = append(all, previous*31+term)
		}
		previous = term
	}
	return terms.Set(all)
}
