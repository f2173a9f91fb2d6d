package input

import (
	"bytes"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"

	maxSequence = 4096     // the rest of a longer sequence is swallowed without being kept
	maxTyped    = 256      // more in one read is not a person at the keys
	maxPaste    = 16 << 20 // a longer paste arrives as several

	escWait      = 30 * time.Millisecond
	prefixWait   = 300 * time.Millisecond
	replyWait    = 3 * time.Second
	sequenceWait = 10 * time.Second
)

// Decoder reads a terminal's input. Between two calls of Flush, the events do not depend on how the bytes are split.
// The zero value is ready.
type Decoder struct {
	held     []byte // the start of something unfinished
	pasting  bool
	stalled  bool // a paste fell silent before its end mark
	searched int  // how much of a held paste is known to lack the end mark
	kitty    bool // the terminal said that it speaks the kitty protocol
	asked    int  // requests for device attributes that have no answer yet
	askedAt  time.Time
}

// Decode returns the events of a complete input.
func Decode(raw string) []Event {
	var d Decoder
	return append(d.Feed([]byte(raw)), d.Flush()...)
}

// Feed returns the events that data completes.
func (d *Decoder) Feed(data []byte) []Event {
	if d.stalled {
		// The rest of a paste that a bad link held up comes in bulk, and must not act as keys. If the end mark was
		// lost, what comes next is a person's typing, or the paste once more.
		rest := len(data) > maxTyped || bytes.Contains(data, []byte(pasteEnd))
		d.stalled, d.pasting = false, rest && !bytes.HasPrefix(data, []byte(pasteStart))
	}
	d.held = append(d.held, data...)
	return d.drain(false)
}

// Expect says that queries were sent, the last of them for device attributes. Until that is answered, and for a few
// seconds at most, an ESC is more likely the start of a reply than a key.
func (d *Decoder) Expect() { d.asked, d.askedAt = d.asked+1, time.Now() }

// Answered reports whether the terminal has answered all that Expect told of.
func (d *Decoder) Answered() bool { return d.asked == 0 }

// Wait returns how long to wait for more input before calling Flush, or 0 if nothing is held.
func (d *Decoder) Wait() time.Duration {
	switch rest := bytes.TrimLeft(d.held, "\x1b"); {
	case d.pasting, len(rest) > 1:
		return sequenceWait
	case len(d.held) == 0:
		return 0
	case len(rest) == 1, d.kitty, d.asked > 0 && time.Since(d.askedAt) < replyWait:
		return prefixWait
	}
	return escWait
}

// Flush settles what is held: a lone ESC is the Esc key, and half a sequence is dropped.
func (d *Decoder) Flush() []Event { return d.drain(true) }

func (d *Decoder) drain(final bool) (events []Event) {
	b := d.held
	for len(b) > 0 || d.pasting && final {
		next := d.next
		if d.pasting {
			next = d.paste
		}
		ev, n := next(b, final)
		if ev != nil {
			events = append(events, ev)
		}
		b = b[n:]
		if n == 0 {
			break
		}
	}
	if !d.pasting && len(b) > maxSequence {
		b = append(b[:maxSequence-1], b[len(b)-1])
	}
	d.held = b
	if len(b) == 0 {
		d.held = nil
	}
	return events
}

func (d *Decoder) paste(b []byte, final bool) (Event, int) {
	from := d.searched
	d.searched = 0
	if i := bytes.Index(b[from:], []byte(pasteEnd)); i >= 0 {
		d.pasting = false
		return Paste(b[:from+i]), from + i + len(pasteEnd)
	}
	safe := max(len(b)-len(pasteEnd), 0)
	switch {
	case final:
		d.pasting, d.stalled = false, true
		return Paste(b), len(b)
	case safe >= maxPaste:
		return Paste(b[:safe]), safe
	}
	d.searched = safe
	return nil, 0
}

