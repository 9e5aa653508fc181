package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
)

var javaScript = Table{
	Name:       "JavaScript",
	Extensions: ".js .jsx .mjs .cjs",
	Grammar:    func(string) unsafe.Pointer { return grammar.Language() },
	Functions:  ecmaFunctions,
	Types:      "class_declaration",
	Imports:    "import_statement",

	Layout:       LineEnds,
	Keywords:     ecmaKeywords,
	Modifiers:    "export default async static",
	SoftKeywords: "get set of from as using type",
	NamesInARow:  1,
	Operators:    ecmaOperators,
	Quotes:       ecmaQuotes,
	// The compiler checks the types in JSDoc.
	Directives: Directives{
		Starts: &ecmaPragma,
		Holds: ecmaDirectives + "|@type {|@param {|@returns {|@return {|@property {|@prop {|@typedef|@callback|@template|@satisfies|@import|" +
			"@extends {|@implements {|@this {|@enum {|@flow|$Flow|/*:",
	},

	TestFiles: ecmaTestFiles,
	Tests:     &ecmaTests,
	Traces: []*Trace{{
		Marks:   "js: ts: sx: node:",
		Frame:   &Pattern{source: `(?:\bat|❯) (?:async |new )?(?:(?:(?P<owner>[\w$.]+)\.)?(?P<function>[\w$<>]+)(?: \[as \w+\])? \(?)?(?P<file>[^\s()]+\.[cm]?[jt]sx?|node:[\w/]+):(?P<line>\d+):\d+\)?`},
		Library: &Pattern{source: `^(node:|internal/)|node_modules[/\\]@?(jest|mocha|vitest|chai)`},
	}},
}

const (
	ecmaFunctions = "function_declaration generator_function_declaration method_definition function_expression arrow_function"
	ecmaKeywords  = "if else for while return break continue try finally class import export do switch case default catch throw new this super " +
		"instanceof typeof in delete void null undefined true false static extends function var let const async await yield"
	ecmaOperators  = cOperators + " === !== >>> >>>= ** **= => ... ?. ?? ??= &&= ||="
	ecmaTestFiles  = "*.test *.spec *.test-d *.cy *_test *_spec *-test *-spec test tests"
	ecmaDirectives = "@ts-|@jsx|__PURE__|__NO_SIDE_EFFECTS__|@vite|@jest-|@babel|@preserve|@license|@ngInject|@internal|eslint|tslint|jshint|oxlint|" +
		"istanbul ignore|c8 ignore|v8 ignore|prettier-ignore|biome-ignore|deno-"
)

var ecmaPragma = Pattern{source: `^/// *<|^/[/*][#@!]|^/\* *(globals? |webpack[A-Z]|(GraphQL|html|css) *\*/)`}

var ecmaQuotes = []Quote{{Mark: "`", Multiline: true, Templates: true}, {Mark: `"`}, {Mark: "'"}}

var ecmaTests = Tests{
	Declaration: &Pattern{source: `^(await )?(\w+\.)?[xf]?(it|test|specify)(\.\w+)*\(`},
	Assertion:   &Pattern{source: `\bassert\w*[.(<]|\)\.expect\(|\bexpect\w+[(<]|\bexpect[.(].*(\) ?\.|=>|function)|\bexpect\([^)]*$|\.should\b|^(await )?t\.(is|not|ok|true|false|truthy|falsy|same|\w*[eE]qual\w*|throws\w*|snapshot)\(|^(fail|ok|\w*[eE]qual)\(`},
	Skip: &Pattern{source: `\b(it|test|describe|context|suite|specify|QUnit)(\.\w+)*\.(skip\w*|runIf|todo|failing|fails|fixme|only)\b|^[xf](it|test|describe|context)[.(]|` +
		`^(this|t|ctx|context)\.(skip|todo)\(|^pending\(|^(await )?(it|test|describe|suite)\(.*\b(skip|todo): true`},
	Detection: &Pattern{source: `\bJEST_WORKER_ID\b|\benv\.VITEST|NODE_ENV [!=]==? "test"|typeof (global\w*\.)?(jest|describe|it|mocha|vi) [!=]=|expect\.getState\(`},
}
