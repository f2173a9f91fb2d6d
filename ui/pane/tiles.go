// Package pane shows the panes of the fleet in their frames: alone, two beside each other, or as a grid. It scrolls,
// selects and copies in them, and shows a card for an entry that has none.
package pane

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes"
	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// MinWidth fits the narrowest pty inside a frame. A frame of minHeight clips the pty's top.
const MinWidth, minHeight = 42, 8

// An arrangement decides which entries share the area.
type arrangement int

const (
	single arrangement = iota
	grid
	beside
)

// Tiles are the frames on the main screen. They have the focus in watch mode and in pane mode.
type Tiles struct {
	*tview.Flex
	// HiddenSize is that of the panes that are out of sight.
	HiddenSize panes.Size
	// Zoomed gives the selected entry all the area, without a frame.
	Zoomed bool
	// OffGrid counts the entries that the grid has no room for.
	OffGrid int

	env    *base.Env
	roster *fleet.Roster
	nav    fleet.Navigator

	arrangement arrangement
	// leadShare is the lead's beside another entry, and partner is that entry's ID.
	leadShare float64
	partner   string

	byID     map[string]*tile
	shown    []*tile
	revision int
}

// New returns the tiles of a roster's selection.
func New(env *base.Env, roster *fleet.Roster, nav fleet.Navigator) *Tiles {
	t := &Tiles{Flex: base.NewFlex(tview.FlexRow), env: env, roster: roster, nav: nav, leadShare: 0.5, byID: map[string]*tile{}}
	t.SetInputCapture(env.OnKey(func(input.Key) bool {
		action := env.Action(env.Mode)
		if vlist.IsMotion(action) {
			t.current().scroll(action)
		}
		return vlist.IsMotion(action)
	}))
	t.SetMouseCapture(env.OnMouse(t, t.mouse))
	return t
}

// Actions are those that arrange the tiles or act on a pane's picture.
func (t *Tiles) Actions() base.Actions {
	toggle := func(to arrangement, why string) base.Action {
		return base.Action{
			Run: func() {
				if t.arrangement == to && !t.Zoomed {
					t.arrangement = single
				} else {
					t.arrangement = to
				}
				t.Zoomed = false
			},
			WhyNot: func() string { return base.Unless(t.arrangement == to || len(t.roster.All) > 1, "%s", why) },
		}
	}
	return base.Actions{
		"grid":   toggle(grid, "There is no other pane"),
		"beside": toggle(beside, "There is nothing to show beside the lead"),
		"zoom":   {Run: func() { t.Zoomed = !t.Zoomed }},
		"other": {
			Run:    t.openNextFrame,
			WhyNot: func() string { return base.Unless(len(t.shown) > 1, "Only one pane is on the screen") },
		},
		"copy": {Run: t.copy, WhyNot: func() string {
			e := t.roster.Current()
			return base.Unless(e.Screen() != nil, "%s has no screen to copy from", e.Name)
		}},
	}
}

func (t *Tiles) openNextFrame() {
	var entries []*fleet.Entry
	for _, tile := range t.shown {
		entries = append(entries, tile.entry)
	}
	if e := t.roster.Find(t.roster.Step(entries, 1).ID); e != nil {
		t.nav.Open(e)
	}
}

func (t *Tiles) copy() {
	if t.env.Mode == base.ModeFleet {
		t.env.SetMode(base.ModeWatch)
	}
	openCopyMode(t.env, t.current().pane)
}

// SetPartner chooses the entry that stands beside the lead.
func (t *Tiles) SetPartner(e *fleet.Entry) { t.partner = e.ID }

// Resume brings every pane back from its history to its live screen, and reports whether one had left that.
func (t *Tiles) Resume() (changed bool) {
	for _, tile := range t.byID {
		changed = changed || tile.pane.history != nil
		tile.pane.history = nil
	}
	return changed
}

// FrameArea is where the selected entry's frame is.
func (t *Tiles) FrameArea() cells.Rect { return base.Area(t.current()) }

func (t *Tiles) current() *tile { return t.tileOf(t.roster.Current()) }

// tileOf returns an entry's tile. Until a new one is drawn, it has the area of the first.
func (t *Tiles) tileOf(e *fleet.Entry) *tile {
	found := t.byID[e.ID]
	if found == nil {
		found = newTile(t.env)
		t.byID[e.ID] = found
		if len(t.shown) > 0 {
			base.SetArea(found, base.Area(t.shown[0]))
		}
	}
	found.setEntry(e, e.ID == t.roster.Selected)
	return found
}

