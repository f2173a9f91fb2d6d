package panes

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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
		return "signal: " + e.Signal.String()
	}
	return fmt.Sprintf("exit status %d", e.Code)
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

// LookPath finds a program as Start does: on the PATH in env, or from the working directory.
func LookPath(name string, env []string) (string, error) { return lookPath(name, env, "") }

// lookPath is exec.LookPath for another environment. Like it, it does not trust relative PATH
// entries, through which a repository could supply the program.
func lookPath(name string, env []string, dir string) (string, error) {
	if strings.Contains(name, "/") {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		path, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return exec.LookPath(path)
	}
	path := "/usr/bin:/bin"
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	for _, folder := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return found, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// outerTerminal holds the starts of environment entries by which programs recognise a terminal,
// and then use features that a pane does not have.
var outerTerminal = []string{
	"TERM_PROGRAM", "TERM_SESSION_ID=", "TERM_FEATURES=", "TERMINAL_EMULATOR=", "TERMCAP=", "LC_TERMINAL",
	"COLUMNS=", "LINES=", "WINDOWID=", "TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ=", "ZELLIJ_PANE_ID=",
	"ZELLIJ_SESSION_NAME=", "KITTY_", "GHOSTTY_", "WEZTERM_", "ITERM_", "ALACRITTY_", "KONSOLE_",
	"WARP_SESSION_ID=", "WARP_TERMINAL_", "WT_SESSION=", "WT_PROFILE_ID=", "VTE_VERSION=", "XTERM_VERSION=",
	"ORCA_IMAGE_PROTOCOL=", "OSC7577_TOKEN=",
}

// environment returns env as it suits a pane. Of two entries with one name, exec keeps the later.
func environment(env []string, dir string) []string {
	env = slices.DeleteFunc(slices.Concat([]string{"PI_HYPERLINKS=1"}, env), func(entry string) bool {
		return slices.ContainsFunc(outerTerminal, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	return append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=pimux",
		"PI_IMAGE_PROTOCOL=none", "PWD="+dir)
}
