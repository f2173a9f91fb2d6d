package server

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"pimux/sessions/api"
)

const envSSHAgent = "SSH_AUTH_SOCK"

// sshAgents keeps ssh working in panes that outlive the login that started them. A process cannot be
// given a new SSH_AUTH_SOCK, so it gets a link, and the link follows the person.
type sshAgents struct {
	// prefix starts the path of each link.
	prefix string

	mutex sync.Mutex
	// given are the sockets that have a link.
	given []string
	// attached are the sockets of the terminals that are or were attached, the newest last.
	attached []string
}

// Link returns env with a link in place of its socket.
func (a *sshAgents) Link(env []string) []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	socket := api.Getenv(env, envSSHAgent)
	isLink := strings.HasPrefix(socket, a.prefix)
	if socket == "" || isLink {
		return env
	}
	if !slices.Contains(a.given, socket) {
		a.given = append(a.given, socket)
	}
	if err := a.point(socket); err != nil {
		slog.Warn("link the ssh agent", "error", err)
		return env
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, envSSHAgent+"=") })
	return append(env, envSSHAgent+"="+a.link(socket))
}

// Attach notes the socket of a terminal that has attached. The function returned is for when it has gone.
func (a *sshAgents) Attach(env []string) (detach func()) {
	socket := api.Getenv(env, envSSHAgent)
	if socket == "" || strings.HasPrefix(socket, a.prefix) {
		return func() {}
	}
	a.move(socket, func(others []string) []string { return append(others, socket) })
	return func() { a.move(socket, func(others []string) []string { return slices.Insert(others, 0, socket) }) }
}

func (a *sshAgents) move(socket string, place func(others []string) []string) {
	a.mutex.Lock()
	a.attached = place(slices.DeleteFunc(a.attached, func(other string) bool { return other == socket }))
	a.mutex.Unlock()
	a.Refresh()
}

// Refresh points every link to where it belongs now.
func (a *sshAgents) Refresh() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, socket := range a.given {
		if err := a.point(socket); err != nil {
			slog.Warn("link the ssh agent", "error", err)
		}
	}
}

// point leaves a command the agent that it came with, which may hold other keys, for as long as that is there.
func (a *sshAgents) point(socket string) error {
	target := socket
	if slices.Contains(a.attached, socket) || !exists(socket) {
		for _, other := range a.attached {
			if exists(other) {
				target = other
			}
		}
	}
	return renameio.Symlink(target, a.link(socket))
}

func (a *sshAgents) link(socket string) string {
	return fmt.Sprintf("%s%.6x", a.prefix, sha256.Sum256([]byte(socket)))
}

// Close removes the links.
func (a *sshAgents) Close() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, socket := range a.given {
		_ = os.Remove(a.link(socket)) // one that stays is replaced when it is next needed
	}
	a.given = nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
