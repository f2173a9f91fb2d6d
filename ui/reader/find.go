package reader

import (
	"context"
	"strings"

	"pimux/sessions/transcript"
)

func (r *Reader) setQuery(text string) {
	r.stopSearch()
	to := r.look
	if to.query = nil; len(text) > transcript.MaxQuery {
		r.notice = transcript.ErrLongQuery.Error()
	} else if strings.TrimSpace(text) != "" {
		to.query = transcript.NewQuery(text)
	}
	r.options.Query = text
	r.restyle(to)
}

// showHit goes to the first match in the entry at an offset.
func (r *Reader) showHit(offset int64) {
	p := place{Item: transcript.Find(r.items, offset)}
	if r.follow = false; !r.ready(p.Item) {
		r.top, r.cursor, r.deferred = p, p, func() { r.showHit(offset) }
		return
	}
	for i, row := range r.rows(p.Item) {
		if row.match && row.from <= offset {
			p.Row = i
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
	rows := r.rows(p.Item)
	for ; p.Row >= 0 && p.Row < len(rows); p.Row += direction {
		if rows[p.Row].match {
			r.reveal(p, r.body.H/3)
			return true
		}
	}
	return false
}

// find goes to the next match from a place on, in a direction, 1 or -1, and around the end. The
// other items are searched in the background.
func (r *Reader) find(from place, direction int) {
	if r.stopSearch(); !r.ready(from.Item) {
		r.deferred = func() { r.find(from, direction) }
		return
	}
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
			i := from.Item + n*direction
			if item := s.items[(i+count)%count]; s.file.Has(item, look.query, look.hidden) {
				r.host.Deliver(ctx, func() { r.found(item, direction, i < 0 || i >= count) })
				return
			}
		}
		r.host.Deliver(ctx, func() { r.notice = "no match" })
	})
}

func (r *Reader) found(item transcript.Item, direction int, wrapped bool) {
	p := place{Item: transcript.Find(r.items, item.Offset())}
	if !r.ready(p.Item) {
		r.deferred = func() { r.found(item, direction, wrapped) }
		return
	}
	if direction < 0 {
		p.Row = len(r.rows(p.Item)) - 1
	}
	r.matchIn(p, direction)
	if r.notice = ""; wrapped {
		r.notice = "search wrapped"
	}
}
