// Package client finds a project, and connects to its server.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"

	"pimux/sessions/api"
	"pimux/sessions/store"
)

// A Client is a connection to a project's server. It is safe for concurrent use.
type Client struct {
	Project api.Project
	// PID is the server's.
	PID int
	rpc *jrpc2.Client
}

// socketWait is how long a server has to make its socket again.
const socketWait = 5 * time.Second

// Dial connects to a running server, or returns ErrNoServer. A server whose socket was removed is asked for a new one.
func Dial(project api.Project) (*Client, error) {
	deadline := time.Now().Add(socketWait)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		client, err := DialSocket(project)
		if !errors.Is(err, api.ErrNoServer) || time.Now().After(deadline) || !store.New(project.Root).Signal() {
			return client, err
		}
		time.Sleep(pause)
	}
}

// DialSocket is Dial with one try.
func DialSocket(project api.Project) (*Client, error) {
	dir, _ := os.Getwd() // a deleted working folder leaves the project's root as the default
	if !utf8.ValidString(dir) {
		return nil, api.Errorf(api.CodeInput, "the path of this folder, %q, is not UTF-8, which Pi needs; rename it", dir)
	}
	conn, welcome, err := greet(project, api.Hello{Stream: api.StreamCommands, Dir: dir, Env: os.Environ()})
	if err != nil {
		return nil, err
	}
	return &Client{project, welcome.PID, jrpc2.NewClient(channel.Line(conn, conn), nil)}, nil
}

// Screen opens a second connection, for panes.NewViewer.
func (c *Client) Screen() (net.Conn, error) {
	conn, _, err := greet(c.Project, api.Hello{Stream: api.StreamScreen, Env: os.Environ()})
	return conn, err
}

// Call runs a command by name. Method.Call is the typed form. Cancelling ctx ends the wait only.
func (c *Client) Call(ctx context.Context, name string, args, result any) error {
	err := c.rpc.CallResult(ctx, name, args, result)
	if err == nil || ctx.Err() != nil {
		return errors.Join(ctx.Err())
	}
	if c.rpc.IsStopped() {
		return api.ErrServerGone
	}
	if e, ok := errors.AsType[*jrpc2.Error](err); ok {
		return &api.Error{Code: e.Code, Message: e.Message}
	}
	return err
}

// Close ends the connection.
func (c *Client) Close() { _ = c.rpc.Close() } // it only repeats why the connection had ended

func greet(project api.Project, hello api.Hello) (net.Conn, api.Welcome, error) {
	var welcome api.Welcome
	// The greeting carries the environment, so the socket must be this user's own.
	if err := api.MakeRuntimeDir(); err != nil {
		return nil, welcome, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: project.Socket(), Net: "unix"})
	if err == nil {
		hello.Protocol = api.Protocol
		_ = conn.SetDeadline(time.Now().Add(startLimit)) // it fails only on a closed connection
		if err = json.NewEncoder(conn).Encode(hello); err == nil {
			// The server says nothing more until the client does, so the decoder cannot read too far.
			err = json.NewDecoder(conn).Decode(&welcome)
		}
		if err == nil && welcome.Protocol != api.Protocol {
			err = &api.VersionError{Welcome: welcome}
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = silentServer(project)
		}
		if err == nil {
			return conn, welcome, conn.SetDeadline(time.Time{})
		}
		_ = conn.Close()
	}
	for _, gone := range []error{syscall.ENOENT, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EPIPE, io.EOF} {
		if errors.Is(err, gone) {
			return nil, welcome, api.ErrNoServer
		}
	}
	return nil, welcome, err
}
