package lang

const familyOperators = cOperators + " === !== >>> >>>= ** **= // -> => :: := ..."

var cLike = Table{
	Name:        "C-like",
	Extensions:  ".c .h .cc .cpp .cxx .hh .hpp .cs .php .m .dart .sol .cu",
	Layout:      Semicolons,
	Keywords:    cKeywords,
	NamesInARow: 4,
	Operators:   familyOperators,
	Quotes:      []Quote{{Mark: `"""`, Multiline: true}, {Mark: `"`}, {Mark: "'"}},
	// A backslash carries a comment over the line end, and "?>" ends PHP within one.
	Directives: Directives{Holds: "\\|?>|NOLINT|fallthr|fall thr|FALLTHR|IWYU|clang-format|phpcs:|@phpstan|@psalm|@var |ignore:|ignore_for_file:|SPDX-"},
	TestFiles:  jvmTestFiles + " *_test *_tests *_unittest test_*",
}

var scalaLike = Table{
	Name:        "Scala-like",
	Extensions:  ".scala .swift .groovy .gradle",
	Layout:      LineEnds,
	Keywords:    cKeywords + " func var let nil",
	NamesInARow: 4,
	Operators:   familyOperators,
	Quotes:      []Quote{{Mark: `"""`, Multiline: true}, {Mark: "'''", Multiline: true}, {Mark: `"`, Templates: true}, {Mark: "'"}},
	Directives:  Directives{Holds: "//> |swift-tools-version|swiftlint:|scalafix:|scalastyle:"},
	TestFiles:   jvmTestFiles,
}

var script = Table{
	Name:       "script",
	Extensions: ".rb .sh .bash .pl .pm .r .jl .ex .exs .yml .yaml .toml",
	Keywords:   "if else for while return break continue try finally class import assert and or not in elif def raise",
	Operators:  familyOperators,
	Quotes:     []Quote{{Mark: `"""`, Multiline: true}, {Mark: `"`}, {Mark: "'"}},
	Directives: Directives{
		Starts: &Pattern{source: `^#[^ \t#]`},
		Holds:  "frozen_string_literal|coding:|shellcheck|rubocop:|yamllint|yaml-language-server|renovate:|typed:",
	},
	TestFiles: "test_* *_test *_spec",
}
