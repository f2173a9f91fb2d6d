package term

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/ui/cells"
)

// leaveWait is for a terminal that answers nothing.
var leaveWait = time.Second

const (
	askAttributes     = "\x1b[c"
	ownCursorColor    = "\x1b]112\x1b\\"
	applicationKeypad = "\x1b="
	numericKeypad     = "\x1b>"
	mouseOff          = "\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l"

	// The kitty flags are pushed after the switch of screens, because each screen has its own stack.
	enterModes = "\x1b[?1049h\x1b[22;2t" + // alternate screen, save the title
		hideCursor + "\x1b[?7l" + // no wrapping
		"\x1b[?2004h\x1b[?1004h\x1b[?2031h" + // reports of pastes, focus and colour changes
		"\x1b[>4;2m\x1b[>5u\x1b[?u" + // modifyOtherKeys, kitty keys, and whether those took effect
		"\x1b[>q" // the terminal's version
	reportRepeats = "\x1b[=7u" // and releases
	leaveModes    = "\x1b[<u\x1b[>4m" + numericKeypad + mouseOff +
		"\x1b[?2031l\x1b[?1004l\x1b[?2004l" +
		endFrame + "\x1b[0m\x1b[0 q\x1b[?7h" + showCursor + ownCursorColor +
		"\x1b[23;2t\x1b[?1049l"
)

func (t *Terminal) enter() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.tty.Start(); err != nil {
		return err
	}
	// A terminal that has gone needs no restoring, so errors change nothing.
	t.resetModes = sync.OnceFunc(func() { _, _ = io.WriteString(t.tty, leaveModes) })
	t.restore = sync.OnceFunc(func() {
		t.resetModes()
		_ = t.tty.Drain()
		_ = t.tty.Stop()
	})
	t.askColors()
	_, _ = io.WriteString(t.tty, enterModes) // the reader notices a terminal that has gone
	return nil
}

// leave turns the terminal's reports off, and reads those that are already on their way, such as the release of the
// key that detached. Over a slow link they would otherwise be typed into the shell. An answer marks their end.
func (t *Terminal) leave(chunks <-chan []byte) {
	_, _ = t.tty.Write(t.pending) // a copy made just before leaving still counts
	t.resetModes()
	_, _ = io.WriteString(t.tty, askAttributes)
	t.decoder.Expect()
	for late := time.After(leaveWait); !t.decoder.Answered(); {
		select {
		case chunk, ok := <-chunks:
			if !ok {
				return
			}
			t.decoder.Feed(chunk)
		case <-late:
			return
		}
	}
}

func (t *Terminal) send(sequence string) {
	t.pending = append(t.pending, sequence...)
	t.dirty = true
}

func (t *Terminal) askColors() {
	if bytes.Contains(t.pending, []byte("\x1b]10;?")) {
		return
	}
	t.send("\x1b]10;?\x1b\\\x1b]11;?\x1b\\")
	for i := range 16 {
		t.send(fmt.Sprintf("\x1b]4;%d;?\x1b\\", i))
	}
	t.send(askAttributes)
	t.decoder.Expect()
}

// askRepeats has repeats and releases of keys reported, unless that would make Enter, Tab and Backspace act twice.
// kitty before 0.33 and foot before 1.20 send their releases as presses. So does Alacritty before 0.15, which gives
// no version.
func (t *Terminal) askRepeats(version input.Version) {
	name, number, _ := strings.Cut(string(version), "(")
	var major, minor int
	_, _ = fmt.Sscanf(number, "%d.%d", &major, &minor) // an unreadable version counts as old
	if fixed := map[string][]int{"kitty": {0, 33}, "foot": {1, 20}}[name]; slices.Compare([]int{major, minor}, fixed) >= 0 {
		t.send(reportRepeats)
		t.held.releases = name == "kitty" // others must show it first, as the protocol leaves it open
	}
}

// themed replaces the terminal's answer by the colour that is really drawn, so that programs in panes suit the theme.
func (t *Terminal) themed(c input.Color) input.Color {
	if base := t.painter.base; c.Index == input.Foreground && base.fg&rgb != 0 {
		c.R, c.G, c.B = base.fg.channels()
	} else if c.Index == input.Background && base.bg&rgb != 0 {
		c.R, c.G, c.B = base.bg.channels()
	}
	return c
}

// SetBase draws the default foreground and background in the colours of style from now on. The input.Color events that
// follow tell of those colours in place of the terminal's own.
func (t *Terminal) SetBase(style tcell.Style) {
	fg, bg, _ := style.Decompose()
	base := pen{fg: colorOf(fg), bg: colorOf(bg)}
	if base == t.painter.base {
		return
	}
	t.painter.base = base
	if base.fg&rgb != 0 { // the terminal's own cursor might not show on the new background
		t.send(fmt.Sprintf("\x1b]12;#%06x\x1b\\", base.fg&^rgb))
	} else {
		t.send(ownCursorColor)
	}
	t.Repaint()
	t.askColors()
	if base.fg&base.bg&rgb != 0 { // the terminal may never answer
		t.Post(func() {
			t.dispatch([]input.Event{input.Color{Index: input.Foreground}, input.Color{Index: input.Background}})
		})
	}
}

// Repaint sends every cell again with the next frame.
func (t *Terminal) Repaint() { t.painter.shown, t.dirty = nil, true }

// SetMouse asks the terminal for this much of the mouse.
func (t *Terminal) SetMouse(level vt.MouseTracking) {
	if level == t.mouse {
		return
	}
	t.mouse = level
	t.send(mouseOff)
	if level != vt.MouseOff {
		t.send(fmt.Sprintf("\x1b[?%dh\x1b[?1006h", [...]int{vt.MouseClick: 1000, vt.MouseDrag: 1002, vt.MouseMotion: 1003}[level]))
	}
}

// SetKeypad switches the keypad's application mode. It should be on only while a program that asked for it has the keys,
// because some terminals then turn part of the keypad into function keys.
func (t *Terminal) SetKeypad(application bool) {
	if application == t.keypad {
		return
	}
	t.keypad = application
	if application {
		t.send(applicationKeypad)
	} else {
		t.send(numericKeypad)
	}
}

// SetTitle sets the title of the window until Run returns.
func (t *Terminal) SetTitle(title string) {
	if title != t.title {
		t.title = title
		t.send("\x1b]2;" + cells.Truncate(title, 200) + "\x1b\\")
	}
}

// Bell rings the terminal's bell.
func (t *Terminal) Bell() { t.send("\a") }

// Notify asks the terminal for a desktop notification (OSC 9).
func (t *Terminal) Notify(title, body string) {
	// A number and a semicolon at the start would make it one of ConEmu's commands.
	t.send("\x1b]9;" + cells.Truncate(strings.ReplaceAll(title, ";", ",")+": "+body, 200) + "\x1b\\")
}

// Copy puts text on the clipboard (OSC 52).
func (t *Terminal) Copy(text string) {
	t.send("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\x1b\\")
}
