package syntax

import (
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// withTree parses the file and lends out the root of its tree. It does nothing for a language without a grammar.
func (f *File) withTree(use func(root *sitter.Node, source []byte)) {
	if f.language.IsFamily() {
		return
	}
	grammar := f.language.Table().Grammar(f.extension())
	if grammar == nil {
		return
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(grammar)); err != nil {
		panic(err) // the grammars are linked in, so their version cannot be wrong
	}
	source := []byte(strings.Join(f.lines, "\n") + "\n")
	tree := parser.Parse(source, nil)
	defer tree.Close()
	use(tree.RootNode(), source)
}

// walk visits the nodes of a tree in order, and enters those for which visit returns true.
func walk(root *sitter.Node, visit func(node *sitter.Node, depth int) bool) {
	cursor := root.Walk()
	defer cursor.Close()
	for depth := 0; ; {
		if visit(cursor.Node(), depth) && cursor.GotoFirstChild() {
			depth++
			continue
		}
		for !cursor.GotoNextSibling() {
			if depth--; !cursor.GotoParent() {
				return
			}
		}
	}
}

func spanOf(node *sitter.Node) Span {
	return Span{int(node.StartPosition().Row), int(node.EndPosition().Row)}
}

// grammarErrors returns the places that the grammar cannot read. It may be the grammar that is at fault.
func (f *File) grammarErrors() (spans []Span) {
	f.withTree(func(root *sitter.Node, _ []byte) {
		walk(root, func(node *sitter.Node, _ int) bool {
			if node.IsError() || node.IsMissing() {
				spans = append(spans, spanOf(node))
				return false
			}
			return node.HasError()
		})
		if spans == nil && root.HasError() { // what is missing is a hidden node
			spans = []Span{spanOf(root)}
		}
	})
	return spans
}

// leaves lists the shape and the words of the tree, without plain comments. It is nil if the file does not parse.
func (f *File) leaves() (words []string) {
	f.withTree(func(root *sitter.Node, source []byte) {
		if root.HasError() {
			return
		}
		walk(root, func(node *sitter.Node, depth int) bool {
			kind := node.Kind()
			isLeaf := node.ChildCount() == 0 || kind == "string" || kind == "template_string"
			switch {
			case kind == "comment":
				if text := node.Utf8Text(source); f.language.Table().Directives.Match(text) {
					words = append(words, text)
				}
			case isLeaf:
				words = append(words, node.Utf8Text(source))
			case kind == "jsx_element": // its blanks belong to no node
				words = append(words, node.Utf8Text(source))
				return false
			default:
				words = append(words, kind+string(rune(depth)))
			}
			return !isLeaf
		})
	})
	return words
}

// An Outline lists what a file imports and declares.
type Outline struct {
	// Imports are the statements as written, with the package clause if there is one.
	Imports []string
	// Declarations are in the order of the file, so each comes before those within it.
	Declarations []Declaration
}

// A Declaration is a function, a method or a type.
type Declaration struct {
	// Name includes the enclosing declarations, as in "Parser.next". It is empty for a callback.
	Name string
	// Header is the line that declares it, without indentation.
	Header string
	// First and Last are its lines, counted from 1.
	First, Last int
	Function    bool
}

// Outline parses the file. The result is empty for a language without a grammar.
func (f *File) Outline() *Outline {
	outline, table := &Outline{}, f.language.Table()
	f.withTree(func(root *sitter.Node, source []byte) {
		var names []string // of the nodes on the way down, by depth
		walk(root, func(node *sitter.Node, depth int) bool {
			kind, lines := node.Kind(), spanOf(node)
			names = append(names[:depth], "")
			switch isFunction := table.Functions.Has(kind); {
			case !node.IsNamed():
			case table.Imports.Has(kind) && depth <= 2:
				outline.Imports = append(outline.Imports, strings.TrimSpace(node.Utf8Text(source)))
				return false
			case isFunction || table.Types.Has(kind):
				d := Declaration{Header: f.lines[lines.First], First: lines.First + 1, Last: min(lines.Last+1, len(f.lines)), Function: isFunction}
				if name := nameNode(node); name != nil {
					names[depth], d.Header = receiver(node, source)+name.Utf8Text(source), f.lines[min(spanOf(name).First, len(f.lines)-1)]
					d.Name = strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }), ".")
				}
				if d.Header = strings.TrimSpace(d.Header); d.Name != "" || d.First < d.Last {
					outline.Declarations = append(outline.Declarations, d)
				}
			}
			// What fits on a line, below the top, is not worth the walk.
			return lines.First < lines.Last || depth < 2
		})
	})
	return outline
}

// nameNode finds the name of a declaration, which for "const f = () => {}" is its parent's.
func nameNode(node *sitter.Node) *sitter.Node {
	if node.Kind() == "impl_item" {
		return node.ChildByFieldName("type")
	}
	name := node.ChildByFieldName("name")
	for _, field := range []string{"name", "key", "left", "property"} {
		if name == nil {
			name = node.Parent().ChildByFieldName(field)
		}
	}
	return name
}

// receiver returns "T." for a method of Go's type T.
func receiver(node *sitter.Node, source []byte) string {
	parameters := node.ChildByFieldName("receiver")
	if parameters == nil {
		return ""
	}
	name, _, _ := strings.Cut(strings.Trim(parameters.Utf8Text(source), "()"), "[")
	return name[strings.LastIndexAny(name, " *")+1:] + "."
}

// Enclosing returns the innermost named function around a line, counted from 1, or else the outermost callback.
func (o *Outline) Enclosing(line int) (function Declaration, found bool) {
	for _, d := range o.Declarations {
		if d.Function && d.First <= line && line <= d.Last && (d.Name != "" || !found) {
			function, found = d, true
		}
	}
	return function, found
}
