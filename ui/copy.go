package ui

import (
	"strings"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"pimux/panes"
	"pimux/panes/input"
	"pimux/ui/copymode"
	"pimux/ui/mount"
)

// copier is copy mode: a cursor on the selected pane's history.
type copier struct {
	// following is the last screen taken from a full-screen Pi that was asked to scroll. The picture
	// follows that Pi until the cursor is used again.
	following *panes.Screen
	// drove means that Pi has to be sent back to its last line.
	drove bool
	entry *entry
}

func (a *app) copyMode() {
	a.closeLayers()
	e := a.roster.current()
	if a.mode == modeFleet {
		a.mode = modeWatch
	}
	a.push(&copier{entry: e})
	a.withHistory(e, func(*copymode.View) {})
}

// copier returns the layer of copy mode, or nil.
func (a *app) copier() *copier {
	c, _ := layerOf[*copier](a)
	return c
}

func (*copier) mode() string { return "copy" }

func (c *copier) close(a *app) {
	if a.history = nil; c.drove {
		a.drive(c.entry, "bottom")
	}
}

func (c *copier) handle(a *app, ev input.Event) {
	a.withHistory(c.entry, func(v *copymode.View) {
		if top := a.top(); top != layer(c) {
			top.handle(a, ev) // an earlier key, which also waited for the history, opened the search
		} else {
			c.act(a, v, a.host.Action(c.mode(), ev))
		}
	})
}

func (c *copier) act(a *app, v *copymode.View, action string) {
	switch action {
	case "back":
		if v.Shape == copymode.None {
			a.drop(c)
		}
		v.Shape = copymode.None
	case "yank":
		a.copyText(v.Text())
		a.drop(c)
	case "select":
		v.Select(copymode.Chars)
	case "select_lines":
		v.Select(copymode.Lines)
	case "select_block":
		v.Select(copymode.Block)
	case "search", "search_back":
		a.ask(&prompt{label: strings.Replace(action, "_back", " up", 1), accept: func(query string) {
			c.report(a, v, v.Search(query, action == "search_back"))
		}}, "")
	case "match_next", "match_previous":
		c.report(a, v, v.Next(action == "match_previous"))
	default:
		c.move(a, v, action)
		return
	}
	c.following = nil
}

// move goes through the history. A full-screen Pi has none, so at its edges Pi itself scrolls.
func (c *copier) move(a *app, v *copymode.View, motion string) {
	before := v.Cursor
	v.Move(motion)
	scrolls := strings.Replace(motion, "half", "page", 1)
	rows := mount.Distance(scrolls, 2)
	if rows != 0 && (v.Cursor == before || rows < -1 || rows > 1) {
		c.scrollPi(a, v, scrolls)
	}
}

func (c *copier) scrollPi(a *app, v *copymode.View, motion string) {
	screen := a.viewer.Screen(c.entry.Pane)
	switch {
	case !c.entry.isPi() || !a.modesOf(c.entry.Pane).AltScreen:
	case v.Shape != copymode.None:
		a.warn("A selection ends with this screen; %s opens the whole conversation", a.chord("transcript"))
	case a.drive(c.entry, motion):
		c.following, c.drove = screen, true
	}
}

func (*copier) report(a *app, v *copymode.View, found bool) {
	e := a.roster.current()
	switch {
	case v.Query() == "":
		a.warn("There is nothing to search for")
	case !found && e.isPi() && a.modesOf(e.Pane).AltScreen:
		a.warn("%q is not on this screen; %s opens the whole conversation", v.Query(), a.chord("transcript"))
	case !found:
		a.warn("%q is not found", v.Query())
	}
}

// refresh takes the pane's latest screen while the picture follows it.
func (c *copier) refresh(a *app) {
	if screen := a.viewer.Screen(c.entry.Pane); c.following != nil && screen != nil && screen != c.following && a.history.shows(c.entry.Pane) {
		cursor := a.history.view.Cursor
		c.following, a.history.view = screen, viewOf(screen, 0, a.tileOf(c.entry).inner)
		a.history.view.MoveTo(cursor)
	}
}

func (c *copier) draw(a *app, s tcell.Screen) {
	if a.history.shows(c.entry.Pane) {
		v, box := a.history.view, a.tileOf(c.entry).inner
		s.SetCursorStyle(tcell.CursorStyleSteadyBlock)
		s.ShowCursor(box.X+v.Cursor.X, box.Y+v.Cursor.Y-v.Top)
	}
}

func (a *app) copyText(text string) {
	if text == "" {
		a.warn("There is nothing to copy here")
		return
	}
	a.term.Copy(text)
	a.inform("Copied %d characters", utf8.RuneCountInString(text))
}
