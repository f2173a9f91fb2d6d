package reader

import (
	"fmt"
	"strings"

	"pimux/sessions/transcript"
	"pimux/ui/cells"
)

// The lines that a folded tool call still shows.
const (
	foldedDiff   = 14
	foldedOutput = 3
)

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
	lines = append(lines, l.diff(b.Diff)...)
	if len(lines) > 0 && b.Output != "" {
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
