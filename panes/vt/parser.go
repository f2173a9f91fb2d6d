package vt

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	maxParams = 64
	maxParam  = 65535
	maxOSC    = 4 << 20
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

type state uint8

// The states follow the DEC parser (https://vt100.net/emu/dec_ansi_parser), but bytes from 0x80 up
// are always UTF-8, never C1 controls.
const (
	inGround state = iota
	inRune         // the last Write ended inside a character
	inEscape
	inCSI
	inFinal // a CSI sequence after its intermediate byte
	inOSC
	inIgnored // DCS, SOS, PM or APC
)

type parser struct {
	state   state
	partial []byte // the start of a character
	private byte   // one of < = > ? before the parameters
	inter   byte   // the intermediate byte
	invalid bool   // the sequence is read to its end and dropped
	params  [maxParams]int32
	count   int    // of parameters begun
	colons  uint64 // bit i is set if a colon precedes parameter i
	osc     []byte
}

// Write interprets a program's output. The result does not depend on how the output is split.
func (t *Terminal) Write(p []byte) {
	for len(p) > 0 {
		n := 1
		switch t.state {
		case inGround:
			n = t.ground(p)
		case inRune:
			n = t.finishRune(p[0])
		case inEscape:
			t.escapeByte(p[0])
		case inCSI:
			n = t.csiBytes(p)
		case inFinal:
			t.finalByte(p[0])
		case inOSC, inIgnored:
			n = t.stringBytes(p)
		}
		p = p[n:]
	}
}

// ground reads text, controls and whole CSI sequences, and returns how many bytes it used.
func (t *Terminal) ground(p []byte) int {
	i := 0
	for i < len(p) && t.state == inGround {
		switch b := p[i]; {
		case b >= ' ' && b < del:
			i += t.printASCII(p[i:])
		case b >= utf8.RuneSelf:
			if n := t.printRunes(p[i:]); n > 0 {
				i += n
				continue
			}
			r, n := utf8.DecodeRune(p[i:])
			if n == 1 && !utf8.FullRune(p[i:]) {
				t.state, t.partial = inRune, append(t.partial[:0], p[i:]...)
				return len(p)
			}
			t.print(r)
			i += n
		case b == esc && i+1 < len(p) && p[i+1] == '[':
			t.begin(inCSI)
			i += 2 + t.csiBytes(p[i+2:])
		default:
			t.control(b)
			i++
		}
	}
	return i
}

// printableLen returns the length of the printable ASCII that p starts with.
func printableLen(p []byte) int {
	const ones = 0x0101010101010101
	n := 0
	for ; n+8 <= len(p); n += 8 {
		// A byte's top bit ends up set if it is below 0x20 or above 0x7e.
		w := binary.LittleEndian.Uint64(p[n:])
		if stop := ((w - ' '*ones) | (w + ones) | w) & (0x80 * ones); stop != 0 {
			return n + bits.TrailingZeros64(stop)/8
		}
	}
	for n < len(p) && p[n] >= ' ' && p[n] < del {
		n++
	}
	return n
}

// finishRune adds b to a character that was cut short, and returns 1 if b belongs to it.
func (t *Terminal) finishRune(b byte) int {
	t.partial = append(t.partial, b)
	if !utf8.FullRune(t.partial) {
		return 1
	}
	t.state = inGround
	if r, n := utf8.DecodeRune(t.partial); n > 1 {
		t.print(r)
		return 1
	}
	for range len(t.partial) - 1 {
		t.print(utf8.RuneError)
	}
	return 0
}

func (t *Terminal) begin(s state) {
	t.state, t.private, t.inter, t.invalid = s, 0, 0, false
	t.count, t.colons, t.params[0] = 0, 0, 0
}

