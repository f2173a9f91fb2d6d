package ui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/sessions"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/fleet"
	"pimux/ui/steer"
	"pimux/ui/thread"
)

// statusRow says the most pressing thing about the selection or the fleet.
type statusRow struct {
	nav      *navigator
	outbox   *steer.Outbox
	settings *Settings

	// line is what was drawn, at a revision.
	line     cells.Line
	revision int
}

func (st *statusRow) draw(s tcell.Screen, r cells.Rect) {
	if st.revision != st.nav.env.Revision {
		st.revision = st.nav.env.Revision
		st.line = st.text(r.W)
	}
	if st.line != nil {
		cells.PutLines(s, r, st.line.Pad(r.W, tcell.StyleDefault))
	}
}

func (st *statusRow) text(width int) cells.Line {
	env, roster := st.nav.env, st.nav.roster
	warning := func(format string, args ...any) cells.Line {
		return cells.Line{cells.S(" "+fmt.Sprintf(format, args...), env.Theme.Warning)}
	}
	switch e, exited := roster.Current(), st.nav.keyMode() == base.ModeExited; {
	case exited && e.OwnPane != nil:
		return warning("%s %s", e.Name, e.OwnPane.Exit)
	case exited:
		return warning("the Pi of %s is not running", e.Name)
	case st.nav.tiles.Zoomed:
		return nil
	case e.TakesMessages() && env.Mode != base.ModePane, thread.Shown(env) != nil:
		return st.outbox.Preview(e, width)
	case len(st.settings.Problems) > 0:
		return warning("%s", st.settings.problem())
	}
	if needy := roster.Needy(); len(needy) > 0 {
		return append(cells.Line{{Text: " "}}, describe.Title(env, needy[0])...)
	}
	key := env.Keys.Key(base.ModeFleet, "retry")
	for _, team := range roster.Teams() {
		if key != "" && fleet.AwaitsResume(team.Session) {
			return warning("to resume %s, select it and press %s", team.Name, keymap.Display(key))
		}
	}
	return nil
}

// drawNotice writes the notice into the status row and up from there, above an input that is in use.
func drawNotice(s tcell.Screen, env *base.Env) {
	const maxRows = 5
	if env.Notice.Text == "" {
		return
	}
	style := env.Theme.Accent
	if env.Notice.Warning {
		style = env.Theme.Warning
	}
	status := env.Stack.StatusRow()
	bottom := status.Y
	if top := env.Stack.Top(); top != nil && top.Place() == base.StatusRow {
		bottom = base.Area(top).Y - 1
	}
	lines := cells.Line{cells.S(sessions.Clip(env.Notice.Text, 20*status.W), style)}.Wrap(status.W - 2)
	height := min(len(lines), maxRows)
	r := cells.Rect{X: status.X, Y: max(0, bottom-height+1), W: status.W, H: height}
	cells.Fill(s, r)
	cells.PutLines(s, r.Inset(1, 0), lines...)
	if r.Y < status.Y {
		env.CloseFramesAbove(s, r)
	}
}
