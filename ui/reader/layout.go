package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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

// The lines that a folded tool call still shows.
const (
	foldedDiff   = 14
	foldedOutput = 3
)

func (l look) unfolded(kind transcript.Kind) bool {
	return kind == transcript.Thinking && l.thinking || kind != transcript.Thinking && l.tools
}

// layout returns the rows of the n-th block of an item. match says that the query occurs in it.
func (l look) layout(b *transcript.Block, n int, open, match bool) []row {
	lines, folds := l.block(b, open)
	rows := make([]row, 0, len(lines)+1)
	if b.Kind != transcript.Note {
		rows = append(rows, row{block: n, from: b.Offset, open: open, gap: true})
	}
	first, shown := len(rows), false
	for i, line := range lines {
		marked := match && slices.ContainsFunc(line, func(s cells.Span) bool { return s.Style == l.matchStyle() })
		rows = append(rows, row{line: line, block: n, from: b.Offset, open: open, handle: folds && i == 0, match: marked})
		shown = shown || marked
	}
	if match && !shown && first < len(rows) { // it is folded away, or in Markdown's own marks
		rows[first].match = true
	}
	return rows
}

// block returns a block's lines, and whether it can be folded.
func (l look) block(b *transcript.Block, open bool) (lines []cells.Line, folds bool) {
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
		lines := []cells.Line{cells.Spread(cells.Line{cells.S(glyph+" "+b.Title, style)}, cells.Line{cells.S(Clock(b.Time), th.Dim)}, l.width)}
		lines = append(lines, l.plain(b.Subject, th.Title)...)
		return append(append(lines, l.markdown(b.Text, th.Text)...), l.plain(b.Output, th.Error)...)
	})
}

// Clock gives the local time, with the date unless that is today's.
func Clock(t time.Time) string {
	if t = t.Local(); t.IsZero() {
		return ""
	}
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2006-01-02 15:04")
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

func (l look) tool(b *transcript.Block, open bool) []cells.Line {
	th := l.theme
	name := th.Tool
	if b.Failed {
		name = th.Error
	}
	heading := cells.Line{cells.S(handle(open), th.Dim), cells.S(b.Title+"  ", name), cells.S(gist(b.Subject), th.Text)}
	if b.Subject == "" && !open {
		heading[2] = cells.S(gist(b.Text), th.Dim)
	}
	outcome := l.outcome(b)
	cut := heading[2].Text != b.Subject || heading.Width()+outcome.Width() >= l.width
	lines := []cells.Line{cells.Spread(l.mark(heading), outcome, l.width)}
	return append(lines, l.under("  │ ", th.Border, func(l look) []cells.Line {
		if open {
			return l.toolDetail(b, cut)
		}
		switch {
		case b.Diff != "" && !b.Failed:
			shown, more := firstLines(b.Diff, foldedDiff)
			lines := l.diff(shown)
			if more > 0 {
				lines = append(lines, cells.Line{cells.S(fmt.Sprintf("… %d more", more), th.Dim)})
			}
			return lines
		case b.Failed || isShell(b):
			var lines []cells.Line
			for _, text := range lastLines(b.Output, foldedOutput) {
				lines = append(lines, l.mark(cells.Line{cells.S(gist(text), th.Dim)}))
			}
			return lines
		}
		return nil
	})...)
}

// toolDetail is all of a call and its result. cut says that the heading lacks part of the subject.
func (l look) toolDetail(b *transcript.Block, cut bool) (lines []cells.Line) {
	th := l.theme
	if cut && isShell(b) {
		lines = l.code(b.Subject, "sh")
	} else if cut {
		lines = l.plain(b.Subject, th.Text)
	}
	if b.Title == "write" {
		lines = append(lines, l.code(b.Text, b.Subject)...)
	} else {
		lines = append(lines, l.plain(b.Text, th.Dim)...)
	}
	if lines = append(lines, l.diff(b.Diff)...); len(lines) > 0 && b.Output != "" {
		lines = append(lines, nil)
	}
	if b.Title == "read" && !b.Failed {
		return append(lines, l.code(b.Output, b.Subject)...)
	}
	return append(lines, l.plain(b.Output, th.Text)...)
}

func isShell(b *transcript.Block) bool { return b.Title == "bash" || b.Title == "shell" }

func (l look) outcome(b *transcript.Block) cells.Line {
	th := l.theme
	switch {
	case b.Pending:
		return cells.Line{cells.S("no result", th.Dim)}
	case b.Failed:
		return cells.Line{cells.S("✗ failed", th.Error)}
	case b.Diff != "":
		diff := "\n" + b.Diff
		return cells.Line{
			cells.S(fmt.Sprintf("+%d", strings.Count(diff, "\n+")), th.DiffAdded),
			cells.S(fmt.Sprintf(" -%d", strings.Count(diff, "\n-")), th.DiffRemoved),
		}
	case b.Title == "write" && b.Text != "":
		return cells.Line{cells.S(lineCount(b.Text), th.Dim)}
	}
	return cells.Line{cells.S(lineCount(b.Output), th.Dim)}
}
