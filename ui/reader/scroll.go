package reader

import (
	"slices"

	"pimux/ui/flow"
)

type place = flow.Place

func (r *Reader) move(p place, n int) place { return flow.Move(p, n, len(r.items), r.rows) }
func (r *Reader) end() place                { return place{Item: len(r.items)} }

// settle keeps the screen filled and the cursor on it.
func (r *Reader) settle() {
	last := r.move(r.end(), -r.body.H)
	if r.top = r.move(r.top, 0); r.follow || last.Before(r.top) {
		r.top = last
	}
	bottom := r.move(r.move(r.top, r.body.H), -1)
	if r.cursor = r.move(r.cursor, 0); r.follow || bottom.Before(r.cursor) {
		r.cursor = bottom
	} else if r.cursor.Before(r.top) {
		r.cursor = r.top
	}
}

// scroll moves the text by n rows. Where it can move no further, the selection moves instead.
func (r *Reader) scroll(n int) {
	from := r.top
	r.top, r.follow = r.move(r.top, n), false
	if r.settle(); r.top == from {
		r.step(max(-1, min(n, 1)))
	} else if n > 0 && r.top == r.move(r.end(), -r.body.H) {
		r.follow = true
	}
}

// step selects the next block in a direction, 1 or -1. Past the last one, the view follows again.
func (r *Reader) step(direction int) {
	p := r.blockStart(r.cursor)
	if direction < 0 {
		p = r.blockStart(r.move(p, -1))
	}
	for from := p; direction > 0 && p != r.end() && r.sameBlock(p, from); {
		p = r.move(p, 1)
	}
	if p == r.end() {
		r.follow = true
		return
	}
	r.reveal(p, r.body.H/3)
}

func (r *Reader) sameBlock(p, q place) bool {
	rows := r.rows(p.Item)
	return p.Item == q.Item && max(p.Row, q.Row) < len(rows) && rows[p.Row].block == rows[q.Row].block
}

func (r *Reader) blockStart(p place) place {
	for p.Row > 0 && r.sameBlock(p, place{Item: p.Item, Row: p.Row - 1}) {
		p.Row--
	}
	return p
}

// reveal puts the cursor on p. If that is off screen, it scrolls to leave margin rows above it.
func (r *Reader) reveal(p place, margin int) {
	r.cursor, r.follow = p, false
	if p.Before(r.top) || !p.Before(r.move(r.top, r.body.H-1)) {
		r.top = r.move(p, -margin)
	}
}

// jump goes to the next prompt in a direction, 1 or -1.
func (r *Reader) jump(direction int) {
	i := r.cursor.Item
	if direction > 0 || r.cursor.Row == 0 {
		i += direction
	}
	for ; i >= 0 && i < len(r.items); i += direction {
		if r.items[i].Prompt() {
			r.top, r.cursor, r.follow = place{Item: i}, place{Item: i}, false
			return
		}
	}
	r.notice = "no more prompts"
}

// toggle folds or unfolds the selected block.
func (r *Reader) toggle() {
	rows := r.rows(r.cursor.Item)
	if r.cursor.Row >= len(rows) {
		return
	}
	r.reveal(r.blockStart(r.cursor), 0)
	offset, row := r.items[r.cursor.Item].Offset(), rows[r.cursor.Row]
	f := r.folds[offset]
	if f.toggles++; f.open == nil {
		f.open = map[int]bool{}
	}
	f.open[row.block], r.folds[offset] = !row.open, f
}

// restyle lays everything out again, and keeps the same blocks at the top and under the cursor.
func (r *Reader) restyle(to look) {
	if to == r.look {
		return
	}
	places := []*place{&r.top, &r.cursor}
	var blocks, within [2]int
	for i, p := range places {
		if r.look.theme != nil && p.Row < len(r.rows(p.Item)) {
			blocks[i], within[i] = r.rows(p.Item)[p.Row].block, p.Row-r.blockStart(*p).Row
		}
	}
	if to.tools != r.look.tools {
		clear(r.folds)
	}
	r.look = to
	for i, p := range places {
		if to.theme == nil || p.Row == 0 {
			continue
		}
		rows := r.rows(p.Item)
		p.Row = max(0, slices.IndexFunc(rows, func(w row) bool { return w.block >= blocks[i] }))
		for ; within[i] > 0 && r.sameBlock(*p, place{Item: p.Item, Row: p.Row + 1}); within[i]-- {
			p.Row++
		}
	}
}
