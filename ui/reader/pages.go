package reader

import (
	"fmt"
	"maps"

	"pimux/sessions/transcript"
	"pimux/ui/cells"
)

// A page is an item that has been laid out.
type page struct {
	rows []row
	// made is what the rows were made from. They are stale once that has changed.
	made recipe
	// frame is the last one that used the page.
	frame int
}

// A recipe is all that an item's rows depend on.
type recipe struct {
	file  *transcript.File
	end   int64 // an item grows when a tool's result arrives
	whole bool  // only the whole file gives the numbers of damaged lines
	look  look
	// toggles counts the changes to which of its blocks are folded.
	toggles int
}

// folds are the blocks of an item that were folded or unfolded one by one.
type folds struct {
	open    map[int]bool
	toggles int
}

const (
	// keptPages is how many pages there may be before those out of use are dropped.
	keptPages = 100
	// heavy is the size from which an item is laid out in the background.
	heavy = 256 << 10
)

func (r *Reader) recipe(item transcript.Item) recipe {
	return recipe{r.file, item.End(), r.whole, r.look, r.folds[item.Offset()].toggles}
}

// ready reports whether rows gives an item's present rows, and not a stand-in for them.
func (r *Reader) ready(i int) bool {
	return r.rows(i) == nil || r.pages[r.items[i].Offset()].made == r.recipe(r.items[i])
}

// rows lays out an item. An item whose blocks are all hidden has none. Until a heavy item is ready,
// it keeps the rows that it had, or gets one that says so.
func (r *Reader) rows(i int) []row {
	if i < 0 || i >= len(r.items) {
		return nil
	}
	item := r.items[i]
	p, want := r.pages[item.Offset()], r.recipe(item)
	if p == nil {
		p = &page{}
		r.pages[item.Offset()] = p
	}
	if p.frame = r.frame; p.made == want {
		return p.rows
	}
	open, size := r.folds[item.Offset()].open, item.End()-item.Offset()
	if size < heavy {
		p.rows, p.made = want.rows(item, open), want
		return p.rows
	}
	if !r.busy { // one at a time bounds the memory, and the frame that follows asks for the next
		r.busy, open = true, maps.Clone(open)
		r.host.Background(r.ctx, func() func() {
			rows := want.rows(item, open)
			return func() { r.busy, p.rows, p.made = false, rows, want }
		})
	}
	if p.rows == nil {
		p.rows = []row{{line: cells.Line{cells.S(fmt.Sprintf("reading %.1f MB…", float64(size)/(1<<20)), r.look.theme.Dim)}}}
	}
	return p.rows
}

func (c recipe) rows(item transcript.Item, chosen map[int]bool) (rows []row) {
	for n, b := range c.file.Read(item) {
		if b.Hidden && !c.look.hidden {
			continue
		}
		match := c.look.query != nil && c.look.query.Matches(&b)
		open, ok := chosen[n]
		if !ok {
			open = match || c.look.unfolded(b.Kind)
		}
		rows = append(rows, c.look.layout(&b, n, open, match)...)
	}
	return rows
}

// nextFrame drops the pages that the last frame did not use.
func (r *Reader) nextFrame() {
	if len(r.pages) > keptPages {
		maps.DeleteFunc(r.pages, func(_ int64, p *page) bool { return p.frame < r.frame })
	}
	r.frame++
}
