package reader

import (
	"context"
	"strings"

	"pimux/sessions/api"
	"pimux/sessions/transcript"
)

func (r *Reader) setQuery(text string) {
	to := r.look
	to.query = nil
	if len(text) > transcript.MaxQuery {
		r.notice = transcript.ErrLongQuery.Error()
	} else if strings.TrimSpace(text) != "" {
		to.query = transcript.NewQuery(text)
	}
	r.options.Query = text
	r.restyle(to)
}

// showHit goes to the first match in the entry at an offset.
func (w *window) showHit(offset int64) {
	p := place{Item: transcript.Find(w.items, offset)}
	if !w.require(p.Item) {
		return
	}
	for i, row := range w.rows(p.Item) {
		if row.match && row.from <= offset {
			p.Row = i
			if row.from == offset {
				break
			}
		}
	}
	w.position = position{top: w.move(p, -w.height/3), cursor: p}
}

// matchIn goes to the first match of an item from a row on, in a direction, and reports whether
// there is one.
func (w *window) matchIn(p place, direction int) bool {
	rows := w.rows(p.Item)
	for ; p.Row >= 0 && p.Row < len(rows); p.Row += direction {
		if rows[p.Row].match {
			w.reveal(p, w.height/3)
			return true
		}
	}
	return false
}

// find goes to the next match from a place on, in a direction, 1 or -1, and around the end. The
// server searches the other items.
func (r *Reader) find(from place, direction int) {
	r.stopSearch()
	if r.look.query == nil || !r.require(from.Item) || r.matchIn(from, direction) {
		return
	}
	var ctx context.Context
	ctx, r.stopSearch = context.WithCancel(r.ctx)
	r.notice = "searching…"
	items, args := r.items, api.FindArgs{Text: r.options.Query, Hidden: r.look.hidden}
	r.env.Background(ctx, func() func() {
		i, found, err := r.file.find(ctx, items, from.Item, direction, args)
		return func() {
			switch {
			case err != nil:
				r.notice = err.Error()
			case !found:
				r.notice = "no match"
			default:
				item, wrapped := items[(i+len(items))%len(items)], i < 0 || i >= len(items)
				r.moveWhenWhole(func() { r.showMatch(item, direction, wrapped) })
			}
		}
	})
}

func (r *Reader) showMatch(item transcript.Item, direction int, wrapped bool) {
	p := place{Item: transcript.Find(r.items, item.Offset())}
	if !r.require(p.Item) {
		return
	}
	if direction < 0 {
		p.Row = len(r.rows(p.Item)) - 1
	}
	r.matchIn(p, direction)
	r.notice = ""
	if wrapped {
		r.notice = "search wrapped"
	}
}
