// Package syntax reads source code: the fragments that a diff shows, as tokens
// and statements, and whole files, as syntax trees.
package syntax

import (
	"path"
	"strings"
)

// A Language is a programming language, or a family that is read alike.
type Language uint8

// The languages that are told apart.
const (
	// Text is prose or an unknown format: every line counts, and nothing is a comment.
	Text Language = iota
	Java
	Python
	// CLike has braces and semicolons: C, C++, C#, PHP and Rust.
	CLike
	// GoLike has braces, and a line end may close a statement: Go, JavaScript, Kotlin and others.
	GoLike
	// Script has a statement a line and "#" comments: Ruby, shell, YAML and others.
	Script
)

// LanguageOf names the language of a file from its extension.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".java":
		return Java
	case ".py", ".pyi", ".pyx", ".pyw":
		return Python
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".cs", ".php", ".rs", ".m", ".dart", ".sol", ".cu":
		return CLike
	case ".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".kt", ".kts", ".scala", ".swift", ".groovy", ".gradle":
		return GoLike
	case ".rb", ".sh", ".bash", ".pl", ".pm", ".r", ".jl", ".ex", ".exs", ".yml", ".yaml", ".toml":
		return Script
	}
	return Text
}

// Guess names the language of lines whose file name does not tell it.
func Guess(lines []string) Language {
	java, python := 0, 0
	for _, line := range lines {
		code, _, _ := strings.Cut(line, "//")
		code = strings.TrimSpace(code)
		first, _, _ := strings.Cut(code, " ")
		switch {
		case strings.HasSuffix(code, ";"), strings.HasSuffix(code, ") {"):
			java++
		case strings.HasSuffix(code, ":") && Python.isKeyword(strings.TrimSuffix(first, ":")), strings.Contains(code, "self."):
			python++
		}
	}
	switch {
	case python > java:
		return Python
	case java > 0:
		return Java
	}
	return Text
}

// HasBraces reports whether braces delimit blocks, so that indentation means nothing.
func (l Language) HasBraces() bool { return l == Java || l == CLike || l == GoLike }

func (l Language) isKeyword(word string) bool {
	switch word {
	case "if", "else", "for", "while", "return", "break", "continue", "try", "finally", "class", "import", "assert":
		return l != Text
	case "and", "or", "not", "in", "elif", "def", "raise":
		return l == Python || l == Script
	case "is", "except", "with", "as", "from", "lambda", "pass", "yield", "del", "global", "nonlocal", "async", "await", "None", "True", "False":
		return l == Python
	case "do", "switch", "case", "default", "catch", "throw", "throws", "new", "this", "super", "instanceof", "null", "true", "false",
		"public", "private", "protected", "static", "final", "abstract", "synchronized", "interface", "enum", "extends", "implements",
		"package", "void", "int", "long", "short", "byte", "char", "float", "double", "boolean":
		return l.HasBraces()
	case "func", "function", "fun", "var", "let", "const", "nil":
		return l == GoLike
	}
	return false
}
