package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

var python = Table{
	Name:       "Python",
	Extensions: ".py .pyi .pyx .pyw",
	Grammar: func(extension string) unsafe.Pointer {
		if extension == ".pyx" {
			return nil
		}
		return grammar.Language()
	},
	Functions: "function_definition",
	Types:     "class_definition",
	Imports:   "import_statement import_from_statement future_import_statement",

	Layout: Indented,
	Keywords: "if else for while return break continue try finally class import assert and or not in elif def raise is except with as " +
		"from lambda pass yield del global nonlocal async await None True False",
	SoftKeywords: "match case type print exec cdef cpdef cimport",
	NamesInARow:  1,
	Operators:    arithmetic + " ** **= // //= @= -> := ...",
	Quotes:       []Quote{{Mark: `"""`, Multiline: true}, {Mark: "'''", Multiline: true}, {Mark: `"`}, {Mark: "'"}},
	Directives: Directives{
		Holds: "coding:|coding=|noqa|NOQA|nosec|pragma|# type:|#type:|pylint:|mypy:|pyright:|pytype:|# ty:|pyre-|ruff:|flake8:|isort:|fmt:|yapf:|cython:|distutils:|doctest:",
		// The requirements of a script.
		Blocks: "# ///|# dependencies = [|# requires-python =",
	},

	TestFiles: "test_* *_test *_tests tests conftest unittest_*",
	Tests: &Tests{
		Declaration: &Pattern{source: `^(async )?def test|^class Test\w*$`},
		Assertion:   &Pattern{source: `\b(_?assert\w*|fail(If|Unless)?\w*\(|raises\(|warns\(|fnmatch_lines\()`},
		Skip: &Pattern{source: `^(@|pytestmark = \[?)(\w+\.)*((?i)skip(_?(if|unless)\w*)?|xfail|expectedFailure|nottest)\b|\b(skipTest|pytest\.(skip|xfail|importorskip))\(|^skip\(|` +
			`^raise (\w+\.)*SkipTest\b|\b__test__ = False|\bmarks = (\w+\.)*(skip|xfail)`},
		Detection: &Pattern{source: `PYTEST_(CURRENT_TEST|VERSION)|"(_?pytest|unittest|nose)" (not )?in sys\.modules|sys\.modules\.get\("(pytest|unittest)"|` +
			`"(py)?test\w*" in .*(sys\.argv|co_name|co_filename|\.function\b|frame\w*\.filename|\.stack\()|(co_name|\.function)( == |\.startswith\()"test`},
	},
	Traces: []*Trace{{
		Marks:       `",`,
		Frame:       &Pattern{source: `File "(?P<file>[^"]+)", line (?P<line>\d+)(?:, in (?P<function>\S+))?`},
		Library:     &Pattern{source: `[/\\](unittest|_pytest|pluggy)[/\\]|^<frozen `},
		NearestLast: true,
	}, {
		Marks:       ".py:",
		Frame:       &Pattern{source: `(?m)^(?P<file>\S+\.py):(?P<line>\d+): in (?P<function>\S+)`},
		Library:     &Pattern{source: `[/\\](unittest|_pytest|pluggy)[/\\]`},
		NearestLast: true,
	}},
}
