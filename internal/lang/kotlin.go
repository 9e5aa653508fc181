package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"
)

// Kotlin's stack traces are Java's.
var kotlin = Table{
	Name:       "Kotlin",
	Extensions: ".kt .kts",
	Grammar:    func(string) unsafe.Pointer { return grammar.Language() },
	Functions:  "function_declaration",
	Types:      "class_declaration object_declaration",
	Imports:    "package_header import",

	Layout: LineEnds,
	Keywords: "if else for while return break continue try finally class import do when catch throw this super null true false " +
		"public private protected internal override abstract suspend lateinit companion interface enum object package fun val var is in as typealias",
	Modifiers: "public private protected internal override abstract suspend lateinit companion enum open final data sealed inline " +
		"const operator infix tailrec external inner annotation value actual expect",
	SoftKeywords:   "by to until downTo step and or where vararg constructor",
	NamesInARow:    3,
	Operators:      "== != <= >= += -= *= /= %= && || ++ -- === !== -> :: ?. ?: !! .. ..<",
	Quotes:         []Quote{{Mark: `"""`, Multiline: true, Raw: true, Templates: true}, {Mark: `"`, Templates: true}, {Mark: "'"}, {Mark: "`", Raw: true}},
	NestedComments: true,
	Directives:     Directives{Holds: "ktlint-|spotless:|///usr/|//DEPS "},

	TestFiles: jvmTestFiles,
	Tests: &Tests{
		Declaration: &Pattern{source: jvmTest + `|\bfun test\w*\(|^(it|test|should)\(""\)`},
		Assertion:   &Pattern{source: jvmAssertion + `|\b(should[A-Z]\w*|coVerify\w*|expectThat)\b|\x60should `},
		Skip:        &Pattern{source: jvmSkip + `|^x(it|test|should|describe|context)\(|\.config\(.*\benabled = false`},
		Detection:   &Pattern{source: jvmDetection},
	},
}
