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
)

const (
	maxHello = 4 << 20
	// maxLine bounds one call. JSON's escapes can make a request six times its size.
	maxLine = 64 << 20
	// maxCalls bounds the calls in progress on one connection. Most of them only wait.
	maxCalls = 1024
)

// A Conn is one client's connection.
type Conn struct {
	// Watched is when its last Watch was answered, in Unix nanoseconds.
	Watched atomic.Int64
	// Reply is that of the model of a bridge's Pi.
	Reply Reply

	raw    net.Conn
	stream api.Stream // once it has been welcomed
	rpc    *jrpc2.Server
	pokes  chan struct{}
	tools  sync.Map // a tool call's id to its context.CancelFunc
}

func (s *Server) accept(conns *sync.WaitGroup) {
	for {
		raw, err := s.seat.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			slog.Error("accept", "error", err)
			time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			continue
		}
		conns.Go(func() { s.serve(&Conn{raw: raw, pokes: make(chan struct{}, 1)}) })
	}
}

func (s *Server) serve(c *Conn) {
	defer c.raw.Close()
	err := s.Loop.Update(func(tx *Tx) error {
		tx.fleet.links.conns[c] = nil
		return nil
	})
	if err != nil {
		return
	}
	defer s.Loop.Post(func(tx *Tx) { tx.hangUp(c) })
	hello, ok := c.welcome()
	if !ok {
		return
	}
	c.stream = hello.Stream
	from := Caller{Conn: c, Who: api.Person, Owner: api.Getenv(hello.Env, "PI_SESSION_ID"), Dir: hello.Dir, Env: hello.Env}
	switch {
	case hello.Stream == api.StreamScreen:
		s.Loop.Post((*Tx).attach)
		defer s.ssh.Attach(hello.Env)()
		s.Hub.Serve(c.raw)
		return
	case hello.Stream == api.StreamBridge:
		s.Keys.Learn(hello.Env)
		from.Who, from.Owner = api.Bridge, ""
	case from.Owner != "":
		from.Who = api.Agent
	}
	c.serveCalls(assigner{s.Routes, from})
}

// welcome reads the client's greeting and answers it. It reports whether the two speak one protocol.
func (c *Conn) welcome() (hello api.Hello, ok bool) {
	// The client says nothing more until it is welcomed, so the reader cannot take too much.
	line, err := bufio.NewReader(io.LimitReader(c.raw, maxHello)).ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &hello) != nil {
		return hello, false
	}
	err = json.NewEncoder(c.raw).Encode(api.Welcome{Protocol: api.Protocol, PID: os.Getpid()})
	return hello, err == nil && hello.Protocol == api.Protocol
}

func (c *Conn) serveCalls(routes jrpc2.Assigner) {
	c.rpc = jrpc2.NewServer(routes, &jrpc2.ServerOptions{AllowPush: true, Concurrency: maxCalls, DisableBuiltin: true})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	scanner := bufio.NewScanner(c.raw)
	scanner.Buffer(nil, maxLine)
	c.rpc.Start(lines{channel.Line(nil, c.raw), scanner})
	go c.sendPokes(ctx)
	_ = c.rpc.Wait() // how a client went is of no interest
}

func (c *Conn) sendPokes(ctx context.Context) {
	for {
		select {
		case <-c.pokes:
			_ = c.rpc.Notify(ctx, "poke", nil) // a bridge that has gone reports when it is back
		case <-ctx.Done():
			return
		}
	}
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

type assigner struct {
	routes *Routes
	from   Caller
}

func (a assigner) Assign(_ context.Context, method string) jrpc2.Handler {
	if _, ok := a.routes.handlers[method]; !ok {
		return nil
	}
	return func(ctx context.Context, req *jrpc2.Request) (any, error) {
		result, err := a.routes.Invoke(ctx, a.from, method, []byte(req.ParamString()))
		if err != nil {
			return nil, &jrpc2.Error{Code: api.CodeOf(err), Message: err.Error()}
		}
		return result, nil
	}
}
