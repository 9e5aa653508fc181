package terms

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A weakness is a family of flaws that are repaired alike.
type weakness struct {
	name string
	cwes []int
	// phrases, parted by "|", are how advisories speak of it.
	phrases string
	// repairs are the words of the messages and the code that mend it.
	repairs string
}

var weaknesses = [...]weakness{
	{"out-of-bounds memory access", []int{119, 120, 121, 122, 124, 125, 126, 129, 131, 170, 193, 787, 788, 805, 823},
		"buffer over|out-of-bound|out of bound|over-read|overread|off-by-one|memory corruption|heap overflow|buffer under|invalid read|invalid write",
		"overflow overread overrun bounds oob length len size sizeof buffer truncated trunc remaining"},
	{"use of freed memory", []int{415, 416, 672, 825}, "after-free|after free|double free|double-free|dangling", "free uaf dangling destroy null refcount"},
	{"null dereference", []int{476, 690, 824}, "null pointer|null deref|nil pointer|segmentation fault", "null nil dereference segfault crash npe"},
	{"memory leak", []int{401, 404, 772}, "memory leak", "leak free destroy relinquish release close"},
	{"arithmetic error", []int{189, 190, 191, 369, 680, 681, 682}, "integer over|integer under|by zero|by-zero|signedness", "overflow underflow integer max unsigned cast zero divide division"},
	{"uninitialised memory", []int{457, 665, 908, 909}, "uninitiali", "uninitialized initialize memset calloc zero"},
	{"resource exhaustion", []int{399, 400, 407, 674, 770, 789, 834, 835, 1333}, "infinite loop|consumption|exhaust|recursion|redos|regular expression|excessive|out of memory|bomb",
		"limit max maximum loop infinite recursion depth timeout dos redos regex exceed large eof"},
	{"cross-site scripting", []int{79, 80, 116}, "xss|cross-site scripting|cross site scripting|html injection", "xss escape sanitize htmlspecialchars htmlentities html encode purify csp"},
	{"SQL injection", []int{89, 943}, "sql injection", "sql injection query param quote escape prepared"},
	{"code or command injection", []int{74, 77, 78, 88, 94, 95, 917, 1321, 1336}, "command injection|code injection|arbitrary command|expression|template injection|prototype pollution|shell",
		"injection shell sanitize quote escape exec eval unsafe exclude prototype pattern"},
	{"path traversal", []int{22, 23, 36, 59, 61, 73, 434}, "traversal|symlink|symbolic link|arbitrary file|file upload", "traversal path canonical normalize symlink realpath basename directory absolute"},
	{"request forgery", []int{352, 1021}, "csrf|cross-site request|cross site request|clickjack", "csrf xsrf token post crumb origin samesite nonce"},
	{"missing authorisation", []int{264, 266, 269, 275, 276, 284, 285, 639, 732, 862, 863}, "permission|access control|authoriz|privilege|access restriction",
		"permission authorize unauthorized access acl forbidden denied privilege role owner admin rbac"},
	{"weak authentication", []int{255, 287, 290, 294, 306, 307, 384, 521, 613, 620, 640}, "authentication|session fixation|session expir|password|brute",
		"authenticate auth login password session credentials token expire invalidate"},
	{"disclosure of secrets", []int{200, 201, 209, 212, 312, 319, 522, 532, 614, 668}, "sensitive|disclos|information leak|expos|credentials",
		"leak sensitive secret redact mask hide expose strip log password private"},
	{"unsafe deserialisation", []int{470, 502, 913}, "deserializ|serialization|gadget|pickle|unserializ", "deserialize serialize gadget blacklist whitelist denylist allowlist block illegal"},
	{"XML external entities", []int{611, 776, 827}, "xxe|external entit|entity expansion", "xxe entity external dtd doctype resolver secure"},
	{"unchecked URL", []int{601, 918}, "redirect|ssrf|server-side request", "redirect url host origin scheme ssrf location"},
	{"weak cryptography", []int{203, 208, 295, 297, 310, 326, 327, 330, 338, 345, 347}, "certificate|man-in-the-middle|timing|random|cryptograph|signature",
		"certificate cert verify tls ssl hostname random constant digest signature encrypt"},
	{"race condition", []int{362, 366, 367, 667}, "race condition|concurren|toctou", "race lock mutex synchronized atomic concurrent thread"},
	{"request smuggling", []int{93, 113, 436, 444}, "smuggling|crlf|response splitting|header injection", "smuggling header crlf chunked whitespace newline invalid token"},
}

func weaknessMark(i int) Marks { return 1 << (int(Cues) + i) }

// WeaknessesOf returns the kinds of weakness that CWE ids or an advisory's own words name.
func WeaknessesOf(cwes []string, text string) Marks {
	text = strings.ToLower(text)
	var marks Marks
	for i, weakness := range weaknesses {
		listed := slices.ContainsFunc(cwes, func(cwe string) bool {
			number, err := strconv.Atoi(strings.TrimPrefix(cwe, "CWE-"))
			return err == nil && slices.Contains(weakness.cwes, number)
		})
		if listed || slices.ContainsFunc(strings.Split(weakness.phrases, "|"), func(p string) bool { return strings.Contains(text, p) }) {
			marks |= weaknessMark(i)
		}
	}
	return marks
}

// Names returns the names of the weaknesses in the set.
func (m Marks) Names() []string {
	var names []string
	for i, weakness := range weaknesses {
		if m&weaknessMark(i) != 0 {
			names = append(names, weakness.name)
		}
	}
	return names
}

// Kinds yields 0, which stands for any flaw, and then the number of each weakness in the set, from 1.
func (m Marks) Kinds() iter.Seq[int] {
	return func(yield func(int) bool) {
		for kind := range len(weaknesses) + 1 {
			if (kind == 0 || m&weaknessMark(kind-1) != 0) && !yield(kind) {
				return
			}
		}
	}
}
