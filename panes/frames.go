package panes

import (
	"time"

	"pimux/panes/vt"
)

// frameTimeout is how long a program may hold its screen back in one synchronized update.
const frameTimeout = time.Second

// Screen is a picture of a pane. It is never changed once made.
type Screen struct {
	vt.Screen
	Exited bool // the process has ended or been stopped, and this is its last screen
}

// frames is the part of a Pane that keeps half-drawn screens from being seen. A busy program is
// nearly always inside a frame, so a reader leaves word and is served as the frame ends.
type frames struct {
	screen  *Screen // the latest whole screen that anyone asked for
	stale   bool    // the emulator or the size has moved on from screen
	asked   bool    // waiting holds a call that renews screen
	waiting []func()
	timeout *time.Timer
}

// changed tells the pane's watchers that there is something new to ask for.
func (p *Pane) changed() {
	p.stale = true
	for _, c := range p.watchers {
		poke(c.changed)
	}
}

// whenWhole calls f, with the lock held, as soon as no frame is open.
func (p *Pane) whenWhole(f func()) {
	if p.term == nil || !p.term.InFrame() {
		f()
		return
	}
	p.waiting = append(p.waiting, f)
	if p.timeout != nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(frameTimeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timeout == timer {
			p.term.EndFrame()
			p.changed()
		}
	})
	p.timeout = timer
}

func (p *Pane) frameEnded() {
	if p.timeout == nil {
		return
	}
	p.timeout.Stop()
	for _, f := range p.waiting {
		f()
	}
	p.timeout, p.waiting = nil, nil
}

// latest returns the newest whole screen, or nil if there has been none.
func (p *Pane) latest() *Screen {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stale && !p.asked {
		p.asked = true
		p.whenWhole(func() {
			p.asked, p.stale = false, false
			if p.term != nil {
				p.screen = &Screen{Screen: p.term.Screen()}
			} else {
				p.screen = p.frozenScreen()
			}
		})
	}
	return p.screen
}

// snapshot returns a whole screen with its scrollback. It may wait for a frame to end.
func (p *Pane) snapshot() *Screen {
	result := make(chan *Screen, 1)
	p.mu.Lock()
	p.whenWhole(func() {
		if p.term == nil {
			result <- p.fit(p.final)
		} else {
			result <- &Screen{Screen: p.term.Snapshot()}
		}
	})
	p.mu.Unlock()
	return <-result
}
