// Package mount is the contract between the application and a view that has a package of its own.
package mount

import (
	"context"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/flow"
)

// A View is a screen with keys of its own. Its methods belong to the UI goroutine.
type View interface {
	Draw(s tcell.Screen, area cells.Rect)
	// Handle acts on a key, a paste or the mouse, and reports whether it meant anything here.
	Handle(ev input.Event) (used bool)
	// Mode is the key map's mode whose keys work now.
	Mode() string
	// Close stops what runs in the background.
	Close()
}

// A Host is what a view needs of the application. Theme and Keys may be replaced between draws.
type Host struct {
	Theme *themes.Theme
	Keys  *keymap.Map
	// Post runs a function on the UI goroutine and redraws. Go runs one in the background.
	Post, Go func(func())
	// Copy puts text on the clipboard.
	Copy func(string)
}

// Action returns what an event is bound to in a mode, or "" if it is not a bound key.
func (h *Host) Action(mode string, ev input.Event) string {
	if key, ok := ev.(input.Key); ok {
		return h.Keys.Lookup(mode, key.Name())
	}
	return ""
}

// Background runs work off the UI goroutine, and then what work returns on it, unless ctx has ended.
func (h *Host) Background(ctx context.Context, work func() (then func())) {
	h.Go(func() { h.Deliver(ctx, work()) })
}

// Deliver runs f on the UI goroutine, unless ctx has ended by then.
func (h *Host) Deliver(ctx context.Context, f func()) {
	h.Post(func() {
		if ctx.Err() == nil {
			f()
		}
	})
}

// Distance is how many rows down an action goes. It is zero for one that is no motion.
func Distance(action string, page int) int {
	page = max(1, page)
	return map[string]int{"up": -1, "down": 1, "page_up": -page, "page_down": page, "top": -flow.Far, "bottom": flow.Far}[action]
}

// WheelRows is how many rows down an event scrolls. It is zero for all but the mouse wheel.
func WheelRows(ev input.Event) int {
	m, _ := ev.(input.Mouse)
	return map[input.Button]int{input.WheelUp: -3, input.WheelDown: 3}[m.Button]
}
