package reader

import (
	"slices"

	"pimux/sessions/transcript"
)

// A place is a row of an item. The one past the last item is the end.
type place struct{ item, row int }

func (p place) before(q place) bool { return p.item < q.item || p.item == q.item && p.row < q.row }

// A page is an item that has been laid out.
type page struct {
	end  int64 // an item grows when a tool's result arrives
	rows []row
}

type blockID struct {
	item  int64
	block int
}

// keptPages is more than any screen shows.
const keptPages = 400

// rows lays out an item. An item whose blocks are all hidden has none.
func (r *Reader) rows(i int) []row {
	if i < 0 || i >= len(r.items) {
		return nil
	}
	item := r.items[i]
	if p, ok := r.pages[item.Offset()]; ok && p.end == item.End() {
		return p.rows
	}
	if len(r.pages) >= keptPages {
		clear(r.pages)
	}
	var rows []row
	for n, b := range r.file.Read(item) {
		if b.Hidden && !r.look.hidden {
			continue
		}
		match := r.look.query != nil && r.look.query.Matches(&b)
		open, chosen := r.open[blockID{item.Offset(), n}]
		if !chosen {
			open = match || r.look.unfolded(b.Kind)
		}
		rows = append(rows, r.look.layout(&b, n, open, match)...)
	}
	r.pages[item.Offset()] = page{item.End(), rows}
	return rows
}

// move returns the row that is n rows from p, stopping at the first row and at the end.
func (r *Reader) move(p place, n int) place {
	p.item = min(p.item, len(r.items))
	p.row = min(p.row, max(0, len(r.rows(p.item))-1)) + n
	for p.row < 0 && p.item > 0 {
		p.item--
		p.row += len(r.rows(p.item))
	}
	p.row = max(p.row, 0)
	for p.item < len(r.items) && p.row >= len(r.rows(p.item)) {
		p.row -= len(r.rows(p.item))
		p.item++
	}
	if p.item == len(r.items) {
		p.row = 0
	}
	return p
}

func (r *Reader) end() place { return place{item: len(r.items)} }

// settle keeps the screen filled and the cursor on it.
func (r *Reader) settle() {
	last := r.move(r.end(), -r.body.H)
	if r.top = r.move(r.top, 0); r.follow || last.before(r.top) {
		r.top = last
	}
	bottom := r.move(r.move(r.top, r.body.H), -1)
	if r.cursor = r.move(r.cursor, 0); r.follow || bottom.before(r.cursor) {
		r.cursor = bottom
	} else if r.cursor.before(r.top) {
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
	rows := r.rows(p.item)
	return p.item == q.item && max(p.row, q.row) < len(rows) && rows[p.row].block == rows[q.row].block
}

func (r *Reader) blockStart(p place) place {
	for p.row > 0 && r.sameBlock(p, place{p.item, p.row - 1}) {
		p.row--
	}
	return p
}

// reveal puts the cursor on p. If that is off screen, it scrolls to leave margin rows above it.
func (r *Reader) reveal(p place, margin int) {
	r.cursor, r.follow = p, false
	if p.before(r.top) || !p.before(r.move(r.top, r.body.H-1)) {
		r.top = r.move(p, -margin)
	}
}

// jump goes to the next prompt in a direction, 1 or -1.
func (r *Reader) jump(direction int) {
	i := r.cursor.item
	if direction > 0 || r.cursor.row == 0 {
		i += direction
	}
	for ; i >= 0 && i < len(r.items); i += direction {
		if r.items[i].Prompt() {
			r.top, r.cursor, r.follow = place{item: i}, place{item: i}, false
			return
		}
	}
	r.notice = "no more prompts"
}

// toggle folds or unfolds the selected block.
func (r *Reader) toggle() {
	rows := r.rows(r.cursor.item)
	if r.cursor.row >= len(rows) {
		return
	}
	r.reveal(r.blockStart(r.cursor), 0)
	offset := r.items[r.cursor.item].Offset()
	r.open[blockID{offset, rows[r.cursor.row].block}] = !rows[r.cursor.row].open
	delete(r.pages, offset)
}

// restyle lays everything out again, and keeps the same blocks at the top and under the cursor.
func (r *Reader) restyle(to look) {
	if to == r.look {
		return
	}
	places := []*place{&r.top, &r.cursor}
	var blocks, within [2]int
	for i, p := range places {
		if r.look.theme != nil && p.row < len(r.rows(p.item)) {
			blocks[i], within[i] = r.rows(p.item)[p.row].block, p.row-r.blockStart(*p).row
		}
	}
	r.look = to
	clear(r.pages)
	for i, p := range places {
		if to.theme == nil || p.row == 0 {
			continue
		}
		rows := r.rows(p.item)
		p.row = max(0, slices.IndexFunc(rows, func(w row) bool { return w.block >= blocks[i] }))
		for ; within[i] > 0 && r.sameBlock(*p, place{p.item, p.row + 1}); within[i]-- {
			p.row++
		}
	}
}

// selected reads the block under the cursor again, in full.
func (r *Reader) selected() (transcript.Block, bool) {
	if rows := r.rows(r.cursor.item); r.cursor.row < len(rows) {
		if blocks := r.file.Read(r.items[r.cursor.item]); rows[r.cursor.row].block < len(blocks) {
			return blocks[rows[r.cursor.row].block], true
		}
	}
	return transcript.Block{}, false
}
