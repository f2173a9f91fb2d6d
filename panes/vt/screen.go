// Package vt is a terminal emulator with no I/O: bytes go in, and packed rows, replies and events
// come out. It also holds the one measure of text width that the grid and the layout share.
package vt

import "strings"

// Cursor is where the cursor is and how it looks.
type Cursor struct {
	X, Y    int
	Visible bool
	Shape   uint8 // DECSCUSR: 0 default, then blinking and steady block, underline and bar
}

// Screen is a picture of a terminal at one moment.
type Screen struct {
	Cols    int
	Rows    []Row
	Cursor  Cursor
	Title   string
	Modes   Modes
	History int // rows of scrollback; 0 on the alternate screen
}

// Text returns rows as plain text, with wrapped rows joined and no blank lines at the end.
func Text(rows []Row) string {
	var b strings.Builder
	for _, r := range rows {
		b.WriteString(r.Text())
		if !r.Wrapped() {
			b.WriteByte('\n')
		}
	}
	return strings.TrimRight(b.String(), "\n")
}
