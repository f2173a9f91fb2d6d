package panes

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Spec says what a pane runs.
type Spec struct {
	ID   string
	Argv []string // Argv[0] is looked up on the PATH in Env
	Env  []string // the whole environment, but for what describes the terminal
	Dir  string
	// Finishing, if set, reports whether a process that was stopped is in a step that a kill would spoil.
	Finishing func() bool
	// OnExit, if set, is called once on a goroutine of its own, after the output has been read.
	OnExit func(Exit)
}

// Exit says how a pane's process ended.
type Exit struct {
	Code   int            // -1 after a signal
	Signal syscall.Signal // 0 if there was none
}

func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("ended by a signal (%s)", e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// launch starts the program as the leader of a new session. It returns the pty's master as a
// non-blocking descriptor that Go's own poller does not watch, which would double the wake-ups.
func launch(spec Spec, size Size) (*exec.Cmd, int, error) {
	if len(spec.Argv) == 0 {
		return nil, 0, errors.New("a pane needs a command")
	}
	dir, err := filepath.Abs(spec.Dir)
	if err == nil {
		_, err = os.Stat(dir + "/")
	}
	if err != nil {
		return nil, 0, fmt.Errorf("working directory: %w", err)
	}
	cmd := &exec.Cmd{Args: spec.Argv, Dir: dir, Env: environment(spec.Env, dir)}
	if cmd.Path, err = lookPath(spec.Argv[0], spec.Env, dir); err != nil {
		return nil, 0, err
	}
	master, tty, err := pty.Open()
	if err != nil {
		return nil, 0, fmt.Errorf("open a pty: %w", err)
	}
	defer func() { _, _ = master.Close(), tty.Close() }()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, 0, fmt.Errorf("open a pty: %w", err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err = errors.Join(unix.SetNonblock(fd, true), setSize(fd, size), setUTF8(int(tty.Fd()))); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, 0, fmt.Errorf("start %s: %w", spec.Argv[0], err)
	}
	return cmd, fd, nil
}

func setSize(fd int, s Size) error {
	return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(s.Cols), Row: uint16(s.Rows)})
}

// setUTF8 makes Backspace erase a whole character for programs that read lines.
func setUTF8(tty int) error {
	termios, err := unix.IoctlGetTermios(tty, getTermios)
	if err != nil {
		return err
	}
	termios.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(tty, setTermios, termios)
}
