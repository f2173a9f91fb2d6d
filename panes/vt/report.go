package vt

import "fmt"

const maxReply = 64 << 10 // between two calls of TakeOutput

func (t *Terminal) replyf(format string, args ...any) {
	if len(t.out.Reply) < maxReply {
		t.out.Reply = fmt.Appendf(t.out.Reply, format, args...)
	}
}

// identify answers DA1, DA2 or XTVERSION. With a parameter above 0 the sequence is no query but an answer that
// a program has echoed, and to answer that would start a loop.
func (t *Terminal) identify(answer string) {
	if t.param(0, 0) == 0 {
		t.replyf("%s", answer)
	}
}

// reportStatus is DSR.
func (t *Terminal) reportStatus() {
	y := t.row() + 1
	switch n, private := t.param(0, 0), t.private != 0; {
	case n == 5 && !private:
		t.replyf("\x1b[0n")
	case n == 6 && !private:
		t.replyf("\x1b[%d;%dR", y, t.column()+1)
	case n == 6:
		t.replyf("\x1b[?%d;%dR", y, t.column()+1)
	case n == 996 && private:
		t.reportColorScheme()
	}
}

// windowOp is XTWINOPS. The title is never reported: a file could use that to type into a shell.
func (t *Terminal) windowOp() {
	const iconOnly = 1
	if t.param(1, 0) == iconOnly {
		return
	}
	n := len(t.titles)
	switch t.param(0, 0) {
	case 18:
		t.replyf("\x1b[8;%d;%dt", t.rows, t.cols)
	case 22:
		t.titles = push(t.titles, t.title)
	case 23:
		if n > 0 {
			t.title, t.titles = t.titles[n-1], t.titles[:n-1]
		}
	}
}

// SetColors gives the terminal the colours that it answers queries with. A program that set mode
// 2031 is told of a change.
func (t *Terminal) SetColors(c Colors) {
	if c != t.colors {
		t.colors = c
		if t.reportScheme {
			t.reportColorScheme()
		}
	}
}

func (t *Terminal) reportColorScheme() {
	r, g, b, known := t.colors.Bg.RGB()
	if !known {
		return
	}
	const dark, light = 1, 2
	scheme := dark
	if 299*int(r)+587*int(g)+114*int(b) > 127500 { // luma above one half
		scheme = light
	}
	t.missedColors = false
	t.replyf("\x1b[?997;%dn", scheme)
}

// reportColor answers a colour query with the terminator that the query used. An unknown colour gets
// no answer, as from a terminal without the query: a guess could put dark text on a dark screen.
func (t *Terminal) reportColor(name string, c Color, end byte) {
	r, g, b, known := c.RGB()
	if !known {
		t.missedColors = true
		return
	}
	terminator := "\a"
	if end == esc {
		terminator = "\x1b\\"
	}
	t.replyf("\x1b]%s;rgb:%04x/%04x/%04x%s", name, int(r)*0x101, int(g)*0x101, int(b)*0x101, terminator)
}

// palette returns entry i: the outer terminal's first 16, then xterm's cube and greys.
func (t *Terminal) palette(i uint8) Color {
	switch {
	case i < 16:
		return t.colors.Palette[i]
	case i < 232:
		level, n := [6]uint8{0, 95, 135, 175, 215, 255}, i-16
		return RGB(level[n/36], level[n/6%6], level[n%6])
	}
	grey := 8 + 10*(i-232)
	return RGB(grey, grey, grey)
}
