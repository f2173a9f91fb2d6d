package ui

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes"
	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/pane"
	"pimux/ui/sidebar"
)

// minSidebar is the narrowest sidebar that still shows a name and a state.
const minSidebar = 16

// layout is the main screen: the sidebar, and beside it the tiles over the status row.
type layout struct {
	*tview.Flex
	env     *base.Env
	sidebar *sidebar.Sidebar
	tiles   *pane.Tiles
	status  *statusRow
	// right is the tiles, and a gap for the status row.
	right *tview.Flex

	// sidebarWidth is the wanted one. hidden leaves the sidebar's room to the tiles.
	sidebarWidth int
	hidden       bool
}

func newLayout(nav *navigator, status *statusRow) *layout {
	l := &layout{Flex: base.NewFlex(tview.FlexColumn), env: nav.env, sidebar: nav.sidebar, tiles: nav.tiles, status: status}
	l.right = base.NewFlex(tview.FlexRow).AddItem(l.tiles, 0, 1, true).AddItem(nil, 1, 0, false)
	l.AddItem(l.sidebar, 0, 0, false).AddItem(l.right, 0, 1, true)
	l.SetMouseCapture(l.env.OnMouse(l, l.mouse))
	return l
}

func (l *layout) actions() base.Actions {
	return base.Actions{
		"sidebar":  {Run: func() { l.hidden = !l.hidden }},
		"narrower": {Run: func() { l.resizeSidebar(l.sideWidth() - 2) }},
		"wider":    {Run: func() { l.resizeSidebar(l.sideWidth() + 2) }},
	}
}

func (l *layout) resizeSidebar(width int) {
	l.sidebarWidth = max(width, minSidebar)
	l.hidden = false
}

// sideWidth is the sidebar's while it is shown.
func (l *layout) sideWidth() int {
	total := base.Area(l.env.Stack).W
	return min(max(minSidebar, min(l.sidebarWidth, total/2, total-pane.MinWidth)), total)
}

// sideRoom is what the sidebar takes from tiles that are not zoomed.
func (l *layout) sideRoom() int {
	if l.hidden || base.Area(l.env.Stack).W-l.sideWidth() < pane.MinWidth {
		return 0
	}
	return l.sideWidth()
}

// slides reports whether the sidebar has no room of its own. It then comes in for fleet mode, and pushes the tiles off
// the screen's edge, so that no pane is resized.
func (l *layout) slides() bool { return l.sideRoom() == 0 || l.tiles.Zoomed }

// Focus implements tview.Primitive.
func (l *layout) Focus(delegate func(tview.Primitive)) {
	if l.env.Mode == base.ModeFleet {
		delegate(l.sidebar)
	} else {
		delegate(l.tiles)
	}
}

// AreaOf implements base.Layout. When the tiles are zoomed, the status row covers their last one.
func (l *layout) AreaOf(place base.Place) cells.Rect {
	if place == base.InFrame {
		return l.tiles.FrameArea()
	}
	r, side := base.Area(l), base.Area(l.sidebar).W
	return cells.Rect{X: side, Y: max(0, r.H-1), W: r.W - side, H: 1}
}

// Draw implements tview.Primitive.
func (l *layout) Draw(s tcell.Screen) {
	r := base.Area(l)
	side, width, statusRows := l.sideWidth(), r.W-l.sideWidth(), 1
	if l.slides() {
		width = r.W
		if l.env.Mode != base.ModeFleet {
			side = 0
		}
	}
	if l.tiles.Zoomed {
		statusRows = 0
	}
	l.ResizeItem(l.sidebar, side, 0).ResizeItem(l.right, width, 0)
	l.right.ResizeItem(nil, min(statusRows, r.H), 0)
	l.tiles.HiddenSize = panes.Size{Cols: max(0, r.W-l.sideRoom()-2), Rows: max(0, r.H-3)}
	l.Flex.Draw(s)
	l.status.draw(s, l.AreaOf(base.StatusRow))
}

func (l *layout) mouse(m input.Mouse) bool {
	status, side := l.AreaOf(base.StatusRow), l.sideWidth()
	switch {
	case !base.IsClick(m):
		return false
	case !l.slides() && (m.X == side-1 || m.X == side) && m.Y < status.Y:
		grip := side - m.X
		l.env.Drag = func(m input.Mouse) { l.resizeSidebar(m.X + grip) }
	case !l.tiles.Zoomed && status.Contains(m.X, m.Y) && l.env.WhyNot("steer") == "":
		l.env.Do("steer")
	default:
		return false
	}
	return true
}
