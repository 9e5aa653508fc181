package terms

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// An ID is a name for a vulnerability or a ticket, in upper case: "CVE-2021-3449",
// "GHSA-4X7C-2W9R-M5QQ", "LANG-822" or, for an issue or pull request, "#571".
type ID string

// Term returns the id's hash.
func (id ID) Term() Term { return Hash(string(id)) }

// IsVulnerability reports whether the id is a CVE or GHSA id.
func (id ID) IsVulnerability() bool {
	return strings.HasPrefix(string(id), "CVE-") || strings.HasPrefix(string(id), "GHSA-")
}

// CVE returns the two numbers of a CVE id, and zeros for any other.
func (id ID) CVE() (year, number int) {
	if rest, ok := strings.CutPrefix(string(id), "CVE-"); ok {
		first, second, _ := strings.Cut(rest, "-")
		// IDs has checked the digits.
		year, _ = strconv.Atoi(first)
		number, _ = strconv.Atoi(second)
	}
	return year, number
}

// IDs yields the ids in a message or a URL, with repeats.
func IDs(text string) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for i := 1; i < len(text); i++ {
			if c := text[i]; c != '-' && !isDigit(c) || isDigit(text[i-1]) {
				continue
			}
			id, end := idAt(text, i)
			if id != "" && !yield(id) {
				return
			}
			i = max(i, end-1)
		}
	}
}

// idAt reads the id, if any, whose first hyphen or first digit is text[i].
func idAt(text string, i int) (id ID, end int) {
	if text[i] != '-' {
		end = skip(text, i, isDigit)
		before := strings.ToLower(text[max(0, i-14):i])
		if endsWord(text, end) && slices.ContainsFunc(ticketPrefixes, func(p string) bool { return strings.HasSuffix(before, p) }) {
			return ticket(text[i:end]), end
		}
		return "", end
	}
	start := i
	for start > 0 && isLower(text[start-1]|0x20) {
		start--
	}
	end = skip(text, i+1, isDigit)
	key := text[start:i]
	switch {
	case strings.EqualFold(key, "GHSA") && i+15 <= len(text) && text[i+5] == '-' && text[i+10] == '-':
		return ID(strings.ToUpper(text[start : i+15])), i + 15
	case end == i+1 || !endsWord(text, end):
		return "", i + 1
	case strings.EqualFold(key, "CVE"):
		if last := skip(text, end+1, isDigit); end-i == 5 && last-end > 4 {
			return ID("CVE" + text[i:end] + "-" + text[end+1:last]), last
		}
	case strings.EqualFold(key, "GH") || strings.EqualFold(key, "issue") || strings.EqualFold(key, "bug"):
		return ticket(text[i+1 : end]), end
	case len(key) > 1 && key == strings.ToUpper(key) && !slices.Contains(standards, key) && !strings.HasPrefix(text[end:], "-"):
		return ID(text[start:end]), end
	}
	return "", end
}

var (
	ticketPrefixes = []string{"#", "issues/", "issue/", "pull/", "merge_requests/", "reports/", "id=", "bug=", "bug ", "bz ", "issue ", "pr ", "ticket: ", "ticket/", "bug/", "bugs/", "&t=", "?t=", "crbug.com/"}
	// standards look like tracker keys.
	standards = []string{"UTF", "SHA", "ISO", "RFC", "CWE", "AES", "HTTP", "JSR", "MD", "UCS", "PKCS", "RC"}
)

func ticket(number string) ID {
	if number = strings.TrimLeft(number, "0"); len(number) < 2 {
		return "" // "#1" numbers a list or a stack frame more often than an issue.
	}
	return ID("#" + number)
}

func skip(text string, i int, while func(byte) bool) int {
	for i < len(text) && while(text[i]) {
		i++
	}
	return i
}

// endsWord tells the number of an id from the start of a version or a hash.
func endsWord(text string, end int) bool {
	dotted := end+1 < len(text) && text[end] == '.' && isDigit(text[end+1])
	return end == len(text) || !isLower(text[end]|0x20) && !dotted
}
