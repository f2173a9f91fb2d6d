// Package mounttest runs a view on a simulated screen. The test's goroutine is its UI goroutine.
package mounttest

import (
	"strings"
	"testing"
	"time"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/mount"
	"pimux/ui/term"
)

// A Desk hosts one view.
type Desk[V mount.View] struct {
	View V
	Sim  *term.Sim
	// Copied is the clipboard.
	Copied string

	t      testing.TB
	posted chan func()
}

// New opens a view on a screen of w by h cells, until the test ends.
func New[V mount.View](t testing.TB, w, h int, open func(*mount.Host) V) *Desk[V] {
	d := &Desk[V]{t: t, Sim: term.NewSim(w, h), posted: make(chan func(), 1000)}
	d.View = open(&mount.Host{
		Theme: themes.Default(), Keys: keymap.Default(), Go: func(f func()) { go f() },
		Post: func(f func()) { d.posted <- f }, Copy: func(text string) { d.Copied = text },
	})
	t.Cleanup(d.View.Close)
	return d
}

// Screen draws the view and returns its text.
func (d *Desk[V]) Screen() string {
	d.Sim.Clear()
	w, h := d.Sim.Size()
	d.View.Draw(d.Sim, cells.Rect{W: w, H: h})
	return d.Sim.Text()
}

// Press gives the view raw input, with a frame before each event.
func (d *Desk[V]) Press(raw string) {
	for _, ev := range input.Decode(raw) {
		d.Screen()
		d.View.Handle(ev)
	}
}

// Await runs what the view posts until a condition holds.
func (d *Desk[V]) Await(what string, holds func() bool) {
	d.t.Helper()
	for patience := time.After(time.Minute); !holds(); {
		select {
		case f := <-d.posted:
			f()
		case <-patience:
			d.t.Fatalf("waited for %q:\n%s", what, d.Screen())
		}
	}
}

// Shows waits for each text in turn.
func (d *Desk[V]) Shows(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		d.Await(text, func() bool { return strings.Contains(d.Screen(), text) })
	}
}

// Lacks fails the test if one of the texts is on the screen.
func (d *Desk[V]) Lacks(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if screen := d.Screen(); strings.Contains(screen, text) {
			d.t.Fatalf("%q is on the screen:\n%s", text, screen)
		}
	}
}
