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
	Directives: &Pattern{source: `(?im)NOLINT|fall(s|ing)? ?-?thr|IWYU|clang-format|phpcs:|@(phpstan|psalm|var\b|\w+[(\\])|ignore(_for_file)?:|SPDX-|\\$|\?>|` + lintDirectives},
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
	Directives:  &Pattern{source: `^//> |swift-tools-version|swiftlint:|scalafix:|scalastyle:|` + lintDirectives},
	TestFiles:   jvmTestFiles,
}

var script = Table{
	Name:       "script",
	Extensions: ".rb .sh .bash .pl .pm .r .jl .ex .exs .yml .yaml .toml",
	Keywords:   "if else for while return break continue try finally class import assert and or not in elif def raise",
	Operators:  familyOperators,
	Quotes:     []Quote{{Mark: `"""`, Multiline: true}, {Mark: `"`}, {Mark: "'"}},
	Directives: &Pattern{source: `^#[^ \t#]|frozen_string_literal|coding[:=]|shellcheck|rubocop:|yamllint|yaml-language-server|renovate:|typed:|` + lintDirectives},
	TestFiles:  "test_* *_test *_spec",
}
