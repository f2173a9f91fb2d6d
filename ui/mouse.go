package ui

import (
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/ui/copymode"
	"pimux/ui/mount"
)

// A dragFunc takes every move and the release that follow a press, wherever they land.
type dragFunc func(input.Mouse)

// mouse reports whether the event may have changed what the app draws.
func (a *app) mouse(m input.Mouse) (changed bool) {
	if drag := a.drag; drag != nil && m.Action != input.MousePress && (m.Button != input.ButtonNone || m.Action == input.MouseRelease) {
		if m.Action == input.MouseRelease {
			a.drag = nil
		}
		drag(m)
		return true
	}
	if m.Action == input.MousePress {
		a.notice, a.prefixed = notice{}, false
	}
	if l := a.top(); l != nil && takesMouse(a, l, m) {
		l.handle(a, m)
		return true
	}
	plan, click := a.geometry.plan, m.Action == input.MousePress && m.Button == input.ButtonLeft
	switch {
	case click && !plan.Floating && m.X >= plan.Sidebar.W-1 && m.X <= plan.Sidebar.W && m.Y < plan.Status.Y:
		grip := plan.Sidebar.W - m.X
		a.drag = func(m input.Mouse) { a.resizeSidebar(m.X + grip) }
	case a.sidebarShown() && plan.Sidebar.Contains(m.X, m.Y):
		if rows := mount.WheelRows(m); rows != 0 {
			a.sidebar.top, a.sidebar.wheeled = a.sidebar.top+rows, true
		} else if click && m.Y < len(a.sidebar.rows) {
			a.clickSidebar(m)
		}
	case click && !a.geometry.spec.Zoom && plan.Status.Contains(m.X, m.Y) && a.whyNot("steer") == "":
		a.steer()
	case click && a.onDivider(m):
		a.drag = a.moveDivider
	default:
		for _, t := range a.geometry.tiles {
			if t.frame.Contains(m.X, m.Y) {
				a.mouseInTile(t, m, click)
			}
		}
	}
	return m.Action == input.MousePress
}

// takesMouse reports whether a layer keeps an event from what lies under it.
func takesMouse(a *app, l layer, m input.Mouse) bool {
	switch l := l.(type) {
	case *steering, *copier:
		return false
	case *mounted:
		return l.area(a).Contains(m.X, m.Y)
	case *thread:
		return a.tileOf(a.roster.current()).frame.Contains(m.X, m.Y)
	}
	return true
}

func (a *app) clickSidebar(m input.Mouse) {
	clicked := a.sidebar.rows[m.Y].entry
	if clicked == nil {
		return
	}
	// The rows are those of the last frame, which may show an older fleet.
	if e := a.roster.find(clicked.id); e != nil {
		if a.open(e); e.isTeam() && m.X < 3 {
			a.fold()
		}
	}
}

func (a *app) onDivider(m input.Mouse) bool {
	if a.geometry.arrangement != arrangeBeside || len(a.geometry.tiles) != 2 || !a.geometry.plan.Main.Contains(m.X, m.Y) {
		return false
	}
	first, second := a.geometry.tiles[0].frame, a.geometry.tiles[1].frame
	if first.Y == second.Y {
		return m.X == second.X || m.X == second.X-1
	}
	return m.Y == second.Y || m.Y == second.Y-1
}

func (a *app) moveDivider(m input.Mouse) {
	if main, tiles := a.geometry.plan.Main, a.geometry.tiles; tiles[0].frame.H == main.H {
		a.geometry.split = float64(m.X-main.X) / float64(max(1, main.W))
	} else {
		a.geometry.split = float64(m.Y-main.Y) / float64(max(1, main.H))
	}
}

func (a *app) mouseInTile(t tile, m input.Mouse, click bool) {
	e := a.roster.find(t.id)
	if e == nil {
		return
	}
	if click && (e.id != a.roster.selected || a.mode == modeFleet) {
		a.open(e)
		return
	}
	wanted := a.modesOf(e.Pane).Mouse != vt.MouseOff && !a.showsCard(e) && !a.history.shows(e.Pane)
	rows := mount.WheelRows(m)
	switch {
	case !t.inner.Contains(m.X, m.Y), e.id != a.roster.selected && (rows == 0 || a.copier() != nil):
	case wanted:
		forward := func(m input.Mouse) {
			p := pointIn(t, m)
			if screen := a.viewer.Screen(e.Pane); screen != nil {
				m.X, m.Y = p.X, max(0, min(p.Y, t.inner.H-1))+clippedRows(screen, t.inner)
				a.pass(e.Pane, m)
			}
		}
		if forward(m); m.Action == input.MousePress && rows == 0 {
			a.drag = forward
		}
	case rows != 0:
		motion := "down"
		if rows < 0 {
			motion = "up"
		}
		if c := a.copier(); c != nil && a.modesOf(e.Pane).AltScreen && e.isPi() {
			a.withHistory(e, func(v *copymode.View) { c.scrollPi(a, v, motion) })
		} else if a.history.shows(e.Pane) || !a.drive(e, motion) {
			a.scrollBy(e, rows)
		}
	case click && !a.showsCard(e):
		if a.click.repeats(m, a.now()) {
			a.selectWord(t, m)
		} else {
			a.drag = a.selectFrom(t, m)
		}
	}
}