// control performs a C0 control, which also acts in the middle of an escape sequence.
func (t *Terminal) control(b byte) {
	switch b {
	case '\r':
		t.x = 0
	case '\n', '\v', '\f':
		t.lineFeed()
		if t.modes.Newline {
			t.x = 0
		}
	case esc:
		t.begin(inEscape)
	case '\b':
		t.moveBy(-1, 0)
	case '\t':
		t.tab(1)
	case bel:
		t.out.Bell = true
	case 0x0e:
		t.shift = 1
	case 0x0f:
		t.shift = 0
	case can, sub:
		t.state = inGround
	}
}

func (t *Terminal) escapeByte(b byte) {
	switch {
	case b < ' ' || b == del:
		t.control(b)
	case b < '0':
		t.invalid, t.inter = t.inter != 0, b
	default:
		t.state = inGround
		if !t.invalid {
			t.escape(b)
		}
	}
}

// escape performs an escape sequence that ends in b.
func (t *Terminal) escape(b byte) {
	switch t.inter {
	case 0:
	case '(', ')':
		t.graphics[t.inter-'('] = b == '0'
		return
	default:
		if t.inter == '#' && b == '8' {
			t.alignmentTest()
		}
		return
	}
	switch b {
	case '[':
		t.begin(inCSI)
	case ']':
		t.begin(inOSC)
	case 'P', 'X', '^', '_', 'k': // k starts a window name for screen and tmux
		t.begin(inIgnored)
	case '7':
		t.saved = t.cursor
	case '8':
		t.restoreCursor(t.saved)
	case 'D':
		t.lineFeed()
	case 'E':
		t.x = 0
		t.lineFeed()
	case 'H':
		t.tabs[t.column()] = true
	case 'M':
		t.reverseIndex()
	case 'c':
		t.reset()
	case '=', '>':
		t.modes.AppKeypad = b == '='
	}
}

// csiBytes reads a CSI sequence up to its end or that of p, and returns how many bytes it used.
func (t *Terminal) csiBytes(p []byte) int {
	for i := 0; i < len(p); i++ {
		switch b := p[i]; {
		case b-'0' < 10:
			t.count = max(t.count, 1)
			v := t.params[t.count-1]
			for ; i < len(p) && p[i]-'0' < 10; i++ {
				v = min(v*10+int32(p[i]-'0'), maxParam)
			}
			t.params[t.count-1] = v
			i--
		case b == ';' || b == ':':
			n := max(t.count, 1)
			if n == maxParams {
				t.invalid = true
				break
			}
			if b == ':' {
				t.colons |= 1 << n
			}
			t.params[n], t.count = 0, n+1
		case b >= '@' && b < del:
			t.state = inGround
			if !t.invalid {
				t.csi(b)
			}
			return i + 1
		case b >= '<' && b <= '?':
			t.invalid, t.private = t.invalid || t.count > 0 || t.private != 0, b
		case b >= ' ' && b < '0':
			t.state, t.inter = inFinal, b
			return i + 1
		default:
			t.control(b)
			if t.state != inCSI {
				return i + 1
			}
		}
	}
	return len(p)
}

func (t *Terminal) finalByte(b byte) {
	switch {
	case b < ' ' || b >= del:
		t.control(b)
	case b < '@':
		t.invalid = true
	default:
		t.state = inGround
		if !t.invalid {
			t.csi(b)
		}
	}
}

// stringBytes reads a control string up to its end or that of p, and returns how many bytes it used.
func (t *Terminal) stringBytes(p []byte) int {
	n := 0
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	keep := t.state == inOSC
	t.invalid = t.invalid || len(t.osc)+n > maxOSC
	if keep && !t.invalid {
		t.osc = append(t.osc, p[:n]...)
	}
	if n == len(p) {
		return n
	}
	b := p[n]
	if ends := b == esc || b == bel && keep; ends || b == can || b == sub {
		if ends && keep && !t.invalid {
			t.command(t.osc, b)
		}
		t.osc = t.osc[:0]
		if cap(t.osc) > 2*maxLink {
			t.osc = nil
		}
		t.state = inGround
		if b == esc {
			t.begin(inEscape)
		}
	}
	return n + 1
}
