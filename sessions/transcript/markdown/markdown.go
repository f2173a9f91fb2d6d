// Package markdown reads the Markdown of a conversation. The view and the search share it, so that
// what is shown can be found.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
)

// A text past one of these limits stays as it is written. Within them, parsing takes milliseconds.
const (
	maxSize = 48 << 10
	maxLine = 4000
	// maxDepth bounds quotes, lists and emphasis inside each other.
	maxDepth = 40
	// maxCells bounds the lines times the bars of the line with the most: short rows of a table are filled up.
	maxCells = 50_000
)

var gfm = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()))
})

// A Document is a tree of nodes, and the text that they point into.
type Document struct {
	Root   ast.Node
	Source []byte
}

// Parse returns nil for a text that is past the limits.
func Parse(source string) *Document {
	if len(source) > maxSize {
		return nil
	}
	lines, bars := 0, 0
	for line := range strings.Lines(source) {
		lines++
		bars = max(bars, strings.Count(line, "|"))
		if len(line) > maxLine || lines*bars > maxCells || opens(line) > maxDepth {
			return nil
		}
	}
	d := &Document{Source: []byte(source)}
	d.Root = gfm().Parse(d.Source)
	targets := 0
	if !d.bounded(d.Root, 0, &targets) {
		return nil
	}
	return d
}

// opens counts the quotes and lists that a line may open. Each costs the parser time on every later line.
func opens(line string) (n int) {
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789"))]
	for _, marker := range []string{">", "- ", "+ ", "* ", ". ", ") ", "\t"} {
		n += strings.Count(margin, marker)
	}
	return n
}

// bounded checks the depth of a tree, and the sum of its links' targets: a reference repeats one for a few bytes.
func (d *Document) bounded(node ast.Node, depth int, targets *int) bool {
	*targets += len(d.target(node))
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if depth == maxDepth || !d.bounded(child, depth+1, targets) {
			return false
		}
	}
	return *targets <= maxSize
}

func (d *Document) target(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Link:
		return n.Destination.Value(d.Source)
	case *ast.Image:
		return n.Destination.Value(d.Source)
	}
	return ""
}
