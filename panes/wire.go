package panes

import (
	"slices"

	"pimux/panes/vt"
)

// The screen stream is a gob stream each way: requests from the client, updates from the server.
// Both ends are the same program, as the server's handshake has checked.

// request is one message from a client. It has one of View, Colors, Claim, Input and Snapshot.
type request struct {
	View     *View
	Colors   *vt.Colors
	Claim    bool
	Pane     string
	Input    []byte
	Snapshot uint64 // a number that the answer repeats
}

// update is one message from the server.
type update struct {
	Changes   []change
	Events    []Event
	Snapshots []snapshot
}

// change turns the screen last sent for a pane into the next.
type change struct {
	Pane    string
	Removed bool
	Screen  Screen // with only the rows that differ
	At      []int  // where each of those goes
	Height  int
}

type snapshot struct {
	Number uint64
	Screen *Screen // nil if there is no such pane
}

func diff(id string, from, to *Screen) change {
	c := change{Pane: id, Screen: *to, Height: len(to.Rows)}
	c.Screen.Rows = nil
	for y, row := range to.Rows {
		if from == nil || y >= len(from.Rows) || row != from.Rows[y] {
			c.At, c.Screen.Rows = append(c.At, y), append(c.Screen.Rows, row)
		}
	}
	return c
}

func (c change) apply(from *Screen) *Screen {
	to := c.Screen
	to.Rows = make([]vt.Row, c.Height)
	if from != nil {
		copy(to.Rows, from.Rows)
	}
	for i, y := range c.At {
		to.Rows[y] = c.Screen.Rows[i]
	}
	return &to
}

func sameScreen(a, b *Screen) bool {
	return a == b || a != nil && b != nil && a.Exited == b.Exited && a.Cols == b.Cols && a.Cursor == b.Cursor &&
		a.Title == b.Title && a.Modes == b.Modes && a.History == b.History && slices.Equal(a.Rows, b.Rows)
}

// maxEvents bounds the events that wait for a client that is not taking them.
const maxEvents = 64

// addEvent queues e. A pane's waiting bells count as one, and a full queue loses its oldest event.
func addEvent(queue []Event, e Event) []Event {
	if e.Bell && slices.Contains(queue, e) {
		return queue
	}
	if len(queue) == maxEvents {
		queue = slices.Delete(queue, 0, 1)
	}
	return append(queue, e)
}
