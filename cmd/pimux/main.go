// Pimux is a terminal multiplexer for teams of Pi coding agents. This package is the CLI: it builds
// the command line from the command table, and wires the config to the server and the UI.
package main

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

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends a command that is not watching ctx.
	context.AfterFunc(ctx, stop)
	_ = os.Setenv("PATH", api.AbsolutePath(os.Getenv("PATH"))) // it fails only for a bad name
	c := &cli{}
	defer c.close()
	err := c.root().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "pimux:", printable(err.Error()))
	if api.CodeOf(err) == api.CodeInput {
		return int(api.CodeInput)
	}
	return int(api.CodeRefused)
}
