package api

import (
	"errors"
	"fmt"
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
