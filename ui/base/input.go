package base

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/keymap"
	"pimux/panes/input"
)

// The modes of the key map that belong to no view on the stack.
const (
	ModePane   = "pane"
	ModeFleet  = "fleet"
	ModeWatch  = "watch"
	ModePrefix = "prefix" // for one key, over any other mode
	ModeExited = "exited" // ModePane with no program to type to
)

// Input takes events through tview's tree of primitives, and turns keys into actions.
type Input struct {
	Keys *keymap.Map
	// Mode is ModePane, ModeFleet or ModeWatch. It holds while no view is open, and decides the focus then.
	Mode     string
	Prefixed bool
	// Event is the one being handled, as it was decoded. tcell's events lack repeats, some modifiers and a key's whole text.
	Event input.Event
	// Drag, if set, takes every move and the release that follow a press, wherever they land.
	Drag func(input.Mouse)

	// Actions are those that any view, the prefix and the palette can run. RunLine runs a command line.
	Actions Actions
	RunLine func(line string)

	app    *tview.Application
	root   tview.Primitive
	notice *Notice
	used   bool
}

// Refocus moves the focus to the top view, or without one to where the mode has it.
func (in *Input) Refocus() { in.app.SetFocus(in.root) }

// SetMode changes Mode, and the focus with it.
func (in *Input) SetMode(mode string) {
	in.Mode = mode
	in.Refocus()
}

// Send gives a key or a paste to the focus, and the mouse to what is under it. It reports whether a handler of
// OnKey used a key, or a drag took the mouse.
func (in *Input) Send(ev input.Event) (used bool) {
	in.Event = ev
	in.used = false
	setFocus := func(p tview.Primitive) { in.app.SetFocus(p) }
	switch ev := ev.(type) {
	case input.Key:
		in.root.InputHandler()(keyEvent(ev), setFocus)
	case input.Paste:
		in.root.PasteHandler()(string(ev), setFocus)
	case input.Mouse:
		if in.continueDrag(ev) {
			return true
		}
		event := tcell.NewEventMouse(ev.X, ev.Y, tcell.ButtonNone, tcell.ModNone)
		in.root.MouseHandler()(mouseAction(ev), event, func(tview.Primitive) {}) // the focus follows the stack and the mode only
	}
	return in.used
}

func (in *Input) continueDrag(m input.Mouse) bool {
	drag := in.Drag
	if drag == nil || m.Action == input.MousePress || m.Action == input.MouseMove && m.Button == input.ButtonNone {
		return false
	}
	if m.Action == input.MouseRelease {
		in.Drag = nil
	}
	drag(m)
	return true
}

// Key is the key being handled, or the zero Key.
func (in *Input) Key() input.Key {
	key, _ := in.Event.(input.Key)
	return key
}

// Action is what the key being handled is bound to in a mode, or "".
func (in *Input) Action(mode string) string { return in.Keys.Lookup(mode, in.Key().Name()) }

// OnKey makes a primitive's input capture. A key that handle does not use goes on to the child with the focus.
func (in *Input) OnKey(handle func(input.Key) (used bool)) func(*tcell.EventKey) *tcell.EventKey {
	return func(event *tcell.EventKey) *tcell.EventKey {
		if !handle(in.Key()) {
			return event
		}
		in.used = true
		return nil
	}
}

// OnAction is OnKey for a view with a mode in the key map. do gets "" for a key that is not bound there. A key
// that is bound to a command line runs it.
func (in *Input) OnAction(view interface{ Mode() string }, do func(action string) (used bool)) func(*tcell.EventKey) *tcell.EventKey {
	return in.OnKey(func(input.Key) bool {
		action := in.Action(view.Mode())
		if _, isCommand := keymap.Command(action); isCommand {
			in.Do(action)
			return true
		}
		return do(action)
	})
}

// A MouseCapture is what tview.Box.SetMouseCapture takes.
type MouseCapture = func(tview.MouseAction, *tcell.EventMouse) (tview.MouseAction, *tcell.EventMouse)

// OnMouse makes the mouse capture for events over a primitive. One that handle does not use goes on to its children,
// and then to what lies under it. Without a primitive, handle gets the events from anywhere.
func (in *Input) OnMouse(over tview.Primitive, handle func(input.Mouse) (used bool)) MouseCapture {
	return func(action tview.MouseAction, event *tcell.EventMouse) (tview.MouseAction, *tcell.EventMouse) {
		m, _ := in.Event.(input.Mouse)
		if (over == nil || Area(over).Contains(m.X, m.Y)) && handle(m) {
			return tview.MouseConsumed, nil
		}
		return action, event
	}
}

// IsClick reports whether m is a press of the left button.
func IsClick(m input.Mouse) bool { return m.Action == input.MousePress && m.Button == input.ButtonLeft }

// WheelRows is how many rows down m scrolls. It is zero for all but the wheel.
func WheelRows(m input.Mouse) int {
	switch m.Button {
	case input.WheelUp:
		return -3
	case input.WheelDown:
		return 3
	default:
		return 0
	}
}

var namedKeys = map[string]tcell.Key{
	"enter": tcell.KeyEnter, "esc": tcell.KeyEscape, "tab": tcell.KeyTab, "shift+tab": tcell.KeyBacktab,
	"backspace": tcell.KeyBackspace2, "delete": tcell.KeyDelete, "home": tcell.KeyHome, "end": tcell.KeyEnd,
	"up": tcell.KeyUp, "down": tcell.KeyDown, "left": tcell.KeyLeft, "right": tcell.KeyRight, "pgup": tcell.KeyPgUp, "pgdn": tcell.KeyPgDn,
}

// keyEvent has as much of a key as tview's own widgets need.
func keyEvent(k input.Key) *tcell.EventKey {
	if key, named := namedKeys[k.Name()]; named {
		return tcell.NewEventKey(key, 0, tcell.ModNone)
	}
	for _, r := range k.Text {
		return tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone)
	}
	return tcell.NewEventKey(tcell.KeyF64, 0, tcell.ModNone)
}

func mouseAction(m input.Mouse) tview.MouseAction {
	switch {
	case IsClick(m):
		return tview.MouseLeftClick
	case WheelRows(m) < 0:
		return tview.MouseScrollUp
	case WheelRows(m) > 0:
		return tview.MouseScrollDown
	}
	return tview.MouseMove
}
