package panes

import (
	"errors"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pimux/panes/vt"
)

const (
	killAfter = 3 * time.Second // how long a process has to end by itself
	maxInput  = 64 << 20        // waiting for a program that does not read
	maxDrain  = 1 << 20         // read after the exit; more than any pty holds
	readSize  = 32 << 10
)

// Pane is a program in a pty, and its screen. Its methods are safe for concurrent use.
type Pane struct {
	hub *Hub
	id  string
	cmd *exec.Cmd

	mu       sync.Mutex
	fd       int     // the pty's master; -1 once the process has been reaped
	poller   *poller // nil once the pty has nothing more to say
	input    []byte  // what the pty has not yet taken
	size     Size
	kill     *time.Timer // set by Stop
	watchers []*client
	typed    bool // the next output is probably an echo
	fresh    int  // bytes of output since the hub last looked for scrollback to compress
	raw      bool // the program has taken the keyboard, as Pi does while its UI runs

	term  *vt.Terminal // nil once the screen is frozen
	final *Screen      // the frozen screen with its scrollback
	frames
}

func startPane(h *Hub, spec Spec, size Size) (*Pane, error) {
	cmd, fd, err := launch(spec, size)
	if err != nil {
		return nil, err
	}
	p := &Pane{hub: h, id: spec.ID, cmd: cmd, fd: fd, size: size, term: vt.New(size.Cols, size.Rows)}
	p.term.OnFrame, p.stale = p.frameEnded, true
	p.term.SetColors(h.colors)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pollWith(h.others)
	return p, nil
}

// PID returns the id of the pane's process, which also leads its process group and session.
func (p *Pane) PID() int { return p.cmd.Process.Pid }

// Text returns the screen as plain text, with wrapped lines joined.
func (p *Pane) Text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.term == nil {
		return vt.Text(p.screen.Rows)
	}
	return vt.Text(p.term.Screen().Rows)
}

// Stop freezes the screen, hangs up on the process and kills it if it is still there a few seconds
// later. It returns at once.
func (p *Pane) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fd < 0 || p.kill != nil {
		return
	}
	p.whenWhole(p.freeze)
	p.signal(unix.SIGHUP)
	p.signal(unix.SIGCONT)
	p.kill = time.AfterFunc(killAfter, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.signal(unix.SIGKILL)
	})
}

func (p *Pane) live() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fd >= 0 && p.kill == nil
}

// signal signals the pane's process group, unless its id may have passed to another process.
func (p *Pane) signal(sig syscall.Signal) {
	if p.fd >= 0 {
		_ = unix.Kill(-p.PID(), sig)
	}
}

// wait reaps the process, reads what it left in the pty and closes that. It does not wait for the
// end of the output, which a grandchild could put off for ever.
func (p *Pane) wait() Exit {
	_ = p.cmd.Wait()
	buf := make([]byte, readSize)
	for total, n := 0, 1; n > 0 && total < maxDrain; total += n {
		n = p.read(buf)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pollWith(nil)
	_ = unix.Close(p.fd)
	p.fd, p.input = -1, nil
	if p.kill != nil {
		p.kill.Stop()
	}
	if p.term != nil {
		p.term.EndFrame()
	}
	p.freeze()

	exit := Exit{Code: p.cmd.ProcessState.ExitCode()}
	if state := p.cmd.ProcessState; state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			exit.Signal = status.Signal()
		}
	}
	return exit
}

// arrange applies what the clients' views call for. A zero size leaves the size alone.
func (p *Pane) arrange(size Size, colors vt.Colors, watchers []*client, poller *poller) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchers = watchers
	if p.term == nil {
		return
	}
	if p.poller != nil {
		p.pollWith(poller)
	}
	if size != (Size{}) && size != p.size {
		p.size, p.stale = size, true
		p.term.Resize(size.Cols, size.Rows)
		_ = setSize(p.fd, size)
	}
	p.term.SetColors(colors)
	p.send(p.term.TakeOutput().Reply)
}

func (p *Pane) pollWith(poller *poller) {
	if poller == p.poller {
		return
	}
	if p.poller != nil {
		p.poller.remove(p)
	}
	if p.poller = poller; poller != nil {
		poller.watch(p, p.fd, len(p.input) > 0)
	}
}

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
	if p.fresh += len(b); term.Compressible() >= minCompress {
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
	if p.typed = true; p.poller == p.hub.focused {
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
	if p.input = p.input[max(n, 0):]; len(p.input) == 0 || err != nil && !transient(err) {
		p.input = nil
		p.poller.watch(p, p.fd, false)
	}
}
