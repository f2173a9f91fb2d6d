// Package base is what every view is built on: the tview application that it lives in, the stack of pages that shows
// it, and the way from an event to its handler.
//
// Everything here belongs to the terminal's UI goroutine, except Post, Go and Deliver.
package base

import (
	"context"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/themes"
	"pimux/ui/cells"
)

// Terminal is the part of term.Terminal that views use.
type Terminal interface {
	Post(func())
	Go(func())
	Copy(string)
}

// Env is what a view knows of the application. Theme and Keys may be replaced between frames.
type Env struct {
	*Input
	App    *tview.Application
	Stack  *Stack
	Theme  *themes.Theme
	Notice Notice
	// Revision rises before each frame in which more than a pane's output has changed. Views cache by it.
	Revision int

	Now func() time.Time
	// After runs a function on the UI goroutine when some time has passed.
	After func(time.Duration, func())

	terminal   Terminal
	changed    bool
	configured *themes.Theme
	colors     vt.Colors
	paragraphs paragraphCache
}

// New returns an application with an empty stack. Its last row is left for hints.
func New(t Terminal, theme *themes.Theme, keys *keymap.Map) *Env {
	styleWidgets()
	e := &Env{App: tview.NewApplication(), Now: time.Now, terminal: t, changed: true}
	e.After = func(d time.Duration, f func()) { time.AfterFunc(d, func() { e.Post(f) }) }
	e.Stack = newStack(e)
	root := NewFlex(tview.FlexRow).AddItem(e.Stack, 0, 1, true).AddItem(nil, 1, 0, false)
	e.Input = &Input{Keys: keys, Mode: ModePane, app: e.App, root: root, notice: &e.Notice}
	e.SetTheme(theme)
	e.App.SetRoot(root, true).SetBeforeDrawFunc(func(tcell.Screen) bool {
		if e.changed {
			e.changed = false
			e.Revision++
			e.paragraphs.turn()
		}
		return false
	})
	return e
}

// styleWidgets gives tview's widgets the terminal's own background.
var styleWidgets = sync.OnceFunc(func() { tview.Styles.PrimitiveBackgroundColor = tcell.ColorDefault })

// Changed makes the next frame a new Revision.
func (e *Env) Changed() { e.changed = true }

// Post runs f on the UI goroutine, and redraws.
func (e *Env) Post(f func()) {
	e.terminal.Post(func() {
		e.Changed()
		f()
	})
}

// Go runs f in the background.
func (e *Env) Go(f func()) { e.terminal.Go(f) }

// Deliver runs f on the UI goroutine, unless ctx has ended by then.
func (e *Env) Deliver(ctx context.Context, f func()) {
	e.Post(func() {
		if ctx.Err() == nil {
			f()
		}
	})
}

// Background runs work off the UI goroutine, and then delivers what work returns.
func (e *Env) Background(ctx context.Context, work func() (then func())) {
	e.Go(func() { e.Deliver(ctx, work()) })
}

// Copy puts text on the clipboard.
func (e *Env) Copy(text string) { e.terminal.Copy(text) }

// SetTheme suits a theme to the terminal's colours, as far as they are known.
func (e *Env) SetTheme(theme *themes.Theme) {
	var palette [16]tcell.Color
	for i, c := range e.colors.Palette {
		palette[i] = cells.Color(c)
	}
	e.configured = theme
	e.Theme = theme.Fit(cells.Color(e.colors.Bg), palette)
}

// LearnColor takes the terminal's answer to a query, and returns all the colours that it has told.
func (e *Env) LearnColor(c input.Color) vt.Colors {
	rgb := vt.RGB(c.R, c.G, c.B)
	switch {
	case c.Index == input.Foreground:
		e.colors.Fg = rgb
	case c.Index == input.Background:
		e.colors.Bg = rgb
	case c.Index < len(e.colors.Palette):
		e.colors.Palette[c.Index] = rgb
	}
	e.SetTheme(e.configured)
	return e.colors
}
