// Package panes runs programs in ptys and carries their screens to clients. A Hub, in the server,
// owns the ptys and their emulators. A Viewer, in a client, mirrors the panes that the client shows.
package panes

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"pimux/panes/vt"
)

// The smallest pty. Pi cannot lay out its screen in much less.
const (
	MinCols = 40
	MinRows = 10
)

// Size is a pane's size in cells.
type Size struct{ Cols, Rows int }

func (s Size) clamped() Size {
	return Size{max(MinCols, min(s.Cols, vt.MaxCols)), max(MinRows, min(s.Rows, vt.MaxRows))}
}

// Hub owns a server's panes and serves their screens. Its methods are safe for concurrent use.
//
// Locks are taken in the order Hub, Pane, then client or poller.
type Hub struct {
	// Focused panes have a poller to themselves, so that an echo never queues behind a flood.
	focused, others *poller
	running         sync.WaitGroup // the panes' processes
	compressing     atomic.Bool    // a call of compress is due

	mu      sync.Mutex
	panes   map[string]*Pane
	clients []*client // the one that was last used is first
	size    Size      // of new and hidden panes
	colors  vt.Colors
	closed  bool
}

// NewHub returns a hub with no panes. It raises GOMAXPROCS to 4 on a smaller machine: a poller keeps
// its place in Go's scheduler for up to 10 ms while it waits in the kernel, and with only two places
// an echo would wait that long.
func NewHub() (*Hub, error) {
	if runtime.GOMAXPROCS(0) < 4 {
		runtime.GOMAXPROCS(4)
	}
	focused, err := newPoller()
	if err != nil {
		return nil, err
	}
	others, err := newPoller()
	if err != nil {
		focused.close()
		return nil, err
	}
	return &Hub{focused: focused, others: others, panes: map[string]*Pane{}, size: Size{120, 40}}, nil
}

// Close disconnects the clients, stops every pane and waits until their processes have ended.
// It does not wait for calls of OnExit.
func (h *Hub) Close() {
	h.mu.Lock()
	again := h.closed
	h.closed = true
	for _, c := range h.clients {
		_ = c.conn.Close()
	}
	for _, p := range h.panes {
		p.Stop()
	}
	h.mu.Unlock()
	h.running.Wait()
	if !again {
		h.focused.close()
		h.others.close()
	}
}

// Start runs a program in a new pane. It replaces a pane of the same ID that has exited or been
// stopped, and viewers of that pane see the new one.
func (h *Hub) Start(spec Spec) (*Pane, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errors.New("the server is stopping")
	}
	if old := h.panes[spec.ID]; old != nil && old.live() {
		return nil, fmt.Errorf("pane %s is still running", spec.ID)
	}
	p, err := startPane(h, spec, h.shownSize(spec.ID, h.size))
	if err != nil {
		return nil, err
	}
	h.panes[spec.ID] = p
	h.arrange()
	h.running.Add(1)
	go func() {
		exit := p.wait()
		h.running.Done()
		if spec.OnExit != nil {
			spec.OnExit(exit)
		}
	}()
	return p, nil
}

// Remove stops a pane if it is running, and forgets its screen.
func (h *Hub) Remove(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.panes[id]; p != nil {
		p.Stop()
		delete(h.panes, id)
		h.arrange()
	}
}

// shownSize returns the size that the first client to show a pane gives it, or else hidden.
func (h *Hub) shownSize(id string, hidden Size) Size {
	for _, c := range h.clients {
		if size := c.view.Shown[id]; size != (Size{}) {
			return size.clamped()
		}
	}
	return hidden
}

// arrange gives each pane the size, colours, watchers and poller that the clients' views call for.
// A hidden pane keeps its size until the default changes, so that a zoom resizes one pane only.
func (h *Hub) arrange() {
	before := h.size
	for _, c := range slices.Backward(h.clients) {
		if c.view.Default != (Size{}) {
			h.size = c.view.Default.clamped()
		}
		if c.colors != (vt.Colors{}) {
			h.colors = c.colors
		}
	}
	var hidden Size
	if h.size != before {
		hidden = h.size
	}
	for id, p := range h.panes {
		var watchers []*client
		poller := h.others
		for _, c := range h.clients {
			if _, shown := c.view.Shown[id]; shown {
				watchers = append(watchers, c)
			}
			if c.view.Focus == id {
				poller = h.focused
			}
		}
		p.arrange(h.shownSize(id, hidden), h.colors, watchers, poller)
	}
	for _, c := range h.clients {
		poke(c.changed)
	}
}

// promote makes c the client that decides, and reports whether that is news.
func (h *Hub) promote(c *client) bool {
	i := slices.Index(h.clients, c)
	copy(h.clients[1:], h.clients[:i])
	h.clients[0] = c
	return i > 0
}

// announce hands a pane's bell and clipboard writes to the client that the person last used.
func (h *Hub) announce(id string, out vt.Output) {
	if !out.Bell && len(out.Clipboard) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.clients) == 0 {
		return
	}
	if out.Bell {
		h.clients[0].post(Event{Pane: id, Bell: true})
	}
	for _, text := range out.Clipboard {
		h.clients[0].post(Event{Pane: id, Clipboard: text})
	}
}

// poke leaves a signal in a channel of one slot.
func poke(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
