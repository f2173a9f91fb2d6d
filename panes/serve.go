package panes

import (
	"encoding/gob"
	"net"
	"slices"
	"sync"
	"time"

	"pimux/panes/vt"
)

const updateInterval = time.Second / 60

// focusLost is the one input that says a person has left a client, not that they are using it.
const focusLost = "\x1b[O"

// client is the server's end of one screen stream. Panes only poke it. It fetches their screens when
// its socket has room, so nothing queues up behind a client that does not read.
type client struct {
	conn    net.Conn
	changed chan struct{} // there may be something to send
	echoed  chan struct{} // a pane has answered input, which should not wait for the next update
	done    chan struct{}

	// Guarded by the hub's lock.
	view   View
	colors vt.Colors

	mu      sync.Mutex
	pending update // events and snapshots
}

// Serve runs one client's screen stream until either end closes it, and then closes conn.
func (h *Hub) Serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	c := &client{conn: conn, changed: make(chan struct{}, 1), echoed: make(chan struct{}, 1), done: make(chan struct{})}
	h.mu.Lock()
	if h.closed {
		h.mu.Unlock()
		return
	}
	h.clients = append(h.clients, c)
	h.mu.Unlock()

	go h.sendUpdates(c)
	for dec := gob.NewDecoder(conn); ; {
		var r request
		if dec.Decode(&r) != nil {
			break
		}
		h.handle(c, r)
	}
	close(c.done)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.clients = slices.DeleteFunc(h.clients, func(other *client) bool { return other == c })
	h.arrange()
}

func (h *Hub) handle(c *client, r request) {
	h.mu.Lock()
	p := h.panes[r.Pane]
	switch {
	case r.View != nil:
		if r.View.resizes(c.view) {
			h.promote(c)
		}
		c.view = *r.View
		h.arrange()
		poke(c.echoed)
	case r.Colors != nil:
		c.colors = *r.Colors
		h.arrange()
	case (r.Claim || r.Input != nil && string(r.Input) != focusLost) && h.promote(c):
		h.arrange()
	}
	h.mu.Unlock()

	if r.Input != nil && p != nil {
		p.write(r.Input)
	}
	if r.Snapshot != 0 {
		go c.answer(r.Snapshot, p)
	}
}

func (c *client) answer(number uint64, p *Pane) {
	s := snapshot{Number: number}
	if p != nil {
		s.Screen = p.snapshot()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending.Snapshots = append(c.pending.Snapshots, s)
	poke(c.changed)
}

func (c *client) post(e Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending.Events = addEvent(c.pending.Events, e)
	poke(c.changed)
}

// sendUpdates sends a change at once if the last is long enough ago, and otherwise when it is. An
// echo never waits, and travels alone, so that it is not held up by the drawing of a pane beside it.
func (h *Hub) sendUpdates(c *client) {
	enc, sent := gob.NewEncoder(c.conn), map[string]*Screen{}
	var due time.Time
	for {
		select {
		case <-c.changed:
		case <-c.done:
			return
		}
		echo := true
		select {
		case <-c.echoed:
		default:
			if wait := time.Until(due); wait <= 0 {
				echo = false
			} else {
				select {
				case <-time.After(wait):
					echo = false
				case <-c.echoed:
				}
			}
		}
		now := time.Now()
		if !echo {
			due = now.Add(updateInterval)
		} else if due.Before(now.Add(pauseTime)) {
			due = now.Add(pauseTime)
		}
		u := h.nextUpdate(c, sent, echo)
		if len(u.Changes)+len(u.Events)+len(u.Snapshots) > 0 && enc.Encode(u) != nil {
			_ = c.conn.Close()
			return
		}
	}
}

// nextUpdate returns what c does not know yet, and records it in sent. For an echo, the panes
// without the focus are left for the next update.
func (h *Hub) nextUpdate(c *client, sent map[string]*Screen, echo bool) update {
	c.mu.Lock()
	u := c.pending
	c.pending = update{}
	c.mu.Unlock()

	var shown []*Pane
	h.mu.Lock()
	for id := range c.view.Shown {
		if p := h.panes[id]; p != nil && echo && id != c.view.Focus {
			poke(c.changed)
		} else if p != nil {
			shown = append(shown, p)
		}
	}
	for id := range sent {
		if h.panes[id] == nil {
			u.Changes = append(u.Changes, change{Pane: id, Removed: true})
			delete(sent, id)
		}
	}
	h.mu.Unlock()

	for _, p := range shown {
		if s := p.latest(); s != nil && !sameScreen(s, sent[p.id]) {
			u.Changes = append(u.Changes, diff(p.id, sent[p.id], s))
			sent[p.id] = s
		}
	}
	return u
}
