package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"

	"pimux/cmd/internal/rig"
	"pimux/panes/vt"
)

// display is the terminal that a measured client is attached to: a pty, and an emulator that answers queries. Unlike the
// rig's tmux, it adds next to nothing to a time, and knows the moment at which a text appears.
type display struct {
	r   *run
	cmd *exec.Cmd
	pty *os.File

	mu     sync.Mutex
	term   *vt.Terminal
	bytes  int
	tape   []byte // the output, once this is not nil
	wanted string
	seen   chan time.Time
}

func newDisplay(r *run, cmd *exec.Cmd, cols, rows int) *display {
	cmd.Env = append(slices.Clip(cmd.Env), "TERM=xterm-256color", "COLORTERM=truecolor")
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	r.must(err)
	d := &display{r: r, cmd: cmd, pty: master, term: vt.New(cols, rows), seen: make(chan time.Time, 1)}
	d.term.OnFrame = d.look
	d.term.SetColors(vt.Colors{Fg: vt.RGB(220, 220, 220), Bg: vt.RGB(20, 20, 20)})
	go d.read()
	r.Cleanup(func() {
		if r.Failed() {
			r.Logf("last screen of %q:\n%s", cmd.Args, d.text())
		}
		_ = cmd.Process.Kill() // it may have ended with its server
		_ = cmd.Wait()
		_ = master.Close()
	})
	return d
}

func (d *display) read() {
	buf := make([]byte, 64<<10)
	for {
		n, err := d.pty.Read(buf)
		if err != nil {
			return
		}
		d.mu.Lock()
		d.bytes += n
		if d.tape != nil {
			d.tape = append(d.tape, buf[:n]...)
		}
		d.term.Write(buf[:n])
		d.look()
		if reply := d.term.TakeOutput().Reply; len(reply) > 0 {
			_, _ = d.pty.Write(reply) // the next read notices a client that has gone
		}
		d.mu.Unlock()
	}
}

// look notes the time if the wanted text is on a whole screen. The text must be in one style.
func (d *display) look() {
	if d.wanted == "" || d.term.InFrame() {
		return
	}
	if slices.ContainsFunc(d.term.Screen().Rows, func(row vt.Row) bool { return strings.Contains(string(row), d.wanted) }) {
		d.wanted = ""
		d.seen <- time.Now()
	}
}

// until returns the time from the call of cause until text is on the screen.
func (d *display) until(text string, cause func()) time.Duration {
	d.locked(func() { d.wanted = text; d.look() })
	start := time.Now()
	cause()
	select {
	case at := <-d.seen:
		return at.Sub(start)
	case <-time.After(rig.Patience):
		d.r.Fatalf("waited %v for %q on the screen", rig.Patience, text)
		return 0
	}
}

func (d *display) press(keys string) {
	_, err := d.pty.WriteString(keys)
	d.r.must(err)
}

func (d *display) locked(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
}

func (d *display) text() (text string) {
	d.locked(func() { text = vt.Text(d.term.Screen().Rows) })
	return text
}

func (d *display) received() (n int) {
	d.locked(func() { n = d.bytes })
	return n
}
