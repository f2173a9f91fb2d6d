package vt

// MouseTracking says which mouse events a program asked for.
type MouseTracking uint8

// The tracking levels, each a superset of the one before.
const (
	MouseOff    MouseTracking = iota
	MouseClick                // mode 1000
	MouseDrag                 // mode 1002
	MouseMotion               // mode 1003
)

// Modes are the settings of a terminal that decide how input is encoded for its program.
type Modes struct {
	AppCursor       bool // mode 1
	AppKeypad       bool // DECKPAM
	Newline         bool // LNM: a line feed also returns the carriage, and Enter sends both
	BracketedPaste  bool // mode 2004
	Focus           bool // mode 1004
	AltScreen       bool // modes 47, 1047 and 1049
	MouseSGR        bool // mode 1006
	Mouse           MouseTracking
	KittyFlags      uint8 // the top of the kitty keyboard stack
	ModifyOtherKeys uint8 // xterm's level, 0 to 2
}
