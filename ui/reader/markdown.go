package reader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"pimux/sessions/transcript/markdown"
	"pimux/themes"
	"pimux/ui/cells"
)

func (l look) markdown(source string, base tcell.Style) []cells.Line {
	parsed := markdown.Parse(source)
	if parsed == nil {
		return l.plain(source, base)
	}
	return document{parsed, base}.children(l, parsed.Root, true)
}

// A document is Markdown, and the style of its plain text.
type document struct {
	*markdown.Document
	base tcell.Style
}

func (d document) children(l look, parent ast.Node, spaced bool) (lines []cells.Line) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		block := d.block(l, n)
		if spaced && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, block...)
	}
	return lines
}

func (d document) block(l look, node ast.Node) []cells.Line {
	th := l.theme
	switch n := node.(type) {
	case *ast.Heading:
		return l.wrap(d.inline(th, n, themes.Over(d.base, th.Heading)))
	case *ast.Paragraph:
		return l.wrap(d.inline(th, n, d.base))
	case *ast.ThematicBreak:
		return []cells.Line{{cells.S(strings.Repeat("─", l.width), th.Border)}}
	case *ast.CodeBlock:
		language, _ := n.Language(d.Source)
		source := strings.TrimRight(n.Value.Str(d.Source), "\n")
		return l.under("  ", d.base, func(l look) []cells.Line { return l.code(source, language) })
	case *ast.HTMLBlock:
		return l.plain(strings.TrimSpace(n.Value.Str(d.Source)), d.base)
	case *ast.LinkReferenceDefinition:
		return l.plain("["+n.Label.Value(d.Source)+"]: "+n.Destination.Value(d.Source), d.base)
	case *ast.Blockquote:
		d.base = themes.Over(d.base, th.Quote)
		return l.under("│ ", th.Border, func(l look) []cells.Line { return d.children(l, n, true) })
	case *ast.List:
		return d.list(l, n)
	case *gfm.Table:
		return d.table(l, n)
	}
	return nil
}

func (d document) list(l look, list *ast.List) (lines []cells.Line) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		bullet := "• "
		if list.IsOrdered() {
			bullet = fmt.Sprintf("%d. ", number)
			number++
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, nil)
		}
		indent := strings.Repeat(" ", cells.Width(bullet))
		body := l.under(indent, l.theme.Bullet, func(l look) []cells.Line { return d.children(l, item, !list.IsTight) })
		if len(body) > 0 && len(body[0]) > 0 && body[0][0].Text == indent {
			body[0][0].Text = bullet
		}
		lines = append(lines, body...)
	}
	return lines
}

// table narrows the widest columns until the table fits, and wraps their cells.
func (d document) table(l look, table *gfm.Table) (lines []cells.Line) {
	const between = " │ "
	th := l.theme
	header := table.FirstChild()
	columns := slices.Collect(header.Children())
	widths := make([]int, min(len(columns), l.width)) // no more could be seen
	nodes := []ast.Node{header}
	if body := header.NextSibling(); body != nil {
		nodes = slices.AppendSeq(nodes, body.Children())
	}
	var rows [][]cells.Line
	for _, row := range nodes {
		style := d.base
		if len(rows) == 0 {
			style = themes.Over(style, th.Title)
		}
		var texts []cells.Line
		for cell := row.FirstChild(); cell != nil && len(texts) < len(widths); cell = cell.NextSibling() {
			line := l.mark(d.inline(th, cell, style))
			widths[len(texts)] = max(widths[len(texts)], min(line.Width(), l.width))
			texts = append(texts, line)
		}
		rows = append(rows, texts)
	}
	excess := cells.Width(between)*(len(widths)-1) - l.width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0 && slices.Max(widths) > 2; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	rules := make([]string, len(widths))
	for i, w := range widths {
		rules[i] = strings.Repeat("─", w)
	}
	for i, row := range rows {
		wrapped, height := make([][]cells.Line, len(row)), 0
		for c, cell := range row {
			wrapped[c] = cell.Wrap(widths[c])
			height = max(height, len(wrapped[c]))
		}
		for y := range height {
			var line cells.Line
			for c, cell := range wrapped {
				var part cells.Line
				if y < len(cell) {
					part = cell[y]
				}
				if columns[c].(*gfm.TableCell).Alignment == gfm.AlignRight {
					part = cells.Spread(nil, part, widths[c])
				}
				line = append(append(line, cells.S(between, th.Border)), part.Pad(widths[c], d.base)...)
			}
			lines = append(lines, line[1:])
		}
		if i == 0 {
			lines = append(lines, cells.Line{cells.S(strings.Join(rules, "─┼─"), th.Border)})
		}
	}
	return lines
}

func (d document) inline(th *themes.Theme, parent ast.Node, base tcell.Style) (line cells.Line) {
	plain := tcell.StyleDefault
	styles := []struct {
		mark markdown.Marks
		tcell.Style
	}{
		{markdown.Bold, plain.Bold(true)}, {markdown.Italic, plain.Italic(true)}, {markdown.Struck, plain.StrikeThrough(true)},
		{markdown.Link, th.Link}, {markdown.Code, th.Code}, {markdown.Target, th.Dim}, {markdown.Box, th.Bullet},
	}
	for _, run := range d.Runs(parent) {
		span := cells.S(run.Text, base)
		for _, s := range styles {
			if run.Marks&s.mark != 0 {
				span.Style = themes.Over(span.Style, s.Style)
			}
		}
		line = append(line, span)
	}
	return line
}
