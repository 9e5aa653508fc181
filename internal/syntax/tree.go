package syntax

import (
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

// A Tree is the syntax tree of a whole Java or Python file. It is not safe for concurrent use.
type Tree struct {
	language Language
	source   []byte
	tree     *sitter.Tree
}

// A Method is a method or function of a file.
type Method struct {
	// Name includes the enclosing classes, as in "Parser.next".
	Name string
	// Header is the line that declares it, without indentation.
	Header string
	// First and Last are its lines, counted from 1.
	First, Last int
}

// Parse parses a file. It returns nil if the name is not that of a Java or Python file.
// The methods of a nil Tree find nothing.
func Parse(name string, source []byte) *Tree {
	language := LanguageOf(name)
	var grammar *sitter.Language
	switch {
	case language == Java:
		grammar = sitter.NewLanguage(java.Language())
	case language == Python && !strings.HasSuffix(name, ".pyx"):
		grammar = sitter.NewLanguage(python.Language())
	default:
		return nil
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(grammar); err != nil {
		panic(err) // the grammars are linked in, so their version cannot be wrong
	}
	return &Tree{language: language, source: source, tree: parser.Parse(source, nil)}
}

// Close frees the tree.
func (t *Tree) Close() {
	if t != nil {
		t.tree.Close()
	}
}

// ErrorLine returns the line, counted from 1, of the first syntax error, or 0 if there is none.
func (t *Tree) ErrorLine() int {
	if t == nil {
		return 0
	}
	if node := t.tree.RootNode(); node.HasError() {
		return int(firstError(node).StartPosition().Row) + 1
	}
	if t.language != Python {
		return 0
	}
	// The grammar forgives bad indentation, which Python does not.
	statements, _ := Reader{Language: Python, keepDocstrings: true}.Statements(strings.Split(string(t.source), "\n"), State{})
	end := Statement{Tokens: []Token{{Line: int32(t.tree.RootNode().EndPosition().Row)}}}
	statements = append(append([]Statement{{}}, statements...), end)
	if at := Misindented(statements); at >= 0 {
		return int(statements[at].Tokens[0].Line) + 1
	}
	return 0
}

func firstError(node *sitter.Node) *sitter.Node {
	cursor := node.Walk()
	defer cursor.Close()
	for cursor.GotoFirstChild() {
		for !cursor.Node().HasError() {
			if !cursor.GotoNextSibling() {
				return node
			}
		}
		node = cursor.Node()
	}
	return node
}

// Enclosing returns the innermost method around a line, counted from 1.
func (t *Tree) Enclosing(line int) (method Method, found bool) {
	if t == nil || line < 1 {
		return method, false
	}
	row := uint(line - 1)
	cursor := t.tree.Walk()
	defer cursor.Close()
	var names []string
	for cursor.GotoFirstChildForPoint(sitter.Point{Row: row}) != nil && cursor.Node().StartPosition().Row <= row {
		node := cursor.Node()
		switch node.Kind() {
		case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "class_definition":
			if name := node.ChildByFieldName("name"); name != nil {
				names = append(names, name.Utf8Text(t.source))
			}
		case "method_declaration", "constructor_declaration", "function_definition":
			if name := node.ChildByFieldName("name"); name != nil {
				header, _, _ := strings.Cut(string(t.source[name.StartByte()-name.StartPosition().Column:node.EndByte()]), "\n")
				method, found = Method{
					Name:   strings.Join(append(names, name.Utf8Text(t.source)), "."),
					Header: strings.TrimSpace(header),
					First:  int(node.StartPosition().Row) + 1,
					Last:   int(node.EndPosition().Row) + 1,
				}, true
			}
		}
	}
	return method, found
}
