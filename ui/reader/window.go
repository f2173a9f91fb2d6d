package reader

import (
	"slices"

	"pimux/sessions/transcript"
	"pimux/ui/vlist"
)

type place = vlist.Place

// A position is what is in sight, and what is selected.
type position struct {
	top    place
	cursor place // a row of the selected block
	// follow keeps both at the end.
	follow bool
}

// A window scrolls over pages. An item's height is known only once the server has sent it, so what the person does
// waits in a queue, in order, for the items that it depends on.
type window struct {
	pages
	position
	// height is zero until the first frame.
	height int
	queue  []step
}

// A step is one thing that the person does.
type step struct {
	run func()
	// moves means that run changes only the position. If it misses an item, it is undone and tried again.
	moves bool
}

func (w *window) enqueue(s step) {
	w.queue = append(w.queue, s)
	w.advance()
}

// advance takes the steps that it can, and asks for what the next one lacks.
func (w *window) advance() {
	if w.height == 0 {
		return
	}
	defer w.readWanted()
	w.missed = false
	w.settle()
	for len(w.queue) > 0 && !w.missed {
		s, before := w.queue[0], w.position
		s.run()
		w.settle()
		if s.moves && w.missed {
			w.position = before
			return
		}
		w.queue = w.queue[1:]
	}
}

// moveWhenWhole queues a move that needs the whole branch.
func (w *window) moveWhenWhole(move func()) {
	w.enqueue(step{moves: true, run: func() {
		if w.whole {
			move()
		} else {
			w.missed = true
		}
	}})
}

// setOutline keeps the view on the same text.
func (w *window) setOutline(o outline) {
	for _, p := range []*place{&w.top, &w.cursor} {
		if p.Item < len(w.items) {
			p.Item = transcript.Find(o.items, w.items[p.Item].Offset())
		}
	}
	w.outline = o
}

func (w *window) move(p place, n int) place { return vlist.Move(p, n, len(w.items), w.rows) }
func (w *window) end() place                { return place{Item: len(w.items)} }

// settle keeps the screen filled and the cursor on it.
func (w *window) settle() {
	if !w.follow {
		w.top = w.move(w.top, 0)
	}
	if w.follow || w.move(w.top, w.height) == w.end() {
		w.top = w.move(w.end(), -w.height)
	}
	bottom := w.move(w.move(w.top, w.height), -1)
	if w.follow || bottom.Before(w.cursor) {
		w.cursor = bottom
	} else if w.cursor.Before(w.top) {
		w.cursor = w.top
	}
	w.cursor = w.move(w.cursor, 0)
}

// scroll moves the text by n rows. Where it can move no further, the selection moves instead.
func (w *window) scroll(n int) {
	from := w.top
	w.top = w.move(w.top, n)
	w.follow = false
	w.settle()
	if w.top == from {
		w.selectBlock(max(-1, min(n, 1)))
	} else if n > 0 && w.move(w.top, w.height) == w.end() {
		w.follow = true
	}
}

// selectBlock selects the next block in a direction, 1 or -1. Past the last one, the view follows again.
func (w *window) selectBlock(direction int) {
	p := w.blockStart(w.cursor)
	if direction < 0 {
		p = w.blockStart(w.move(p, -1))
	}
	for from := p; direction > 0 && p != w.end() && w.sameBlock(p, from); {
		p = w.move(p, 1)
	}
	if p == w.end() {
		w.follow = true
		return
	}
	w.reveal(p, w.height/3)
}

func (w *window) sameBlock(p, q place) bool {
	rows := w.rows(p.Item)
	return p.Item == q.Item && max(p.Row, q.Row) < len(rows) && rows[p.Row].block == rows[q.Row].block
}

func (w *window) blockStart(p place) place {
	for p.Row > 0 && w.sameBlock(p, place{Item: p.Item, Row: p.Row - 1}) {
		p.Row--
	}
	return p
}

// reveal puts the cursor on p. If that is off screen, it scrolls to leave margin rows above it.
func (w *window) reveal(p place, margin int) {
	w.cursor = p
	w.follow = false
	if p.Before(w.top) || !p.Before(w.move(w.top, w.height-1)) {
		w.top = w.move(p, -margin)
	}
}

// jump goes to the next prompt in a direction, 1 or -1, and reports whether there is one.
func (w *window) jump(direction int) bool {
	i := w.cursor.Item
	if direction > 0 || w.cursor.Row == 0 {
		i += direction
	}
	for ; i >= 0 && i < len(w.items); i += direction {
		if w.items[i].Prompt() {
			w.position = position{top: place{Item: i}, cursor: place{Item: i}}
			return true
		}
	}
	return false
}

// toggleFold folds or unfolds the selected block.
func (w *window) toggleFold() {
	if rows := w.rows(w.cursor.Item); w.cursor.Row < len(rows) {
		w.reveal(w.blockStart(w.cursor), 0)
		w.setFold(w.cursor.Item, rows[w.cursor.Row].block, !rows[w.cursor.Row].open)
	}
}

// restyle lays everything out again, and keeps the same blocks at the top and under the cursor.
func (w *window) restyle(to look) {
	if to == w.look {
		return
	}
	places := []*place{&w.top, &w.cursor}
	var blocks, within [2]int
	for i, p := range places {
		if w.look.theme != nil && p.Row < len(w.rows(p.Item)) {
			blocks[i], within[i] = w.rows(p.Item)[p.Row].block, p.Row-w.blockStart(*p).Row
		}
	}
	if to.tools != w.look.tools {
		clear(w.folds)
	}
	w.look = to
	for i, p := range places {
		if to.theme == nil || p.Row == 0 {
			continue
		}
		p.Row = max(0, slices.IndexFunc(w.rows(p.Item), func(r row) bool { return r.block >= blocks[i] }))
		for ; within[i] > 0 && w.sameBlock(*p, place{Item: p.Item, Row: p.Row + 1}); within[i]-- {
			p.Row++
		}
	}
}
