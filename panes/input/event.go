// Package input turns the bytes that a terminal sends into events, and events into the bytes that a pane's program
// asked for. It follows xterm's ctlseqs and the kitty keyboard protocol.
package input

// Event is a Key, KeyRelease, Mouse, Paste, Focus, Color, Scheme or Version.
type Event any

// Button is a mouse button, numbered as xterm reports it.
type Button uint8

// The buttons. ButtonNone is a move with no button down.
const (
	ButtonLeft Button = iota
	ButtonMiddle
	ButtonRight
	ButtonNone
	WheelUp    Button = 64
	WheelDown  Button = 65
	WheelLeft  Button = 66
	WheelRight Button = 67
)

// MouseAction is what the mouse did. A turn of the wheel is a press.
type MouseAction uint8

// The actions.
const (
	MousePress MouseAction = iota
	MouseRelease
	MouseMove
)

// Mouse is a mouse event in the cell X, Y, counted from 0.
type Mouse struct {
	X, Y   int
	Button Button
	Action MouseAction
	Mods   Mod
}

// Paste is the exact bytes of one paste.
type Paste string

// Focus says whether the terminal has the keyboard.
type Focus bool

// The values of Color.Index that are not palette entries.
const (
	Foreground = -1
	Background = -2
)

// Color is the terminal's answer to a colour query.
type Color struct {
	Index   int
	R, G, B uint8
}

// Scheme says that the terminal's colours changed (mode 2031).
type Scheme struct{ Dark bool }

// Version is the name and version that the terminal gave for itself (XTVERSION), such as "kitty(0.42.1)".
type Version string
