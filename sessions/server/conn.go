package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"

	"pimux/sessions/api"
	"pimux/sessions/secret"
)

const (
	maxHello = 4 << 20
	// maxLine bounds one call. JSON's escapes can make a request six times its size.
	maxLine = 64 << 20
	// maxCalls bounds the calls in progress on one connection. Most of them only wait.
	maxCalls = 1024
)

// A conn is one client's connection. The loop owns agent; the rest does not change.
type conn struct {
	net.Conn
	api.Hello
	rpc    *jrpc2.Server
	pokes  chan struct{}
	aborts sync.Map // a tool call's id to its context.CancelFunc
	agent  *agent   // once a bridge has joined
	// watched is when the last Watch was answered, in Unix nanoseconds.
	watched atomic.Int64
}

// A caller is who runs a command.
type caller struct {
	*conn
	who api.Who
	// owner is the id of the calling Pi session. It is empty for a person at the CLI or the UI.
	owner string
	// tool is set for a model's call of a tool.
	tool *toolCall
	// wake says that the request came through the lead, which then hears how the work ends.
	wake bool
	// keys is set for a bridge. The CLI hides the keys in an agent's words itself.
	keys *secret.Keys
}

func (s *Server) accept(listener net.Listener, conns *sync.WaitGroup) {
	for {
		raw, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			slog.Error("accept", "error", err)
			time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			continue
		}
		conns.Go(func() { s.serve(&conn{Conn: raw, pokes: make(chan struct{}, 1)}) })
	}
}

func (s *Server) serve(c *conn) {
	defer c.Close()
	if s.do(func() error { s.conns[c] = true; return nil }) != nil {
		return
	}
	defer s.post(func() { s.dropConn(c) })
	// The client says nothing more until it is welcomed, so the reader cannot take too much.
	var hello api.Hello
	line, err := bufio.NewReader(io.LimitReader(c, maxHello)).ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &hello) != nil || s.do(func() error { c.Hello = hello; return nil }) != nil {
		return
	}
	if json.NewEncoder(c).Encode(api.Welcome{Protocol: api.Protocol, PID: os.Getpid()}) != nil || hello.Protocol != api.Protocol {
		return
	}
	if hello.Stream == api.StreamScreen {
		s.post(func() {
			s.cue.Missed = false
			s.touch()
		})
		s.hub.Serve(c.Conn)
		return
	}
	from := caller{conn: c, who: api.Person, owner: getenv(c.Env, "PI_SESSION_ID")}
	if hello.Stream == api.StreamBridge {
		s.keys.Learn(c.Env)
		from = caller{conn: c, who: api.Bridge, keys: s.keys}
	} else if from.owner != "" {
		from.who = api.Agent
	}
	c.rpc = jrpc2.NewServer(assigner{s, from}, &jrpc2.ServerOptions{AllowPush: true, Concurrency: maxCalls, DisableBuiltin: true})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	scanner := bufio.NewScanner(c)
	scanner.Buffer(nil, maxLine)
	c.rpc.Start(lines{channel.Line(nil, c), scanner})
	go c.sendPokes(ctx)
	_ = c.rpc.Wait() // how a client went is of no interest
}

// lines is a channel whose messages have a bounded size. A longer one ends the connection.
type lines struct {
	channel.Channel
	scanner *bufio.Scanner
}

func (l lines) Recv() ([]byte, error) {
	if !l.scanner.Scan() {
		return nil, cmp.Or(l.scanner.Err(), io.EOF)
	}
	return bytes.Clone(l.scanner.Bytes()), nil
}

func (s *Server) dropConn(c *conn) {
	delete(s.conns, c)
	if a := c.agent; a != nil && a.link == c {
		a.link, a.ready = nil, false
		if l, ok := a.role.(*lead); ok && l.guest() {
			s.dismiss(l)
		}
	}
	if c.Stream != api.StreamCommands {
		s.touch()
	}
}

// poke asks a bridge for a report. It never blocks, whatever state that Pi is in.
func (c *conn) poke() {
	select {
	case c.pokes <- struct{}{}:
	default:
	}
}

func (c *conn) sendPokes(ctx context.Context) {
	for {
		select {
		case <-c.pokes:
			_ = c.rpc.Notify(ctx, "poke", nil) // a bridge that has gone reports when it is back
		case <-ctx.Done():
			return
		}
	}
}
