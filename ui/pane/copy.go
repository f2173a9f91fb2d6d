package pane

import (
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes"
	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/copymode"
	"pimux/ui/dialog"
	"pimux/ui/vlist"
)

// copyMode is a cursor on a pane's history. The surface under it draws the text.
type copyMode struct {
	*tview.Flex
	env  *base.Env
	pane *surface
	// following is the last screen taken from a full-screen Pi that was asked to scroll. The picture
	// follows that Pi until the cursor is used again.
	following *panes.Screen
	// scrolledPi means that Pi has to be sent back to its last line.
	scrolledPi bool
}

func openCopyMode(env *base.Env, pane *surface) {
	c := &copyMode{Flex: base.NewFlex(tview.FlexRow), env: env, pane: pane}
	c.SetInputCapture(env.OnAction(c, c.enqueue))
	c.SetMouseCapture(env.OnMouse(nil, c.mouse))
	env.Stack.Replace(c)
	pane.copying = true
	pane.withHistory(func(*copymode.View) {})
}

func (*copyMode) Mode() string      { return "copy" }
func (*copyMode) Place() base.Place { return base.InFrame }

func (c *copyMode) Close() {
	c.pane.copying = false
	c.pane.history = nil
	if c.scrolledPi {
		c.pane.scrollProgram("bottom")
	}
}

func (c *copyMode) PasteHandler() func(string, func(tview.Primitive)) {
	return func(string, func(tview.Primitive)) { c.enqueue("") }
}

// enqueue acts on the event being handled once the history is there.
func (c *copyMode) enqueue(action string) bool {
	ev := c.env.Event
	c.pane.withHistory(func(v *copymode.View) {
		if c.env.Stack.Top() == base.View(c) {
			c.do(v, action)
		} else {
			c.env.Send(ev) // an earlier key, which also waited, opened the search
		}
	})
	return true
}

// mouse keeps the wheel from other panes, and from a full-screen Pi's still picture.
func (c *copyMode) mouse(m input.Mouse) bool {
	switch rows := base.WheelRows(m); {
	case rows == 0:
		return false
	case !base.Area(c.pane).Contains(m.X, m.Y):
		return m.X >= c.env.Stack.StatusRow().X
	case c.pane.runsFullscreenPi():
		c.pane.withHistory(func(v *copymode.View) { c.scrollPi(v, wheelMotion(rows)) })
		return true
	}
	return false
}

func (c *copyMode) do(v *copymode.View, action string) {
	switch action {
	case "back":
		if v.Shape == copymode.None {
			c.env.Stack.Close(c)
		}
		v.Shape = copymode.None
	case "yank":
		c.env.Yank(v.Text())
		c.env.Stack.Close(c)
	case "select":
		v.Select(copymode.Chars)
	case "select_lines":
		v.Select(copymode.Lines)
	case "select_block":
		v.Select(copymode.Block)
	case "search", "search_back":
		dialog.OpenPrompt(c.env, dialog.PromptOptions{Label: strings.Replace(action, "_back", " up", 1), Accept: func(query string) {
			c.report(v, v.Search(query, action == "search_back"))
		}})
	case "match_next", "match_previous":
		c.report(v, v.Next(action == "match_previous"))
	default:
		c.move(v, action)
		return
	}
	c.following = nil
}

// move goes through the history. A full-screen Pi has none, so at its edges Pi itself scrolls.
func (c *copyMode) move(v *copymode.View, motion string) {
	before := v.Cursor
	v.Move(motion)
	scroll := strings.Replace(motion, "half", "page", 1)
	byRow := scroll == "up" || scroll == "down"
	if vlist.IsMotion(scroll) && (v.Cursor == before || !byRow) && c.pane.runsFullscreenPi() {
		c.scrollPi(v, scroll)
	}
}

func (c *copyMode) scrollPi(v *copymode.View, motion string) {
	if v.Shape != copymode.None {
		c.env.Notice.Warn("A selection ends with this screen; %s opens the whole conversation", c.env.Chord("transcript"))
		return
	}
	c.following = c.pane.entry.Screen()
	c.scrolledPi = true
	c.pane.scrollProgram(motion)
}

func (c *copyMode) report(v *copymode.View, found bool) {
	switch {
	case v.Query() == "":
		c.env.Notice.Warn("There is nothing to search for")
	case !found && c.pane.runsFullscreenPi():
		c.env.Notice.Warn("%q is not on this screen; %s opens the whole conversation", v.Query(), c.env.Chord("transcript"))
	case !found:
		c.env.Notice.Warn("%q is not found", v.Query())
	}
}

// followPi takes the pane's latest screen while the picture follows it.
func (c *copyMode) followPi() {
	screen := c.pane.entry.Screen()
	if c.following == nil || screen == nil || screen == c.following || !c.pane.showsHistory() {
		return
	}
	view := c.pane.viewOf(screen, 0)
	view.MoveTo(c.pane.history.view.Cursor)
	c.following = screen
	c.pane.history.view = view
}

func (c *copyMode) Draw(s tcell.Screen) {
	if c.pane.showsHistory() {
		v, r := c.pane.history.view, base.Area(c.pane)
		s.SetCursorStyle(tcell.CursorStyleSteadyBlock)
		s.ShowCursor(r.X+v.Cursor.X, r.Y+v.Cursor.Y-v.Top)
	}
}
