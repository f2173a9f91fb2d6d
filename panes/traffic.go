package panes

import (
	"errors"
	"runtime"

	"golang.org/x/sys/unix"

	"pimux/panes/vt"
)

const (
	readSize = 32 << 10
	maxInput = 64 << 20 // waiting for a program that does not read
)

// read passes one read of the pty to the emulator, and returns its length. The lock is held across
// both, which keeps the bytes in order while the pane moves between pollers.
func (p *Pane) read(buf []byte) int {
	p.mu.Lock()
	var out vt.Output
	n, typed := 0, p.typed
	if p.poller != nil {
		var err error
		if n, err = unix.Read(p.fd, buf); n > 0 {
			out = p.interpret(buf[:n])
		} else if !transient(err) {
			p.pollWith(nil)
		}
	}
	echoed := typed && !p.typed
	p.mu.Unlock()
	p.hub.announce(p.id, out)
	if echoed {
		runtime.Gosched() // this thread sends the echo sooner than another can be woken for it
	}
	return max(n, 0)
}

func transient(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

func (p *Pane) interpret(b []byte) vt.Output {
	term := p.term // the end of a frame may freeze the pane during Write
	if term == nil {
		return vt.Output{}
	}
	term.Write(b)
	out := term.TakeOutput()
	p.send(out.Reply)
	p.resumeIfSuspended(term.Modes())
	p.changed()
	p.fresh += len(b)
	if term.Compressible() >= minCompress {
		p.hub.compressSoon()
	}
	if p.typed && !term.InFrame() {
		p.typed = false
		for _, c := range p.watchers {
			poke(c.echoed)
		}
	}
	return out
}

// resumeIfSuspended undoes Ctrl+Z. Pi gives the keyboard back, sends itself SIGTSTP and waits for
// SIGCONT. The kernel drops SIGTSTP in a group that no shell looks after, so no stop is ever reported,
// and the modes are the only sign. A program that gave the keyboard back for another reason is not
// harmed by SIGCONT.
func (p *Pane) resumeIfSuspended(m vt.Modes) {
	if m.KittyFlags != 0 && m.BracketedPaste {
		p.raw = true
	} else if p.raw && m.KittyFlags == 0 && !m.BracketedPaste {
		p.raw = false
		p.signal(unix.SIGCONT)
	}
}

// write queues a client's input.
func (p *Pane) write(b []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.typed = true
	if p.poller == p.hub.focused {
		p.hub.others.pause()
	}
	p.send(b)
}

// send queues b for the program, whole or not at all.
func (p *Pane) send(b []byte) {
	if len(b) == 0 || p.poller == nil || len(p.input)+len(b) > maxInput {
		return
	}
	if len(p.input) == 0 {
		n, _ := unix.Write(p.fd, b)
		if b = b[max(n, 0):]; len(b) == 0 {
			return
		}
		p.poller.watch(p, p.fd, true)
	}
	p.input = append(p.input, b...)
}

// flush writes as much of the queue as the pty takes.
func (p *Pane) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.poller == nil {
		return
	}
	n, err := unix.Write(p.fd, p.input)
	p.input = p.input[max(n, 0):]
	if len(p.input) == 0 || err != nil && !transient(err) {
		p.input = nil
		p.poller.watch(p, p.fd, false)
	}
}
