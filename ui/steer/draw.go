package steer

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/fleet"
	"pimux/ui/thread"
	"pimux/ui/vlist"
)

const (
	maxDraftRows = 8
	maxReceipts  = 4
)

func label(e *fleet.Entry, style tcell.Style) cells.Span {
	verb := " steer "
	if e.Asks() {
		verb = " answer "
	} else if e.Session == nil {
		verb = " message "
	}
	return cells.S(verb+cells.Truncate(e.Recipient(), 20)+" › ", style)
}

// sent returns the person's messages to a team, oldest first.
func sent(s *view.Session) []sessions.Message {
	return slices.DeleteFunc(slices.Clone(s.Messages), func(m sessions.Message) bool { return m.From != sessions.Person })
}

// Preview is the row that stands for an entry's input while that is closed: its draft, and the state of the last message.
func (o *Outbox) Preview(e *fleet.Entry, width int) cells.Line {
	dim := o.env.Theme.Dim
	left := cells.Line{label(e, dim)}
	if draft := o.drafts[e.ID]; draft != nil {
		left = append(left, cells.S(sessions.Clip(draft.Text(), 4*width), dim))
	}
	return cells.Spread(left, o.lastReceipt(e), width)
}

func (o *Outbox) lastReceipt(e *fleet.Entry) cells.Line {
	th := o.env.Theme
	if len(o.queue) > 0 {
		return cells.Line{cells.S("sending… ", th.Dim)}
	}
	if e.Session == nil {
		return nil
	}
	for _, m := range slices.Backward(sent(e.Session)) {
		if e.IsTeam() || m.To == e.Member.Name {
			return cells.Line{cells.S("last: ", th.Dim), describe.Receipt(th, m), cells.S(" ", th.Dim)}
		}
	}
	return nil
}

// context is what stands over the draft: the names that complete it, else the question that it
// answers, else the latest messages.
func (in *Input) context(width int) (title cells.Line, lines []cells.Line) {
	th, e := in.env.Theme, in.roster.Current()
	if names := in.draft.Candidates(); len(names) > 0 {
		lines = cells.Line{cells.S(strings.Join(names, " "), th.Accent)}.Wrap(width)
		return cells.Line{cells.S("names", th.Dim)}, lines[:min(len(lines), maxReceipts)]
	}
	if e.Member != nil && e.WaitsForYou() {
		return describe.Need(in.env, e, width)
	}
	if e.Session == nil || thread.Shown(in.env) != nil {
		return nil, nil
	}
	messages := sent(e.Session)
	for _, m := range messages[max(0, len(messages)-maxReceipts):] {
		line := cells.Line{cells.S(m.To+" ", th.Title), cells.S(cells.Truncate(m.Text, width), th.Text)}
		if m.Error != "" {
			line = slices.Insert(line, 1, cells.S("("+m.Error+") ", th.Error))
		}
		lines = append(lines, cells.Spread(line, cells.Line{describe.Receipt(th, m)}, width))
	}
	return cells.Line{cells.S("sent", th.Dim)}, lines
}

// Height implements base.Grower. It leaves the top edge of the pane's frame in sight.
func (in *Input) Height(row cells.Rect) int {
	in.draft.Label = label(in.roster.Current(), in.env.Theme.Accent)
	height := in.draft.Height(row.W-1, min(maxDraftRows, (row.Y+2)/3))
	in.ResizeItem(in.draft, height, 0)
	title, lines := in.context(row.W - 4)
	if len(lines) == 0 {
		return height
	}
	in.above.SetTitle(in.env.Theme.BorderFocus, title, nil)
	in.above.List.Show(vlist.Lines(lines...))
	return max(height, min(height+len(lines)+2, row.Y))
}

// Draw implements tview.Primitive.
func (in *Input) Draw(s tcell.Screen) {
	r := base.Area(in)
	cells.Fill(s, r)
	in.Flex.Draw(s)
	if r.H > 1 && base.Area(in.above).H == 0 {
		in.env.CloseFramesAbove(s, r)
	}
}
