package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter/tree-sitter-go/bindings/go"
)

var golang = Table{
	Name:       "Go",
	Extensions: ".go",
	Grammar:    func(string) unsafe.Pointer { return grammar.Language() },
	Functions:  "function_declaration method_declaration",
	Types:      "type_spec",
	Imports:    "package_clause import_declaration",

	Layout: LineEnds,
	Keywords: "if else for range return break continue fallthrough goto import switch select case default nil true false " +
		"package func var const type struct interface map chan go defer",
	NamesInARow: 2,
	Operators:   cOperators + " := <- &^ &^= ...",
	Quotes:      []Quote{{Mark: "`", Multiline: true, Raw: true}, {Mark: `"`}, {Mark: "'"}},
	Directives: Directives{
		Starts: &Pattern{source: `^//([a-z0-9]+:[a-z0-9]|(export|extern|line|sys|sysnb)\s| *\+[a-z]| import "| want )|^/\*line `},
		Holds:  "nolint|#nosec",
		// What an example must print, and the C of cgo.
		Blocks: `// Output:|//Output:|// output:|// Unordered output:|import "C"|#include|#cgo|#define`,
	},

	TestFiles: "*_test",
	Tests: &Tests{
		Declaration: &Pattern{source: `^func ?(\(.*\) )?(Test|Fuzz)\w*\(|\.Run\(.*func ?\(`},
		Assertion:   &Pattern{source: `\b(t|tb|b|f|c|T\(\))\.(Errorf?|Fatalf?|Fail|FailNow|Assert|Check)\(|\b(assert|require)\w*[.(]|\b(Expect|So|check[A-Z]\w*)\(|^(s|suite)\.(Equal|True|False|Nil|NotNil|NoError|Require)\w*\(`},
		Skip:        &Pattern{source: `\b(t|tb|b|f|c|T\(\))\.Skip(f|Now)?\(|^(Skip|[XP](It|Describe|Context))\(`},
		Detection:   &Pattern{source: `\btesting\.Testing\(\)|Lookup\("test\.\w+"\)|os\.Args.*"-?\.?test\.?\w*"`},
	},
	Traces: []*Trace{{
		Marks:    ".go:",
		Frame:    &Pattern{source: `(?m)^[ \t]*(?:created by )?(?P<owner>[\w./~%-]+?(?:\.\(\*?[\w\[\].]+\)|\.[A-Z]\w*)?)\.(?P<function>\w+)(?:\[\.\.\.\])?(?:\.func[\d.]+)?(?:\([^()]*\)| in goroutine \d+)?\s*\n\s+(?P<file>\S+\.go):(?P<line>\d+)(?: \+0x\w+)?`},
		TwoLines: true,
		Library:  &Pattern{source: `^(runtime|testing|reflect)\b`},
	}},
}
