package browser

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/reader"
	"pimux/ui/vlist"
)

// A split is a screen with a list, and a preview of its selected row.
type split struct {
	*tview.Flex
	frame *base.Frame
	menu  *vlist.Menu
}

// newSplit gives do the actions that are no motions, "" after a motion, and "enter" for a click on the selected row.
// The rows get the width less a column on either side.
func newSplit(env *base.Env, mode string, row func(i, width int) cells.Line, do func(action string) bool) split {
	s := split{Flex: base.NewFlex(tview.FlexRow), frame: base.NewFrame(0)}
	s.menu = vlist.NewMenu(env, func(i, width int) cells.Line {
		return append(cells.Line{cells.S(" ", env.Theme.Text)}, row(i, width-2)...).Truncate(width)
	})
	s.frame.AddItem(s.menu, 0, 1, false)
	s.SetInputCapture(env.OnAction(keyMode(mode), func(action string) bool {
		if !vlist.IsMotion(action) {
			return action != "" && do(action)
		}
		s.menu.Move(vlist.Distance(action, base.Area(s.menu).H-1))
		do("")
		return true
	}))
	s.menu.SetMouseCapture(env.OnMouse(s.menu, func(m input.Mouse) bool {
		switch i, clicked := s.menu.Clicked(m); {
		case clicked && i == s.menu.Index:
			do("enter")
		case clicked:
			s.menu.Index = i
			do("")
		case base.WheelRows(m) != 0:
			s.menu.Move(base.WheelRows(m))
			do("")
		}
		return true
	}))
	return s
}

type keyMode string

func (m keyMode) Mode() string { return string(m) }

// isWide reports whether there is room for a preview beside the list.
func (s split) isWide(from int) bool { return base.Area(s).W >= from }

// beside lays out the preview at the right of something of a width.
func (s split) beside(left tview.Primitive, width int, preview tview.Primitive) {
	s.Clear().SetDirection(tview.FlexColumn).AddItem(left, width, 0, false).AddItem(preview, 0, 1, false)
}

// below lays out the preview under the rows that the list needs. A small area is all list.
func (s split) below(rows int, preview tview.Primitive) {
	const low = 14
	s.Clear().SetDirection(tview.FlexRow)
	if height := base.Area(s).H; height >= low {
		s.AddItem(s.frame, min(max(rows, 1)+2, height/2), 0, false).AddItem(preview, 0, 1, false)
	} else {
		s.AddItem(s.frame, 0, 1, false)
	}
}

// drawEmpty gives the list's frame the whole area, with a remark in place of rows.
func (s split) drawEmpty(screen tcell.Screen, th *themes.Theme, title cells.Line, remark string) {
	s.menu.Count = 0
	s.frame.SetTitle(th.BorderFocus, title, nil)
	s.Clear().AddItem(s.frame, 0, 1, false)
	s.Draw(screen)
	inner := s.frame.Inner().Inset(1, 0)
	cells.PutLines(screen, inner, cells.Line{cells.S(remark, th.Dim)}.Wrap(inner.W)...)
}

// A conversation is the one beside a list. It can take the whole screen without loading again.
type conversation struct {
	key    any
	reader *reader.Reader
}

// show opens a conversation, unless it is the one with this key already.
func (c *conversation) show(b *Browser, key any, options reader.Options) *reader.Reader {
	if c.reader == nil || c.key != key {
		c.close()
		options.Done = b.back
		c.key, c.reader = key, reader.New(b.env, b.source, options)
	}
	c.reader.Preview = true
	return c.reader
}

func (c *conversation) enter(b *Browser) {
	c.reader.Preview = false
	b.push(c.reader)
}

func (c *conversation) close() {
	if c.reader != nil {
		c.reader.Close()
	}
}

// column is a text in exactly width columns, and two of space.
func column(text string, style tcell.Style, width int) cells.Line {
	return cells.Line{cells.S(text, style)}.Pad(width, style).Pad(width+2, tcell.StyleDefault)
}

// figure is a text at the right of width columns.
func figure(text string, style tcell.Style, width int) cells.Line {
	return cells.Spread(nil, cells.Line{cells.S(text, style)}, width)
}

// widest is the width of the widest of some texts, up to a limit.
func widest[T any](items []T, limit int, text func(T) string) (width int) {
	for i := 0; i < len(items) && width < limit; i++ {
		width = max(width, cells.Width(text(items[i])))
	}
	return min(width, limit)
}

// oneLine is the start of a text, for a row. Rows turn line breaks into spaces.
func oneLine(text string) string { return sessions.Clip(text, 600) }