// Draw implements tview.Primitive.
func (t *Tiles) Draw(s tcell.Screen) {
	if c, copying := t.env.Stack.InMode("copy").(*copyMode); copying {
		c.followPi()
	}
	if t.revision == t.env.Revision {
		t.Flex.Draw(s)
		return
	}
	t.revision = t.env.Revision
	t.arrange()
	t.Flex.Draw(s)
	t.sendSizes()
}

func (t *Tiles) arrange() {
	area, entries := base.Area(t), t.entries()
	t.OffGrid = 0
	if t.arrangement == grid && !t.Zoomed {
		all, size := entries, capacity(area)
		entries = all[slices.Index(all, t.roster.Current())/size*size:]
		entries = entries[:min(size, len(entries))]
		t.OffGrid = len(all) - len(entries)
	}
	var shown []*tile
	var items []tview.Primitive
	for _, e := range entries {
		tile := t.tileOf(e)
		tile.update(t.Zoomed, len(entries) == 1)
		shown = append(shown, tile)
		items = append(items, tile)
	}
	t.shown = shown
	maps.DeleteFunc(t.byID, func(_ string, tile *tile) bool { return !slices.Contains(shown, tile) })
	if t.arrangement == beside && len(items) == 2 {
		layOutPair(t.Flex, items[0], items[1], t.leadShare)
	} else {
		layOutGrid(t.Flex, items)
	}
}

// entries are those that the arrangement would show, given the room.
func (t *Tiles) entries() []*fleet.Entry {
	current, lead := t.roster.Current(), t.roster.Lead()
	if t.Zoomed || t.arrangement == single {
		return []*fleet.Entry{current}
	}
	working := fleet.Where(t.roster.All, (*fleet.Entry).Working)
	if t.arrangement == grid {
		// The first frame has the selection unless that is a working member, so that browsing moves no frame.
		if current.Working() {
			return slices.Insert(working, 0, lead)
		}
		return slices.Insert(working, 0, current)
	}
	if partner := cmp.Or(t.roster.Find(t.partner), cmp.Or(working...), cmp.Or(t.roster.All[1:]...)); partner != nil {
		return []*fleet.Entry{lead, partner}
	}
	return []*fleet.Entry{current}
}

// sendSizes tells each source which of its panes are shown, and how large.
func (t *Tiles) sendSizes() {
	for _, source := range t.roster.Sources {
		view := panes.View{Default: t.HiddenSize, Shown: map[string]panes.Size{}}
		if current := t.roster.Current(); current.Source == source {
			view.Focus = current.Pane
		}
		for _, tile := range t.shown {
			if e, r := tile.entry, base.Area(tile.pane); e.Source == source && e.Pane != "" {
				view.Shown[e.Pane] = panes.Size{Cols: r.W, Rows: r.H}
			}
		}
		source.Panes.SetView(view)
	}
}

func (t *Tiles) mouse(m input.Mouse) bool {
	if base.IsClick(m) && t.onDivider(m) {
		t.env.Drag = t.moveDivider
		return true
	}
	for _, tile := range t.shown {
		// The tiles are those of the last frame, which may show an older fleet.
		e := t.roster.Find(tile.entry.ID)
		switch {
		case e == nil || !base.Area(tile).Contains(m.X, m.Y):
		case base.IsClick(m) && (e.ID != t.roster.Selected || t.env.Mode == base.ModeFleet):
			t.nav.Open(e)
		default:
			t.tileOf(e).mouse(m)
		}
	}
	return true
}

func (t *Tiles) onDivider(m input.Mouse) bool {
	if t.arrangement != beside || len(t.shown) != 2 {
		return false
	}
	second := base.Area(t.shown[1])
	if sideBySide(base.Area(t)) {
		return m.X == second.X || m.X == second.X-1
	}
	return m.Y == second.Y || m.Y == second.Y-1
}

func (t *Tiles) moveDivider(m input.Mouse) {
	if r := base.Area(t); sideBySide(r) {
		t.leadShare = float64(m.X-r.X) / float64(max(1, r.W))
	} else {
		t.leadShare = float64(m.Y-r.Y) / float64(max(1, r.H))
	}
}
