package ui

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
	"pimux/ui/flow"
)

// Draw draws a whole frame. When only panes have changed, it reuses the geometry and the sidebar.
func (a *app) Draw(s tcell.Screen) {
	if a.stale {
		a.stale = false
		a.arrange()
		a.sidebar.rows, a.hintRow = nil, nil
		a.wrapping.turn()
		a.renewCards()
		a.term.SetTitle(a.tally().String() + "pimux · " + a.projectName())
		a.tick()
	}
	a.term.SetMouse(a.mouseLevel())
	a.term.SetKeypad(a.keyMode() == modePane && a.modesOf(a.roster.current().Pane).AppKeypad)
	for _, event := range a.viewer.Events() {
		if !event.Bell {
			a.term.Copy(event.Clipboard)
		} else if a.settings.Bell {
			a.term.Bell()
		}
	}

	if c := a.copier(); c != nil {
		c.refresh(a)
	}
	if !slices.ContainsFunc(a.layers, coversScreen) {
		for _, t := range a.geometry.tiles {
			a.drawTile(s, t)
		}
		a.drawNeed(s)
		a.drawStatus(s)
		if a.sidebarShown() {
			a.drawSidebar(s)
		}
	}
	for _, l := range a.layers {
		s.HideCursor()
		l.draw(a, s)
	}
	a.drawNotice(s)
	a.drawHints(s)
}

// body is the screen without the hint row.
func (a *app) body() cells.Rect {
	return cells.Rect{W: a.geometry.spec.W, H: a.geometry.plan.Hints.Y}
}

func (a *app) drawTile(s tcell.Screen, t tile) {
	selected := t.id == a.roster.selected
	if t.frame != t.inner {
		border := a.th.Border
		switch {
		case t.needsYou():
			border = a.th.NeedsInput
		case selected && (a.mode != modeFleet || len(a.geometry.tiles) > 1):
			border = a.th.BorderFocus
		}
		cells.Frame(s, t.frame, border, a.title(t.entry), a.spending(t.entry))
		if !t.isLead() { // Pi's own footer says it, and the lead's frame should be quiet
			putFootline(s, t.frame, a.presence(t.entry))
		}
	}
	switch screen := a.viewer.Screen(t.Pane); {
	case a.history.shows(t.Pane):
		a.drawHistory(s, t)
	case a.cards[t.id] != nil:
		a.drawWindow(s, a.cards[t.id], t.frame, t.inner.Inset(2, 0))
	case screen != nil:
		a.drawPane(s, t, screen, selected && a.mode == modePane)
	}
}

// showsCard reports whether an entry has no pane worth showing. A Pi started ahead of need is empty.
func (a *app) showsCard(e *entry) bool {
	typing := e.id == a.roster.selected && a.mode == modePane
	return e.pane == nil && (e.Pane == "" || e.unstarted() && !typing)
}

// title names an entry and says what it does, as in "◐ tester · working · edit parser.go".
func (a *app) title(e *entry) cells.Line {
	style := a.th.Status(e.status)
	line := cells.Line{cells.S(cells.Glyph(e.status)+" ", style), cells.S(e.name, a.th.Title)}
	if e.member != nil && e.task.ID != "" && e.task.ID != e.member.Name {
		line = append(line, cells.S(" · "+e.task.ID, a.th.Text))
	}
	// "exited with code 1" and "waits for tester" already name the state.
	if (e.pane == nil || e.isLead()) && e.status != "exited" && e.status != string(graph.Waiting) {
		line = append(line, cells.S(" · ", a.th.Dim), cells.S(cells.Word(e.status), style))
	}
	if doing := e.doing(a.now()); doing != "" {
		line = append(line, cells.S(" · "+sessions.Clip(doing, 1000), a.th.Dim))
	}
	return line
}

func (a *app) spending(e *entry) cells.Line {
	if e.isTeam() {
		return a.budgetLine(e.session)
	}
	if e.usage == (sessions.Usage{}) {
		return nil
	}
	text := ""
	if e.Context > 0 {
		text = fmt.Sprintf("%d%% ctx · ", e.Context)
	}
	return cells.Line{cells.S(text+cells.Cost(e.usage.Cost), a.th.Dim)}
}

// putLines draws as many lines as fit into r.
func putLines(s tcell.Screen, r cells.Rect, lines []cells.Line) {
	for y, line := range lines[:max(0, min(len(lines), r.H))] {
		cells.Put(s, r.X, r.Y+y, r.W, line)
	}
}

// putRow replaces what a row shows.
func (a *app) putRow(s tcell.Screen, r cells.Rect, line cells.Line) {
	cells.Fill(s, r, a.th.Text)
	cells.Put(s, r.X, r.Y, r.W, line)
}

// drawWindow draws a window in box, and notes in the edge of its frame that more follows.
func (a *app) drawWindow(s tcell.Screen, w *flow.Window, frame, box cells.Rect) {
	if w.Draw(s, box) && frame.H > box.H {
		putFootnote(s, frame, cells.S("↓ more", a.th.Dim))
	}
}

// putFootline writes into the left of a frame's bottom edge, and leaves room for a footnote.
func putFootline(s tcell.Screen, frame cells.Rect, line cells.Line) {
	if room := frame.W - 16; len(line) > 0 && room > 8 {
		// A part of which only a stub would be left goes whole.
		for i := range line {
			if i > 0 && line[i].Text == " · " && line.Width() > room && line[:i].Width() > room-16 {
				line = line[:i]
				break
			}
		}
		gap := cells.Line{cells.S(" ", tcell.StyleDefault)}
		cells.Put(s, frame.X+2, frame.Y+frame.H-1, room+2, slices.Concat(gap, line.Truncate(room), gap))
	}
}

// putFootnote writes into the right end of a frame's bottom edge.
func putFootnote(s tcell.Screen, frame cells.Rect, note cells.Span) {
	note.Text = " " + note.Text + " "
	if w := cells.Width(note.Text); w+4 <= frame.W {
		cells.Put(s, frame.X+frame.W-2-w, frame.Y+frame.H-1, w, cells.Line{note})
	}
}
