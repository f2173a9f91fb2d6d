// Package host runs programs where a member's files are: git, verify commands, set-up and hooks.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A Host is a place where programs run.
type Host interface {
	// Run returns once the program has ended. A bad exit is an *ExitError.
	Run(ctx context.Context, c Command) error
}

// A Command is one run of a program, without a terminal.
type Command struct {
	Argv []string
	Dir  string
	Env  []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Limit is when the program is ended, with all that it has started.
	Limit time.Duration
	// Lock, if set, is a file on this machine that stays open for as long as the program runs.
	Lock *os.File
}

// An ExitError is a program's bad exit.
type ExitError struct {
	// Code is negative if a signal ended the program.
	Code  int
	words string
}

func (e *ExitError) Error() string { return e.words }

// grace is how long a program gets to end by itself. Git removes its lock files in that time.
const grace = 2 * time.Second

// Local is this machine.
var Local Host = local{}

type local struct{}

func (local) Run(ctx context.Context, c Command) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Limit, fmt.Errorf("it was ended after %s", c.Limit))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	if c.Lock != nil {
		cmd.ExtraFiles = []*os.File{c.Lock}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left something running
		return nil
	}
	if ctx.Err() != nil {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // most often the group is empty by now
		}
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{exit.ExitCode(), exit.Error()}
	}
	return err
}
