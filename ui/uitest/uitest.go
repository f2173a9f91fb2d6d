// Package uitest runs views on a simulated screen. The test's goroutine is their UI goroutine.
package uitest

import (
	"strings"
	"testing"
	"time"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/base"
	"pimux/ui/term"
)

// A Terminal shows the views on the stack of its Env.
type Terminal struct {
	Env *base.Env
	Sim *term.Sim
	// Copied is the clipboard.
	Copied string

	t      testing.TB
	posted chan func()
}

// New gives views w by h cells, until the test ends. The empty hint row comes under them.
func New(t testing.TB, w, h int) *Terminal {
	u := &Terminal{t: t, Sim: term.NewSim(w, h+1), posted: make(chan func(), 1000)}
	u.Env = base.New(u, themes.Default(), keymap.Default())
	u.Env.App.SetScreen(u.Sim)
	t.Cleanup(u.Env.Stack.CloseAll)
	return u
}

// Post implements base.Terminal.
func (u *Terminal) Post(f func()) { u.posted <- f }

// Go implements base.Terminal.
func (*Terminal) Go(f func()) { go f() }

// Copy implements base.Terminal.
func (u *Terminal) Copy(text string) { u.Copied = text }

// Screen draws a frame and returns its text.
func (u *Terminal) Screen() string {
	u.Env.Changed()
	u.Env.App.ForceDraw()
	return strings.TrimSuffix(u.Sim.Text(), "\n")
}

// Press sends raw input, with a frame before each event.
func (u *Terminal) Press(raw string) {
	for _, ev := range input.Decode(raw) {
		u.Screen()
		u.Env.Send(ev)
	}
}

// Await draws frames and runs what is posted until a condition holds.
func (u *Terminal) Await(what string, holds func() bool) {
	u.t.Helper()
	patience := time.After(time.Minute)
	for u.Screen(); !holds(); u.Screen() {
		select {
		case f := <-u.posted:
			f()
		case <-patience:
			u.t.Fatalf("waited for %q:\n%s", what, u.Screen())
		}
	}
}

// Shows waits for each text in turn.
func (u *Terminal) Shows(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		u.Await(text, func() bool { return strings.Contains(u.Sim.Text(), text) })
	}
}

// Lacks fails the test if one of the texts is on the screen.
func (u *Terminal) Lacks(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		if screen := u.Screen(); strings.Contains(screen, text) {
			u.t.Fatalf("%q is on the screen:\n%s", text, screen)
		}
	}
}
