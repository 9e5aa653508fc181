package probe

import (
	"cmp"
	"path"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"qtr/internal/lang"
)

// A node is a named node of a syntax tree, copied out of the parser's memory.
type node struct {
	kind, field string
	span
	text     string
	parent   *node
	children []*node
	hasError bool
}

// A span is a range of bytes.
type span struct{ start, end int }

func (s span) holds(inner span) bool { return s.start <= inner.start && inner.end <= s.end }

// parse returns nil for a file without a grammar.
func parse(file, source string) *node {
	table := lang.Of(file).Table()
	if table.Grammar == nil || table.Grammar(path.Ext(file)) == nil {
		return nil
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(table.Grammar(path.Ext(file)))); err != nil {
		panic(err) // The grammars are linked in, so their version cannot be wrong.
	}
	tree := parser.Parse([]byte(source), nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	return copyNode(cursor, source, nil)
}

func copyNode(cursor *sitter.TreeCursor, source string, parent *node) *node {
	from := cursor.Node()
	if !from.IsNamed() || from.IsExtra() && !from.IsError() {
		return nil
	}
	n := &node{kind: from.Kind(), field: cursor.FieldName(), span: span{int(from.StartByte()), int(from.EndByte())}, parent: parent}
	n.text, n.hasError = source[n.start:n.end], from.HasError()
	if cursor.GotoFirstChild() {
		for more := true; more; more = cursor.GotoNextSibling() {
			if child := copyNode(cursor, source, n); child != nil {
				n.children = append(n.children, child)
			}
		}
		cursor.GotoParent()
	}
	return n
}

// nothing stands for a node that is not there, so that paths through a tree need no checks.
var nothing = new(node)

func (n *node) is(kinds ...string) bool { return slices.Contains(kinds, n.kind) }

func (n *node) get(field string) *node {
	for _, child := range n.children {
		if child.field == field {
			return child
		}
	}
	return nothing
}

// child counts from the end if i is negative.
func (n *node) child(i int) *node {
	if i < 0 {
		i += len(n.children)
	}
	if i < 0 || i >= len(n.children) {
		return nothing
	}
	return n.children[i]
}

// walk visits n and, where visit returns true, what is in it.
func (n *node) walk(visit func(*node) bool) {
	if visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}

func (n *node) all(kinds ...string) (found []*node) {
	n.walk(func(each *node) bool {
		if each.is(kinds...) {
			found = append(found, each)
		}
		return true
	})
	return found
}

// around returns the nearest node of these kinds that holds n.
func (n *node) around(kinds ...string) *node {
	for at := n.parent; at != nil; at = at.parent {
		if at.is(kinds...) {
			return at
		}
	}
	return nothing
}

// An edit replaces a span.
type edit struct {
	span
	text string
}

func insertion(at int, text string) edit { return edit{span{at, at}, text} }

// apply makes edits to a text that starts at an offset. It skips those that overlap an earlier one.
func apply(text string, offset int, edits []edit) string {
	var out strings.Builder
	done := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b edit) int { return cmp.Compare(a.start, b.start) }) {
		if e.start-offset >= done && e.end-offset <= len(text) {
			out.WriteString(text[done:e.start-offset] + e.text)
			done = e.end - offset
		}
	}
	return out.String() + text[done:]
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }
