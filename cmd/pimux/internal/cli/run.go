// Package cli builds the command line from the command table, and wires the config to the server and the UI.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"pimux/sessions/api"
)

// An exitStatus ends the program without a message, when the output has said why.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// interruptible runs a command with a context that the first signal ends. A second one ends the
// program, and so does any that comes earlier, while the arguments are read from a pipe.
func interruptible(command func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	return command(ctx)
}

// Run carries out the command line, and returns the exit status. version is empty in a build from source.
func Run(version string) int {
	_ = os.Setenv("PATH", api.AbsolutePath(os.Getenv("PATH"))) // it fails only for a bad name
	c := &cli{}
	defer c.close()
	root := c.root(version)
	root.SetArgs(separateText(root, os.Args[1:]))
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "pimux:", printable(err.Error()))
	if api.CodeOf(err) == api.CodeInput {
		return int(api.CodeInput)
	}
	return int(api.CodeRefused)
}
