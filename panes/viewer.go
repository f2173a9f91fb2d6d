package panes

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"

	"pimux/panes/vt"
)

// View is what a client shows.
type View struct {
	// Default is the size of new and hidden panes: that of a pane shown alone, so that a switch
	// resizes nothing. A hidden pane keeps its size until Default changes.
	Default Size
	// Shown holds the panes on the screen by ID. A zero size leaves a pane's size alone.
	Shown map[string]Size
	// Focus is the pane that gets the keys. Its output is read ahead of the others'.
	Focus string
}

// resizes reports whether going from old to v changes a size, rather than only what is shown.
func (v View) resizes(old View) bool {
	was, shown := old.Shown[v.Focus]
	return v.Default != old.Default || shown && was != v.Shown[v.Focus]
}

// Event is a pane's bell, or its write to the clipboard. Only one client gets it.
type Event struct {
	Pane      string
	Bell      bool
	Clipboard string
}

// Viewer is a client's mirror of the panes that it shows. Its methods are safe for concurrent use,
// and only Snapshot waits for the server.
type Viewer struct {
	conn   net.Conn
	queued chan struct{}
	done   chan struct{}

	mu        sync.Mutex
	queue     []request
	view      View
	screens   map[string]*Screen
	events    []Event
	snapshots map[uint64]chan *Screen // unanswered requests
	asked     uint64
}

// NewViewer starts mirroring over conn, whose other end is in Hub.Serve. It calls onChange, which must
// not block, after screens have changed or events have arrived, and when the connection ends.
func NewViewer(conn net.Conn, onChange func()) *Viewer {
	v := &Viewer{
		conn: conn, queued: make(chan struct{}, 1), done: make(chan struct{}),
		screens: map[string]*Screen{}, snapshots: map[uint64]chan *Screen{},
	}
	go v.receive(onChange)
	go v.transmit()
	return v
}

// Close ends the connection. The panes go on.
func (v *Viewer) Close() { _ = v.conn.Close() }

// Done is closed when the connection has ended.
func (v *Viewer) Done() <-chan struct{} { return v.done }

// SetView tells the server what is shown. A view equal to the last costs nothing. It may name panes
// that do not exist yet.
func (v *Viewer) SetView(view View) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if view.Default == v.view.Default && view.Focus == v.view.Focus && maps.Equal(view.Shown, v.view.Shown) {
		return
	}
	v.view = View{view.Default, maps.Clone(view.Shown), view.Focus}
	v.enqueue(request{View: new(v.view)})
}

// SetColors gives the outer terminal's colours, with which panes answer their programs' queries.
func (v *Viewer) SetColors(c vt.Colors) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.enqueue(request{Colors: &c})
}

// Claim says that the person is using this client, so that panes take its size and colours and it gets their
// events. Input for a pane and a resize say that too.
func (v *Viewer) Claim() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.enqueue(request{Claim: true})
}

// Write sends a copy of p, input that is already encoded, to a pane.
func (v *Viewer) Write(id string, p []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.enqueue(request{Pane: id, Input: slices.Clone(p)})
}

// Screen returns the latest screen of a pane that is or was shown, or nil. The pointer changes only
// when the screen does, and a row has changed only if it differs from the one before.
func (v *Viewer) Screen(id string) *Screen {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.screens[id]
}

// Events returns the events that have arrived since the last call.
func (v *Viewer) Events() []Event {
	v.mu.Lock()
	defer v.mu.Unlock()
	events := v.events
	v.events = nil
	return events
}

// Snapshot fetches a pane as it is at one moment: its Rows are History rows of scrollback and then
// the screen. The pane need not be shown.
func (v *Viewer) Snapshot(ctx context.Context, id string) (*Screen, error) {
	answer := make(chan *Screen, 1)
	v.mu.Lock()
	v.asked++
	v.snapshots[v.asked] = answer
	v.enqueue(request{Pane: id, Snapshot: v.asked})
	v.mu.Unlock()
	select {
	case s := <-answer:
		if s == nil {
			return nil, fmt.Errorf("there is no pane %s", id)
		}
		return s, nil
	case <-v.done:
		return nil, errors.New("the connection to the server has ended")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (v *Viewer) enqueue(r request) {
	v.queue = append(v.queue, r)
	poke(v.queued)
}

func (v *Viewer) transmit() {
	defer v.Close()
	enc := gob.NewEncoder(v.conn)
	for {
		select {
		case <-v.queued:
		case <-v.done:
			return
		}
		v.mu.Lock()
		queue := v.queue
		v.queue = nil
		v.mu.Unlock()
		for _, r := range queue {
			if enc.Encode(r) != nil {
				return
			}
		}
	}
}

func (v *Viewer) receive(onChange func()) {
	for dec := gob.NewDecoder(v.conn); ; onChange() {
		var u update
		if dec.Decode(&u) != nil {
			break
		}
		v.apply(u)
	}
	close(v.done)
	onChange()
}

func (v *Viewer) apply(u update) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, c := range u.Changes {
		if c.Removed {
			delete(v.screens, c.Pane)
		} else {
			v.screens[c.Pane] = c.apply(v.screens[c.Pane])
		}
	}
	for _, e := range u.Events {
		v.events = addEvent(v.events, e)
	}
	for _, s := range u.Snapshots {
		v.snapshots[s.Number] <- s.Screen
		delete(v.snapshots, s.Number)
	}
}
