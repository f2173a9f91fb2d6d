package panes

import (
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pimux/panes/vt"
)

const (
	killAfter    = 3 * time.Second  // how long a process has to end by itself
	maxFinishing = 30 * time.Second // the same, for one that is Finishing
	maxDrain     = 1 << 20          // read after the exit; more than any pty holds
)

// Pane is a program in a pty, and its screen. Its methods are safe for concurrent use.
type Pane struct {
	hub *Hub
	id  string
	cmd *exec.Cmd
	// finishing is the Spec's.
	finishing func() bool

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
	final vt.Screen    // the frozen screen with its scrollback
	frames
}

func startPane(h *Hub, spec Spec, size Size) (*Pane, error) {
	cmd, fd, err := launch(spec, size)
	if err != nil {
		return nil, err
	}
	p := &Pane{hub: h, id: spec.ID, cmd: cmd, finishing: spec.Finishing, fd: fd, size: size, term: vt.New(size.Cols, size.Rows)}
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
		return vt.Text(p.final.Rows[p.final.History:])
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
	stopped := time.Now()
	p.kill = time.AfterFunc(killAfter, func() {
		spared := p.finishing != nil && time.Since(stopped) < maxFinishing && p.finishing()
		p.mu.Lock()
		defer p.mu.Unlock()
		if spared && p.fd >= 0 {
			p.kill.Reset(time.Second)
		} else {
			p.signal(unix.SIGKILL)
		}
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
	resized := size != (Size{}) && size != p.size
	if resized {
		p.size, p.stale = size, true
	}
	if p.term == nil {
		return
	}
	if p.poller != nil {
		p.pollWith(poller)
	}
	if resized {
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
	p.poller = poller
	if poller != nil {
		poller.watch(p, p.fd, len(p.input) > 0)
	}
}
