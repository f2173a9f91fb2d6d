package reader

import (
	"context"
	"strings"

	"pimux/sessions/transcript"
)

func (r *Reader) setQuery(text string) {
	r.stopSearch()
	to := r.look
	if to.query = nil; strings.TrimSpace(text) != "" {
		to.query = transcript.NewQuery(text)
	}
	r.options.Query = text
	r.restyle(to)
}

// showHit goes to the first match in the entry at an offset.
func (r *Reader) showHit(offset int64) {
	p := place{item: transcript.Find(r.items, offset)}
	for i, row := range r.rows(p.item) {
		if row.match && row.from <= offset {
			p.row = i
			if row.from == offset {
				break
			}
		}
	}
	r.top, r.cursor = r.move(p, -r.body.H/3), p
}

// matchIn goes to the first match of an item from a row on, in a direction, and reports whether
// there is one.
func (r *Reader) matchIn(p place, direction int) bool {
	rows := r.rows(p.item)
	for ; p.row >= 0 && p.row < len(rows); p.row += direction {
		if rows[p.row].match {
			r.reveal(p, r.body.H/3)
			return true
		}
	}
	return false
}

// find goes to the next match from a place on, in a direction, 1 or -1, and around the end. The
// other items are searched in the background.
func (r *Reader) find(from place, direction int) {
	r.stopSearch()
	if r.look.query == nil || r.matchIn(from, direction) {
		return
	}
	var ctx context.Context
	ctx, r.stopSearch = context.WithCancel(r.ctx)
	r.notice = "searching…"
	s, look := r.source, r.look
	r.host.Go(func() {
		count := len(s.items)
		for n := 1; n <= count && ctx.Err() == nil; n++ {
			i := from.item + n*direction
			if item := s.items[(i+count)%count]; s.file.Has(item, look.query, look.hidden) {
				r.post(ctx, func() { r.found(item, direction, i < 0 || i >= count) })
				return
			}
		}
		r.post(ctx, func() { r.notice = "no match" })
	})
}

func (r *Reader) found(item transcript.Item, direction int, wrapped bool) {
	p := place{item: transcript.Find(r.items, item.Offset())}
	if direction < 0 {
		p.row = len(r.rows(p.item)) - 1
	}
	r.matchIn(p, direction)
	if r.notice = ""; wrapped {
		r.notice = "search wrapped"
	}
}
