package reader

import (
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/mount"
	"pimux/ui/term"
	"pimux/ui/widget"
)

// Run shows one transcript on the whole terminal, until the person leaves it.
func Run(options Options, theme *themes.Theme, keys *keymap.Map, mouse bool) error {
	t, err := term.Open()
	if err != nil {
		return err
	}
	t.SetBase(theme.Base)
	if mouse {
		t.SetMouse(vt.MouseClick)
	}
	options.Done = t.Stop
	a := &alone{Box: tview.NewBox(), theme: theme, reader: New(&mount.Host{Theme: theme, Keys: keys, Post: t.Post, Go: t.Go, Copy: t.Copy}, options)}
	defer a.reader.Close()
	return t.Run(a, a.handle)
}

// alone is a Reader with a hint row and help of its own.
type alone struct {
	*tview.Box
	reader *Reader
	help   *widget.Picker
	// theme is as configured. The reader's is fitted to the terminal's colours.
	theme      *themes.Theme
	background tcell.Color
	palette    [16]tcell.Color
}

func (a *alone) learnColor(c input.Color) {
	if rgb := tcell.NewRGBColor(int32(c.R), int32(c.G), int32(c.B)); c.Index == input.Background {
		a.background = rgb
	} else if c.Index >= 0 && c.Index < len(a.palette) {
		a.palette[c.Index] = rgb
	}
	a.reader.host.Theme = a.theme.Fit(a.background, a.palette)
}

func (a *alone) Draw(s tcell.Screen) {
	th := a.reader.host.Theme
	w, h := s.Size()
	area := cells.Rect{W: w, H: h - 1}
	a.reader.Draw(s, area)
	cells.Put(s, 0, h-1, w, a.hints(w))
	if a.help != nil {
		widget.Backdrop(s, area, th)
		a.help.Draw(s, area, th)
	}
}

func (a *alone) hints(width int) cells.Line {
	var hints []widget.Hint
	for _, b := range a.reader.host.Keys.Bindings(a.reader.Mode()) {
		if b.Hint && len(b.Keys) > 0 {
			hints = append(hints, widget.Hint{Key: keymap.Display(b.Keys[0]), Label: b.Label})
		}
	}
	if a.reader.Mode() == ModeRead {
		hints = append(hints, widget.Hint{Key: "?", Label: "help"})
	}
	return widget.Hints(a.reader.host.Theme, hints, width)
}

func (a *alone) handle(ev input.Event) {
	if c, ok := ev.(input.Color); ok {
		a.learnColor(c)
		return
	}
	keys := a.reader.host.Keys
	if help := a.help; help != nil {
		outcome := help.Handle(ev, keys)
		if outcome != widget.Open {
			a.help = nil
		}
		if item, ok := help.Selected(); ok && outcome == widget.Accepted {
			action, _ := item.Value.(string)
			a.reader.do(action)
		}
		return
	}
	key, _ := ev.(input.Key)
	switch {
	case a.reader.Handle(ev):
	case key.Name() == "ctrl+c":
		a.reader.options.Done()
	case key.Text == "?":
		var items []widget.Item
		for _, b := range keys.Bindings(ModeRead) {
			items = append(items, widget.Item{Label: b.Help, Key: strings.Join(b.Keys, " "), Value: b.Action})
		}
		a.help = widget.NewPicker(keys.Title(ModeRead), items)
	}
}
