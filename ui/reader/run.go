package reader

import (
	"context"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/dialog"
	"pimux/ui/fleet"
	"pimux/ui/term"
)

// Run shows one transcript on the whole terminal, until the person leaves it.
func Run(ctx context.Context, server fleet.Server, options Options, theme *themes.Theme, keys *keymap.Map, mouse bool) error {
	t, err := term.Open()
	if err != nil {
		return err
	}
	t.SetBase(theme.Base)
	if mouse {
		t.SetMouse(vt.MouseClick)
	}
	env := base.New(t, theme, keys)
	options.Done = t.Stop
	a := standalone{New(env, fleet.NewSource(ctx, env, server), options)}
	env.Stack.Open(a.reader)
	defer env.Stack.CloseAll()
	env.App.SetAfterDrawFunc(a.drawHints)
	return t.Run(env.App, a.handle)
}

// standalone gives a Reader a hint row and help of its own.
type standalone struct{ reader *Reader }

func (a standalone) drawHints(s tcell.Screen) {
	env := a.reader.env
	var hints []base.Hint
	for _, b := range env.Keys.Bindings(a.reader.Mode()) {
		if b.Hint && len(b.Keys) > 0 {
			hints = append(hints, base.Hint{Key: keymap.Display(b.Keys[0]), Label: b.Label})
		}
	}
	if a.reader.Mode() == ModeRead {
		hints = append(hints, base.Hint{Key: "?", Label: "help"})
	}
	w, h := s.Size()
	cells.Put(s, 0, h-1, w, base.HintLine(env.Theme, hints, w))
}

func (a standalone) handle(ev input.Event) {
	env := a.reader.env
	if c, ok := ev.(input.Color); ok {
		env.LearnColor(c)
	}
	if env.Send(ev) || env.Stack.Top() != base.View(a.reader) {
		return
	}
	switch key := env.Key(); {
	case key.Name() == "ctrl+c":
		a.reader.options.Done()
	case key.Text == "?":
		var items []dialog.Item
		for _, b := range env.Keys.Bindings(ModeRead) {
			items = append(items, dialog.Item{Label: b.Help, Key: strings.Join(b.Keys, " "), Run: func() { a.reader.do(b.Action) }})
		}
		dialog.OpenPicker(env, env.Keys.Title(ModeRead), "help", items)
	}
}
