package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"

	"pimux/sessions/store"
)

// Protocol changes whenever a client and a server could misunderstand each other.
const Protocol = 3

// Stream is what a connection carries after the greeting.
type Stream string

// The kinds of stream.
const (
	StreamCommands Stream = "commands" // JSON-RPC 2.0, a message a line
	StreamScreen   Stream = "screen"   // the binary protocol of package panes
	StreamBridge   Stream = "bridge"   // JSON-RPC 2.0, from a Pi
)

// A Hello is the first line on every connection. The server answers it with a Welcome.
type Hello struct {
	Protocol int    `json:"protocol"`
	Stream   Stream `json:"stream"`
	// Dir and Env are what panes started through this connection get. Env stays in memory.
	Dir string  `json:"dir,omitempty"`
	Env Environ `json:"env,omitempty"`
}

// A Welcome is the server's first line. Its form is the same in every protocol version.
type Welcome struct {
	Protocol int `json:"protocol"`
	PID      int `json:"pid"`
}

// ErrNoServer means that the project's server is not running.
var ErrNoServer = errors.New("no pimux server is running for this project")

// ErrServerGone means that the connection ended before a call was answered.
var ErrServerGone = errors.New("the pimux server has stopped; `pimux` starts it again, and `pimux status` shows what can be resumed")

// A VersionError means that the server speaks another protocol.
type VersionError struct{ Welcome }

func (e *VersionError) Error() string {
	return fmt.Sprintf("this project's server (pid %d) is another version of pimux (protocol %d, not %d): "+
		"let its work finish, run `pimux server stop`, and try again", e.PID, e.Protocol, Protocol)
}

// A Client is a connection to a project's server. It is safe for concurrent use.
type Client struct {
	Project Project
	// PID is the server's.
	PID int
	rpc *jrpc2.Client
}

// socketWait is how long a server has to make its socket again.
const socketWait = 5 * time.Second

// Dial connects to a running server, or returns ErrNoServer. A server whose socket was removed is asked for a new one.
func Dial(project Project) (*Client, error) {
	deadline := time.Now().Add(socketWait)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		client, err := DialSocket(project)
		if !errors.Is(err, ErrNoServer) || time.Now().After(deadline) || !store.New(project.Root).Signal() {
			return client, err
		}
		time.Sleep(pause)
	}
}

// DialSocket is Dial with one try.
func DialSocket(project Project) (*Client, error) {
	dir, _ := os.Getwd() // a deleted working folder leaves the project's root as the default
	if !utf8.ValidString(dir) {
		return nil, Errorf(CodeInput, "the path of this folder, %q, is not UTF-8, which Pi needs; rename it", dir)
	}
	conn, welcome, err := greet(project, Hello{Stream: StreamCommands, Dir: dir, Env: os.Environ()})
	if err != nil {
		return nil, err
	}
	return &Client{project, welcome.PID, jrpc2.NewClient(channel.Line(conn, conn), nil)}, nil
}

// Screen opens a second connection, for panes.NewViewer.
func (c *Client) Screen() (net.Conn, error) {
	conn, _, err := greet(c.Project, Hello{Stream: StreamScreen, Env: os.Environ()})
	return conn, err
}

// Call runs a command by name. Method.Call is the typed form. Cancelling ctx ends the wait only.
func (c *Client) Call(ctx context.Context, name string, args, result any) error {
	err := c.rpc.CallResult(ctx, name, args, result)
	if err == nil || ctx.Err() != nil {
		return errors.Join(ctx.Err())
	}
	if c.rpc.IsStopped() {
		return ErrServerGone
	}
	if e, ok := errors.AsType[*jrpc2.Error](err); ok {
		return &Error{e.Code, e.Message}
	}
	return err
}

// Close ends the connection.
func (c *Client) Close() { _ = c.rpc.Close() } // it only repeats why the connection had ended

func greet(project Project, hello Hello) (net.Conn, Welcome, error) {
	var welcome Welcome
	// The greeting carries the environment, so the socket must be this user's own.
	if err := MakeRuntimeDir(); err != nil {
		return nil, welcome, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: project.Socket(), Net: "unix"})
	if err == nil {
		hello.Protocol = Protocol
		_ = conn.SetDeadline(time.Now().Add(startLimit)) // it fails only on a closed connection
		if err = json.NewEncoder(conn).Encode(hello); err == nil {
			// The server says nothing more until the client does, so the decoder cannot read too far.
			err = json.NewDecoder(conn).Decode(&welcome)
		}
		if err == nil && welcome.Protocol != Protocol {
			err = &VersionError{welcome}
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
			return nil, welcome, ErrNoServer
		}
	}
	return nil, welcome, err
}
