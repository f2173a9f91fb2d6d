// Package term owns the user's terminal: its modes, its input, and when and how frames are drawn on it.
//
// Post, Redraw, Stop and Go may be called from any goroutine and never block. The other methods of a running Terminal
// belong to the UI goroutine, which is the one that calls Run, the handler, posted functions and Draw.
package term

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/themes"
)

// Resize is the event of a new size. It is also the first event.
type Resize struct{ W, H int }

// Terminal is the user's terminal.
type Terminal struct {
	tty  tcell.Tty
	wake chan struct{} // one slot: any number of requests make one frame

	resetModes func() // acts once, as does restore
	restore    func() // resetModes, and the tty's settings

	mu     sync.Mutex
	posted []func()

	screen   *screen
	painter  painter
	decoder  input.Decoder
	held     held
	handle   func(input.Event)
	pending  []byte // sequences that go out with the next frame
	dirty    bool
	skip     bool
	relaying bool
	stopped  bool
	mouse    vt.MouseTracking
	keypad   bool
	title    string
	nextSlot time.Time // when the next frame is due at the steady rate
}

// Open finds the terminal and leaves it as it is until Run.
func Open() (*Terminal, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil, errors.New("this needs a terminal, and standard input or output is not one")
	}
	tty, err := tcell.NewDevTty()
	if err != nil {
		return nil, fmt.Errorf("open the terminal: %w", err)
	}
	t := &Terminal{tty: tty, wake: make(chan struct{}, 1), screen: newScreen(0, 0), restore: func() {}}
	t.painter.depth = themes.Depth()
	return t, nil
}

// Size returns the terminal's columns and rows.
func (t *Terminal) Size() (w, h int) {
	size, err := t.tty.WindowSize()
	if err != nil {
		return t.screen.Size()
	}
	return size.Width, size.Height
}

// Post runs f on the UI goroutine, after those posted before it, and then redraws. After Run it does nothing.
func (t *Terminal) Post(f func()) {
	t.mu.Lock()
	t.posted = append(t.posted, f)
	t.mu.Unlock()
	t.Redraw()
}

// Redraw asks for a frame: at once when the screen has been still, and 60 times a second at most.
func (t *Terminal) Redraw() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// Stop makes Run return.
func (t *Terminal) Stop() { t.Post(func() { t.stopped = true }) }

// Go runs f in a new goroutine. If f panics, the terminal is restored first so that the trace can be read.
func (t *Terminal) Go(f func()) {
	go func() {
		returned := false
		defer func() {
			if !returned {
				t.mu.Lock()
				defer t.mu.Unlock()
				t.restore()
			}
		}()
		f()
		returned = true
	}()
}

// SkipDraw tells the terminal that the event being handled changed nothing on the screen.
func (t *Terminal) SkipDraw() { t.skip = true }
