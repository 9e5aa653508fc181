package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// TypeScript's stack traces are JavaScript's.
var typeScript = Table{
	Name:       "TypeScript",
	Extensions: ".ts .tsx .mts .cts",
	Grammar: func(extension string) unsafe.Pointer {
		if extension == ".tsx" {
			return grammar.LanguageTSX()
		}
		return grammar.LanguageTypescript()
	},
	Functions: ecmaFunctions,
	Types:     "class_declaration abstract_class_declaration interface_declaration enum_declaration internal_module",
	Imports:   "import_statement",

	Layout:       LineEnds,
	Keywords:     ecmaKeywords + " as interface enum implements public private protected readonly abstract",
	Modifiers:    "export default async static public private protected readonly abstract override declare",
	SoftKeywords: "get set of from using type namespace module keyof infer is asserts satisfies unique accessor",
	NamesInARow:  1,
	Operators:    ecmaOperators,
	Quotes:       ecmaQuotes,
	Directives:   Directives{Starts: &ecmaPragma, Holds: ecmaDirectives},

	TestFiles: ecmaTestFiles,
	Tests:     &ecmaTests,
}
