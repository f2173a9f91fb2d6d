package ui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/ui/cells"
	"pimux/ui/flow"
)

const (
	maxDraftRows = 8
	maxReceipts  = 4
)

func (a *app) steerLabel(e *entry, style tcell.Style) cells.Line {
	verb := " steer "
	if e.asks() {
		verb = " answer "
	} else if e.session == nil {
		verb = " message "
	}
	return cells.Line{cells.S(verb+cells.Truncate(e.recipient(), 20)+" › ", style)}
}

// sent returns the person's messages to the selected team, oldest first.
func sent(s *sessions.View) []sessions.Message {
	return slices.DeleteFunc(slices.Clone(s.Messages), func(m sessions.Message) bool { return m.From != sessions.Person })
}

func (a *app) receipt(m sessions.Message) cells.Span {
	switch {
	case m.State == sessions.Delivered:
		return cells.S("✓ delivered", a.th.Success)
	case m.State == sessions.Undeliverable:
		return cells.S("✗ failed", a.th.Error)
	case m.Later:
		return cells.S("○ when it finishes", a.th.Warning)
	}
	return cells.S("○ queued", a.th.Warning)
}

// lastReceipt is the state of the last message to an entry.
func (a *app) lastReceipt(e *entry) cells.Line {
	if len(a.steering.outbox) > 0 {
		return cells.Line{cells.S("sending… ", a.th.Dim)}
	}
	if e.session == nil {
		return nil
	}
	for _, m := range slices.Backward(sent(e.session)) {
		if e.isTeam() || m.To == e.member.Name {
			return cells.Line{cells.S("last: ", a.th.Dim), a.receipt(m), cells.S(" ", a.th.Dim)}
		}
	}
	return nil
}

// field is where the draft goes. It grows up over the pane, so that typing never resizes a pty.
func (st *steering) field(a *app) cells.Rect {
	e, r := a.roster.current(), a.statusRow()
	label := a.steerLabel(e, a.th.Accent).Width()
	r.X, r.W = r.X+label, r.W-label-1
	r.H = st.draft(e.id).Height(r.W, min(maxDraftRows, a.geometry.spec.H/3))
	r.Y -= r.H - 1
	return r
}

// above is what stands over the draft: the names that complete it, else the question that it
// answers, else the latest messages.
func (st *steering) above(a *app, width int) (title cells.Line, lines []cells.Line) {
	e := a.roster.current()
	if names := st.editor(a, e).Candidates(); len(names) > 0 {
		lines = cells.Line{cells.S(strings.Join(names, " "), a.th.Accent)}.Wrap(width)
		return cells.Line{cells.S("names", a.th.Dim)}, lines[:min(len(lines), maxReceipts)]
	}
	if e.member != nil && e.waitsForYou() {
		return a.needPanel(e, width)
	}
	if _, threaded := layerOf[*thread](a); threaded || e.session == nil {
		return nil, nil
	}
	messages := sent(e.session)
	for _, m := range messages[max(0, len(messages)-maxReceipts):] {
		line := cells.Line{cells.S(m.To+" ", a.th.Title), cells.S(cells.Truncate(m.Text, width), a.th.Text)}
		if m.Error != "" {
			line = slices.Insert(line, 1, cells.S("("+m.Error+") ", a.th.Error))
		}
		lines = append(lines, cells.Spread(line, cells.Line{a.receipt(m)}, width))
	}
	return cells.Line{cells.S("sent", a.th.Dim)}, lines
}

func (st *steering) height(a *app) int { return a.statusRow().Y + 1 - st.top(a) }

// top is the first row that the input covers, with what stands above it.
func (st *steering) top(a *app) int {
	y := st.field(a).Y
	if _, lines := st.above(a, a.statusRow().W-4); len(lines) > 0 {
		return max(min(1, y), y-len(lines)-2)
	}
	return y
}

func (st *steering) draw(a *app, s tcell.Screen) {
	e, row, field := a.roster.current(), a.statusRow(), st.field(a)
	cells.Fill(s, cells.Rect{X: row.X, Y: field.Y, W: row.W, H: field.H}, a.th.Text)
	if title, lines := st.above(a, row.W-4); len(lines) > 0 {
		frame := cells.Rect{X: row.X, Y: st.top(a), W: row.W, H: field.Y - st.top(a)}
		cells.Fill(s, frame, a.th.Text)
		st.question.Show(flow.One(func(int) []cells.Line { return lines }))
		a.drawWindow(s, &st.question, frame, cells.Frame(s, frame, a.th.BorderFocus, title, nil).Inset(1, 0))
	} else if field.H > 1 {
		a.closeFrameAbove(s, row.Row(1-field.H))
	}
	cells.Put(s, row.X, field.Y, row.W, a.steerLabel(e, a.th.Accent))
	st.editor(a, e).Draw(s, field, a.th, true)
}
