package ui

import (
	"cmp"
	"slices"

	"pimux/panes"
	"pimux/panes/vt"
	"pimux/ui/cells"
	"pimux/ui/layout"
)

// An arrangement decides which entries share the main area.
type arrangement int

const (
	arrangeOne arrangement = iota
	arrangeGrid
	arrangeBeside
)

// A tile is an entry's place on the screen.
type tile struct {
	*entry
	// frame equals inner when the tile is zoomed.
	frame, inner cells.Rect
}

type geometry struct {
	spec        layout.Spec
	arrangement arrangement
	// split is the lead's share beside another entry, and partner is that entry's id.
	split   float64
	partner string

	plan  layout.Plan
	tiles []tile
	// offPage counts the entries that the grid has no room for.
	offPage int
}

func (a *app) toggle(to arrangement) {
	if a.geometry.arrangement == to && !a.geometry.spec.Zoom {
		to = arrangeOne
	}
	a.geometry.arrangement, a.geometry.spec.Zoom = to, false
}

func (a *app) resizeSidebar(width int) {
	a.geometry.spec.Sidebar, a.geometry.spec.Hidden = max(width, layout.MinSidebar), false
}

// arrange works out the geometry, and tells the server and the terminal what follows from it.
func (a *app) arrange() {
	g, current := &a.geometry, a.roster.current()
	g.plan, g.tiles, g.offPage = layout.Compute(g.spec), nil, 0
	main := g.plan.Main
	place := func(e *entry, frame cells.Rect) { g.tiles = append(g.tiles, tile{e, frame, frame.Inset(1, 1)}) }
	switch partner := a.partner(); {
	case g.spec.Zoom:
		g.tiles = []tile{{current, main, main}}
	case g.arrangement == arrangeGrid:
		// The first frame has the selection unless that is a working member, so that browsing moves no frame.
		all := append([]*entry{a.roster.lead()}, where(a.roster.all, (*entry).working)...)
		if !current.working() {
			all[0] = current
		}
		size := layout.Capacity(main)
		page := all[slices.Index(all, current)/size*size:]
		page = page[:min(size, len(page))]
		g.offPage = len(all) - len(page)
		for i, frame := range layout.Grid(main, len(page)) {
			place(page[i], frame)
		}
	case g.arrangement == arrangeBeside && partner != nil:
		first, second := layout.Split(main, g.split)
		place(a.roster.lead(), first)
		place(partner, second)
	default:
		place(current, main)
	}

	// A sidebar with no room of its own pushes the frames off the screen's edge, and resizes none.
	if g.plan.Floating && a.sidebarShown() {
		for i := range g.tiles {
			g.tiles[i].frame.X += g.plan.Sidebar.W
			g.tiles[i].inner.X += g.plan.Sidebar.W
		}
	}

	view := panes.View{Default: panes.Size{Cols: g.plan.Pane.W, Rows: g.plan.Pane.H}, Shown: map[string]panes.Size{}, Focus: current.Pane}
	for _, t := range g.tiles {
		if t.Pane != "" {
			view.Shown[t.Pane] = panes.Size{Cols: t.inner.W, Rows: t.inner.H}
		}
	}
	a.viewer.SetView(view)
	for id := range a.pictures {
		if _, shown := view.Shown[id]; !shown {
			delete(a.pictures, id)
		}
	}
}

// partner is the entry beside the lead: the last one selected, else one that works, else any.
func (a *app) partner() *entry {
	if e := a.roster.find(a.geometry.partner); e != nil {
		return e
	}
	return cmp.Or(slices.Concat(where(a.roster.all, (*entry).working), a.roster.all[1:])...)
}

func (a *app) framed() []*entry {
	var entries []*entry
	for _, t := range a.geometry.tiles {
		entries = append(entries, t.entry)
	}
	return entries
}

// tileOf returns an entry's tile, or the first one if it has none.
func (a *app) tileOf(e *entry) tile {
	return a.geometry.tiles[max(0, slices.IndexFunc(a.geometry.tiles, func(t tile) bool { return t.id == e.id }))]
}

func (a *app) sidebarShown() bool {
	return !a.geometry.plan.Floating || a.mode == modeFleet
}

// mouseLevel is as much of the mouse as the app and the pane that has the keys can use.
func (a *app) mouseLevel() vt.MouseTracking {
	level := vt.MouseOff
	if a.settings.Mouse {
		level = vt.MouseDrag
		if a.mode == modePane && len(a.layers) == 0 {
			level = max(level, a.modesOf(a.roster.current().Pane).Mouse)
		}
	}
	return level
}
