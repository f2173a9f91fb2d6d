package server

import (
	"crypto/rand"
	"errors"

	"pimux/sessions/agent"
	"pimux/sessions/api"
)

var errUnknownPi = errors.New("the pimux server does not know this Pi")

// links say which connection is whose bridge.
type links struct {
	conns   map[*Conn]*agent.Agent // nil for a client, or a bridge that has not joined
	bridges map[*agent.Agent]*Conn
	tokens  map[string]*agent.Agent
}

func newLinks() *links {
	return &links{conns: map[*Conn]*agent.Agent{}, bridges: map[*agent.Agent]*Conn{}, tokens: map[string]*agent.Agent{}}
}

// issue returns the token by which an agent's next process makes itself known.
func (l *links) issue(a *agent.Agent) string {
	token := rand.Text()
	l.tokens[token] = a
	return token
}

// revoke makes all that still comes from a process that has ended a stranger's.
func (l *links) revoke(token string) {
	delete(l.bridges, l.tokens[token])
	delete(l.tokens, token)
}

func (l *links) poke(a *agent.Agent) {
	if c := l.bridges[a]; c != nil {
		select {
		case c.pokes <- struct{}{}:
		default: // one is on its way
		}
	}
}

// Launched returns the agent whose process was given a token.
func (tx *Tx) Launched(token string) (*agent.Agent, error) {
	if a := tx.fleet.links.tokens[token]; a != nil {
		return a, nil
	}
	return nil, errUnknownPi
}

// Link makes the caller the bridge of the agent that it introduces, which is a new guest if it has no token.
func (tx *Tx) Link(from Caller, join agent.Join) (*agent.Agent, error) {
	links := tx.fleet.links
	if _, open := links.conns[from.Conn]; !open {
		return nil, errUnknownPi
	}
	a, err := tx.Launched(join.Token)
	if err == nil && a.Script() != nil { // a Pi that a script has started has inherited the token
		return nil, errUnknownPi
	}
	if join.Token == "" && join.Session != "" && links.conns[from.Conn] == nil {
		a, err = tx.admit(join, from.Env), nil
	}
	if err == nil {
		links.conns[from.Conn], links.bridges[a] = a, from.Conn
	}
	return a, err
}

// Linked returns the agent whose bridge is calling.
func (tx *Tx) Linked(from Caller) (*agent.Agent, error) {
	links := tx.fleet.links
	if a := links.conns[from.Conn]; a != nil && links.bridges[a] == from.Conn {
		return a, nil
	}
	return nil, errUnknownPi
}

func (tx *Tx) attach() {
	tx.fleet.screens++
	tx.fleet.cue.Missed = false
	tx.changed = true
}

func (tx *Tx) hangUp(c *Conn) {
	links := tx.fleet.links
	a, err := tx.Linked(Caller{Conn: c})
	delete(links.conns, c)
	if c.stream == api.StreamScreen {
		tx.fleet.screens--
		tx.changed = true
	}
	if err != nil {
		return
	}
	delete(links.bridges, a)
	tx.Step(a, agent.Unlinked{})
	if l := a.Lead(); l != nil && l.Guest() {
		tx.dismiss(l)
	}
}