// next returns the first event of b, or nil for something to swallow, and its length. A length of 0 asks for more
// input, which it never does if final is set.
func (d *Decoder) next(b []byte, final bool) (Event, int) {
	if b[0] != keyEsc {
		return plain(b, final)
	}
	if len(b) == 1 {
		if final {
			return Key{Code: keyEsc}, 1
		}
		return nil, 0
	}
	if b[1] == keyEsc {
		return d.doubleEsc(b, final)
	}
	if len(b) == 2 && !final && strings.IndexByte("[O]P_", b[1]) >= 0 {
		return nil, 0
	}
	if len(b) > 2 {
		if ev, n, ok := d.sequence(b); ok && n == 0 && final {
			return nil, len(b)
		} else if ok {
			return ev, n
		}
	}
	if b[1] == keyEnter && d.kitty {
		return Key{Code: keyEnter, Mods: Shift}, 2 // a common mapping of Shift+Enter; Alt+Enter would be CSI u
	}
	ev, n := plain(b[1:], final)
	if n == 0 {
		return nil, 0
	}
	if k, ok := ev.(Key); ok {
		k.Mods, k.Text = k.Mods|Alt, ""
		ev = k
	}
	return ev, n + 1
}

// doubleEsc tells Alt with a functional key, as rxvt and macOS terminals send it, from Esc and something else.
func (d *Decoder) doubleEsc(b []byte, final bool) (Event, int) {
	if len(b) == 2 || b[2] == '[' || b[2] == 'O' {
		ahead := *d
		ev, n := ahead.next(b[1:], final)
		if n == 0 {
			return nil, 0
		}
		if k, ok := ev.(Key); ok && k.Mods == 0 && functionalIndex(k.Code) >= 0 {
			k.Mods = Alt
			return k, n + 1
		}
	}
	return Key{Code: keyEsc}, 1
}

// sequence is next for three or more bytes that start with ESC. It reports false if they start no sequence.
func (d *Decoder) sequence(b []byte) (ev Event, n int, ok bool) {
	switch kind, c := b[1], b[2]; {
	case c < ' ' || c > '~':
	case kind == '[':
		ev, n = d.csi(b)
		return ev, n, true
	case kind == 'O' && (c < '2' || c > '8'):
		return ss3(c, 0), 3, true
	case kind == 'O' && len(b) == 3:
		return nil, 0, true
	case kind == 'O' && b[3] >= '@' && b[3] <= '~': // with modifiers, as xterm's keypad and Konsole's F1 to F4
		return ss3(b[3], Mod(c-'1')), 4, true
	case kind == ']' && c >= '0' && c <= '9', kind == 'P' && strings.IndexByte("01>!", c) >= 0, kind == '_' && c == 'G':
		ev, n = controlString(b)
		return ev, n, true
	}
	return nil, 0, false
}

// controlString reads an OSC, DCS or APC. Any control character ends it, so that a torn one cannot eat Enter or Ctrl+C.
func controlString(b []byte) (Event, int) {
	for i := 2; i < len(b); i++ {
		switch c := b[i]; {
		case c == '\a':
			return stringReply(string(b[1:i])), i + 1
		case c == keyEsc && i+1 == len(b):
			return nil, 0
		case c == keyEsc && b[i+1] == '\\':
			return stringReply(string(b[1:i])), i + 2
		case c < ' ':
			return nil, i
		}
	}
	return nil, 0
}

// plain reads one character or control byte.
func plain(b []byte, final bool) (Event, int) {
	if !final && !utf8.FullRune(b) {
		return nil, 0
	}
	r, n := utf8.DecodeRune(b)
	switch {
	case r == keyTab, r == keyEnter, r == keyBackspace, r == keyBS, r == keyLF:
		return Key{Code: r}, n
	case r == 0:
		return Key{Code: ' ', Mods: Ctrl}, n
	case r == 0x1f:
		return Key{Code: '-', Mods: Ctrl}, n
	case r < ' ':
		return Key{Code: unicode.ToLower(r + '@'), Mods: Ctrl}, n
	case unicode.IsControl(r), r == utf8.RuneError && n == 1:
		return nil, n
	}
	k := Key{Code: unicode.ToLower(r), Text: string(r)}
	if k.Code != r {
		k.Shifted, k.Mods = r, Shift
	}
	return k, n
}
