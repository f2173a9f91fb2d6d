package term

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/rivo/tview"

	"pimux/panes/input"
)

const (
	frameTime = time.Second / 60

	// burst is how many frames may follow each other at once after a pause or after input, so that an echo never waits.
	burst = 3

	// maxTexts bounds the links and clusters that the screen remembers.
	maxTexts = 1 << 16
)

// Run draws the application and gives every event to handle, until Stop, a signal to end or the loss of the
// terminal. However it ends, the terminal gets its modes back. It may be called once.
func (t *Terminal) Run(app *tview.Application, handle func(input.Event)) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	defer signal.Stop(signals)
	resized := make(chan os.Signal, 1) // the Tty's own notice can miss the last of a burst
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	if err := t.enter(); err != nil {
		return fmt.Errorf("set up the terminal: %w", err)
	}
	defer t.restore()

	chunks, done := make(chan []byte), make(chan struct{})
	defer close(done)
	go t.read(chunks, done)
	defer t.leave(chunks)

	// The Application's own loop would decode input with tcell, redraw for each event and take Ctrl+C for itself.
	app.SetScreen(t.screen)
	t.handle = handle
	t.resize()

	var frameDue, inputDue <-chan time.Time
	for !t.stopped {
		if wait := time.Until(t.nextSlot.Add(-(burst - 1) * frameTime)); t.dirty && wait <= 0 {
			t.draw(app)
			frameDue = nil
		} else if t.dirty && frameDue == nil {
			frameDue = time.After(wait)
		}
		select {
		case chunk, ok := <-chunks:
			if !ok {
				return errors.New("the terminal was closed")
			}
			t.dispatch(t.decoder.Feed(chunk))
			inputDue = nil
			if t.decoder.Wait() > 0 {
				inputDue = time.After(t.decoder.Wait())
			}
		case <-inputDue:
			select {
			case chunk := <-chunks: // it came while this goroutine was busy
				t.dispatch(t.decoder.Feed(chunk))
				inputDue = time.After(t.decoder.Wait())
			default:
				t.dispatch(t.decoder.Flush())
			}
		case <-t.wake:
			t.runPosted()
		case <-frameDue:
			frameDue = nil
		case <-resized:
			t.resize()
		case sig := <-signals:
			return fmt.Errorf("ended by a signal: %v", sig)
		}
	}
	return nil
}

func (t *Terminal) read(chunks chan<- []byte, done <-chan struct{}) {
	defer close(chunks)
	buf := make([]byte, 32<<10)
	for {
		n, err := t.tty.Read(buf)
		if err != nil {
			return
		}
		select {
		case chunks <- slices.Clone(buf[:n]):
		case <-done:
			return
		}
	}
}

func (t *Terminal) runPosted() {
	t.mu.Lock()
	posted := t.posted
	t.posted = nil
	t.mu.Unlock()
	for _, f := range posted {
		f()
	}
	t.dirty = true
}

func (t *Terminal) dispatch(events []input.Event) {
	for _, ev := range events {
		ev = t.held.filter(ev, time.Now())
		if ev == nil {
			continue
		}
		switch e := ev.(type) {
		case input.Key, input.Paste:
			t.nextSlot = time.Time{}
		case input.Version:
			t.askRepeats(e)
		case input.Scheme:
			t.askColors()
		case input.Color:
			ev = t.themed(e)
		}
		_, t.skip = ev.(input.KeyRelease)
		t.handle(ev)
		t.dirty = t.dirty || !t.skip
		if _, key := ev.(input.Key); key || !t.skip {
			t.relay(t.skip)
		}
	}
}

// relay keeps the process to one thread while keys pass through it without changing the screen. A key and its echo cross
// several goroutines, and with more threads each crossing wakes one and may wait for it to get a core.
func (t *Terminal) relay(on bool) {
	if on == t.relaying {
		return
	}
	t.relaying = on
	if on {
		runtime.GOMAXPROCS(1)
	} else {
		runtime.SetDefaultGOMAXPROCS()
	}
}

func (t *Terminal) resize() {
	t.Repaint()
	w, h := t.Size()
	t.screen.reset(w, h)
	t.handle(Resize{w, h})
}

func (t *Terminal) draw(app *tview.Application) {
	if now := time.Now(); t.nextSlot.Before(now) {
		t.nextSlot = now
	}
	t.nextSlot = t.nextSlot.Add(frameTime)
	if len(t.screen.texts) > maxTexts {
		t.screen.reset(t.screen.Size())
		t.Repaint()
	}
	app.ForceDraw()
	out := t.painter.paint(t.screen)
	if len(t.pending) > 0 {
		out = append(t.pending, out...)
		t.pending = nil
	}
	t.dirty = false
	if len(out) > 0 {
		_, _ = t.tty.Write(out) // the reader notices a terminal that has gone
	}
}
