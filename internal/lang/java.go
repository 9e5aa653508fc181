package lang

import (
	"unsafe"

	grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"
)

var java = Table{
	Name:       "Java",
	Extensions: ".java",
	Grammar:    func(string) unsafe.Pointer { return grammar.Language() },
	Functions:  "method_declaration constructor_declaration compact_constructor_declaration",
	Types:      "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
	Imports:    "package_declaration import_declaration",

	Layout:       Semicolons,
	Keywords:     cKeywords,
	SoftKeywords: "volatile transient native strictfp sealed permits record var yield when",
	NamesInARow:  3,
	Operators:    cOperators + " >>> >>>= -> :: ...",
	Quotes:       []Quote{{Mark: `"""`, Multiline: true}, {Mark: `"`}, {Mark: "'"}},
	Directives:   Directives{Holds: "CHECKSTYLE|NOPMD|$NON-NLS|spotless:|///usr/|//DEPS |//JAVA "},

	TestFiles: jvmTestFiles,
	Tests: &Tests{
		Declaration: &Pattern{source: jvmTest + `|\bvoid test\w*\(`},
		Assertion:   &Pattern{source: jvmAssertion},
		Skip:        &Pattern{source: jvmSkip},
		Detection:   &Pattern{source: jvmDetection},
	},
	Traces: []*Trace{&jvmTrace},
}

const (
	cKeywords = "if else for while return break continue try finally class import assert do switch case default catch throw throws " +
		"new this super instanceof null true false public private protected static final abstract synchronized interface enum " +
		"extends implements package void int long short byte char float double boolean"

	jvmTestFiles = "*Test *Tests *TestCase Test[A-Z]* *[a-z]IT"
	jvmTest      = `^@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|Theory)\b`
	jvmAssertion = `\b(assert\w*|verify\w*|fail|andExpect|expectThrows)\b|\b(check|expect|should)[A-Z]\w*\(|\.expect\w*\(`
	jvmSkip      = `^@(\w+\.)*(Ignore\w*|Disabled\w*|Enabled(If|On|For)\w*)\b|^@.*Test\(.*\b(enabled = false|expected = (AssertionError|Throwable)\b)|\bassume(True|False|That)\(|` +
		`\bAssumptions\.abort\(|^throw (new )?(\w+\.)*(SkipException|TestAbortedException|AssumptionViolatedException)\b`
	jvmDetection = `(?i)"(org\.junit|junit\.|org\.testng|surefire\.|org\.gradle\.test)[\w.]*"|"junit"|` +
		`\b(getMethodName\(\)|getClassName\(\)|methodName|className)\.\w+\("[\w.]*test`
)

var jvmTrace = Trace{
	Marks:   ".java .kt .scala .groovy (Native (Unknown (<generated>",
	Frame:   &Pattern{source: `\bat (?:\S+/)?(?P<owner>[\w$.]+)\.(?P<function>[\w$<>-]+|[\w$ -]+?) ?\((?:(?P<file>[\w$-]+\.(?:java|kt|kts|scala|groovy))(?::(?P<line>\d+))?|Native Method|Unknown Source[^)]*|<generated>)\)`},
	Library: &Pattern{source: `^(javax?|jdk|sun|kotlinx?|junit|org\.junit|org\.testng)\.`},
}
