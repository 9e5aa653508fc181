package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter/tree-sitter-rust/bindings/go"
)

var rust = Table{
	Name:       "Rust",
	Extensions: ".rs",
	Grammar:    func(string) unsafe.Pointer { return grammar.Language() },
	Functions:  "function_item",
	Types:      "struct_item enum_item union_item trait_item impl_item mod_item",
	Imports:    "use_declaration extern_crate_declaration",

	Layout: Semicolons,
	Keywords: "if else for while loop return break continue match in as let mut ref const static fn struct enum trait impl mod use pub " +
		"type where unsafe async move dyn extern true false None",
	Modifiers:      "pub async unsafe extern",
	SoftKeywords:   "crate union raw safe auto gen macro",
	NamesInARow:    1,
	Operators:      arithmetic + " && || -> => :: .. ..= ...",
	Quotes:         []Quote{{Mark: `"`, Multiline: true}, {Mark: "'"}},
	NestedComments: true,
	// A doc comment is an attribute: macros read it, and its examples are tests.
	Directives: Directives{Starts: &Pattern{source: `^//[/!~@]|^/\*[*!]`}},

	TestFiles: "tests *_test *_tests",
	Tests: &Tests{
		Declaration: &Pattern{source: `^# ?\[(\w+::)*(test|rstest|test_case)\b`},
		Assertion:   &Pattern{source: `\b(prop_)?assert\w*[!(]|\.assert\(`},
		Skip:        &Pattern{source: `^# ?!?\[(ignore|should_panic|cfg_attr\(.*\bignore|cfg\((any\(\)|FALSE|false|feature = ""|not\(test\))\))`},
		Detection:   &Pattern{source: `\bcfg!\((not\()?test\)|^# \[cfg\(not\(test\)`},
	},
	Traces: []*Trace{{
		Marks:    ".rs:",
		Frame:    &Pattern{source: `\d+: (?:0x\w+ - )?(?P<owner>\S.*?)::(?P<function>\w+)(?:::\{\{closure\}\})*(?:::h[0-9a-f]{16})?\s*\n\s+at (?P<file>\S+\.rs):(?P<line>\d+)(?::\d+)?`},
		TwoLines: true,
		Library:  &Pattern{source: `^/rustc/`},
	}, {
		Marks: ".rs:",
		Frame: &Pattern{source: `panicked at (?P<file>\S+\.rs):(?P<line>\d+):\d+`},
	}},
}
