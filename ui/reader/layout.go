package reader

import (
	"cmp"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions/transcript"
	"pimux/themes"
	"pimux/ui/cells"
)

// A look is everything that the layout of a block depends on.
type look struct {
	theme *themes.Theme
	width int
	query *transcript.Query
	// tools and thinking unfold those blocks, and hidden shows the ones that Pi does not.
	tools, thinking, hidden bool
}

// A row is one line of the screen.
type row struct {
	line  cells.Line
	block int   // its index in the item
	from  int64 // the offset of the block's entry
	open  bool  // the block is unfolded
	// gap is the empty row above a block, and handle the one on which a click folds it.
	gap, handle, match bool
}

func (l look) unfolded(kind transcript.Kind) bool {
	return kind == transcript.Thinking && l.thinking || kind != transcript.Thinking && l.tools
}

// layout returns the rows of the n-th block of an item. match says that the query occurs in it.
func (l look) layout(b *transcript.Block, n int, open, match bool) []row {
	lines, foldable := l.block(b, open)
	rows := make([]row, 0, len(lines)+1)
	if b.Kind != transcript.Note {
		rows = append(rows, row{block: n, from: b.Offset, open: open, gap: true})
	}
	first, shown := len(rows), false
	for i, line := range lines {
		marked := match && slices.ContainsFunc(line, func(s cells.Span) bool { return s.Style == l.matchStyle() })
		rows = append(rows, row{line: line, block: n, from: b.Offset, open: open, handle: foldable && i == 0, match: marked})
		shown = shown || marked
	}
	if match && !shown && first < len(rows) { // it is folded away, or in Markdown's own marks
		rows[first].match = true
	}
	return rows
}

// block returns a block's lines, and whether it can be folded.
func (l look) block(b *transcript.Block, open bool) (lines []cells.Line, foldable bool) {
	th := l.theme
	switch b.Kind {
	case transcript.Reply:
		return l.markdown(b.Text, th.Text), false
	case transcript.Tool:
		return l.tool(b, open), true
	case transcript.Thinking:
		return l.folded(b, open, th.Thinking, th.Thinking), true
	case transcript.Summary:
		return l.folded(b, open, th.Warning, th.Text), true
	case transcript.Note:
		if b.Text != "" {
			return l.folded(b, open, th.Dim, th.Dim), true
		}
		return []cells.Line{l.mark(cells.Line{cells.S("· "+b.Title+" "+b.Subject, th.Dim)})}, false
	case transcript.Error, transcript.Damaged:
		heading := cells.Line{cells.S("✗ "+b.Title+" ", th.Error), cells.S(b.Subject, th.Dim)}
		return append([]cells.Line{heading}, l.under("  ", th.Text, func(l look) []cells.Line { return l.plain(b.Text, th.Error) })...), false
	}
	return l.card(b), false
}

// card draws a prompt, a message or a handoff, with a bar in the colour of its kind.
func (l look) card(b *transcript.Block) []cells.Line {
	th := l.theme
	glyph, style := "❯", th.User
	switch {
	case b.Kind == transcript.Steer:
		glyph, style = "➜", th.Attention
	case b.Kind == transcript.Notice:
		glyph, style = "•", th.Dim
	case b.Kind == transcript.Handoff && b.Failed:
		glyph, style = "✗", th.Failed
	case b.Kind == transcript.Handoff:
		glyph, style = "✓", th.Unseen
	}
	return l.under("▎ ", style, func(l look) []cells.Line {
		lines := []cells.Line{cells.Spread(cells.Line{cells.S(glyph+" "+b.Title, style)}, cells.Line{cells.S(cells.Clock(b.Time), th.Dim)}, l.width)}
		lines = append(lines, l.plain(b.Subject, th.Title)...)
		return append(append(lines, l.markdown(b.Text, th.Text)...), l.plain(b.Output, th.Error)...)
	})
}

func handle(open bool) string {
	if open {
		return "▾ "
	}
	return "▸ "
}

// folded draws a block that is one line until it is opened.
func (l look) folded(b *transcript.Block, open bool, title, body tcell.Style) []cells.Line {
	th := l.theme
	heading := cells.Line{cells.S(handle(open), th.Dim), cells.S(b.Title+"  ", title), cells.S(gist(b.Subject), th.Dim)}
	if !open {
		heading[2].Text = gist(cmp.Or(b.Subject, b.Text))
		return []cells.Line{cells.Spread(heading, cells.Line{cells.S(lineCount(b.Text), th.Dim)}, l.width)}
	}
	return append([]cells.Line{l.mark(heading)}, l.under("  │ ", th.Border, func(l look) []cells.Line {
		if b.Kind == transcript.Note {
			return l.plain(b.Text, body)
		}
		return l.markdown(b.Text, body)
	})...)
}
