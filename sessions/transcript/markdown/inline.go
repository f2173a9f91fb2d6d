package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfmast "github.com/yuin/goldmark/v2/extension/ast"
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
	if item := parent.Parent(); item != nil && item.FirstChild() == parent {
		if status, isTask := extension.TaskStatusOf(item); isTask {
			box := "[x] "
			if status == extension.TaskStatusActive {
				box = "[ ] "
			}
			runs = append(runs, Run{box, Box})
		}
	}
	for node := range parent.Children() {
		switch n := node.(type) {
		case *ast.Text:
			runs = append(runs, Run{n.Value.Value(d.Source), marks})
			// Pi keeps the line breaks inside a paragraph, and models write for that.
			if n.SoftLineBreak() || n.HardLineBreak() {
				runs = append(runs, Run{"\n", marks})
			}
		case *ast.CodeSpan:
			runs = append(runs, Run{n.Value.Value(d.Source), marks | Code})
		case *ast.Emphasis:
			runs = d.appendRuns(runs, n, marks|Italic)
		case *ast.Strong:
			runs = d.appendRuns(runs, n, marks|Bold)
		case *gfmast.Strikethrough:
			runs = d.appendRuns(runs, n, marks|Struck)
		case *ast.Link, *ast.Image:
			label := d.appendRuns(nil, n, marks|Link)
			runs = append(runs, label...)
			if to := d.target(n); join(label, true) != to {
				runs = append(runs, Run{" (" + to + ")", Target})
			}
		case *ast.AutoLink:
			runs = append(runs, Run{n.Label.Value(d.Source), marks | Link})
		case *ast.RawHTML:
			runs = append(runs, Run{n.Value.Value(d.Source), marks})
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
		for child := block.FirstChild(); child != nil; child = child.NextSibling() {
			if _, isBlock := child.(ast.BlockNode); isBlock {
				collect(child)
			}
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
