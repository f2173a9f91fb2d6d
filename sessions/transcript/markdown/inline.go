package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfmast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// Marks say what Markdown makes of a run of text.
type Marks uint8

// The marks. Target is the address that is shown after a link, and Box that of a task list.
const (
	Bold Marks = 1 << iota
	Italic
	Struck
	Code
	Link
	Target
	Box
)

// A Run is text as it is shown.
type Run struct {
	Text  string
	Marks Marks
}

// Runs returns the text of a paragraph, a heading or a table's cell.
func (d *Document) Runs(parent ast.Node) []Run { return d.appendRuns(nil, parent, 0) }

func (d *Document) appendRuns(runs []Run, parent ast.Node, marks Marks) []Run {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			value := n.Value(d.Source)
			if !n.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			// Pi keeps the line breaks inside a paragraph, and models write for that.
			if runs = append(runs, Run{string(value), marks}); n.SoftLineBreak() || n.HardLineBreak() {
				runs = append(runs, Run{"\n", marks})
			}
		case *ast.CodeSpan:
			runs = d.appendRuns(runs, n, marks|Code)
		case *ast.Emphasis:
			runs = d.appendRuns(runs, n, marks|[]Marks{Italic, Bold}[n.Level-1])
		case *gfmast.Strikethrough:
			runs = d.appendRuns(runs, n, marks|Struck)
		case *ast.Link, *ast.Image:
			label, to := len(runs), string(target(n))
			if runs = d.appendRuns(runs, n, marks|Link); join(runs[label:], true) != to {
				runs = append(runs, Run{" (" + to + ")", Target})
			}
		case *ast.AutoLink:
			runs = append(runs, Run{string(n.Label(d.Source)), marks | Link})
		case *ast.RawHTML:
			runs = append(runs, Run{string(n.Segments.Value(d.Source)), marks})
		case *gfmast.TaskCheckBox:
			runs = append(runs, Run{map[bool]string{false: "[ ] ", true: "[x] "}[n.IsChecked], Box})
		}
	}
	return runs
}

// Readings returns a text's prose as it is shown, and again without the targets of its links, which
// people read past. It is empty if the text is shown as it is written.
func Readings(source string) []string {
	if !strings.ContainsAny(source, "`*_~[<&\\") {
		return nil
	}
	d := Parse(source)
	if d == nil {
		return nil
	}
	var runs []Run
	var collect func(ast.Node)
	collect = func(block ast.Node) {
		runs = append(d.appendRuns(runs, block, 0), Run{Text: "\n"})
		for child := block.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
			collect(child)
		}
	}
	collect(d.Root)
	return []string{join(runs, true), join(runs, false)}
}

func join(runs []Run, targets bool) string {
	var text strings.Builder
	for _, run := range runs {
		if targets || run.Marks != Target {
			text.WriteString(run.Text)
		}
	}
	return text.String()
}
