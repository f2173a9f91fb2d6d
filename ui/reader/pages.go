package reader

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"pimux/sessions/transcript"
	"pimux/ui/base"
	"pimux/ui/cells"
)

// pages gives the rows of a conversation's items. It reads and lays out only those that are asked for.
type pages struct {
	outline
	look look
	// missed is set whenever rows gives a stand-in for an item that has not been read yet.
	missed bool

	env  *base.Env
	ctx  context.Context
	file file

	// byOffset and folds are by their items' offsets.
	byOffset map[int64]*page
	folds    map[int64]folds
	frame    int
	wanted   batch
	// One batch is read at a time, and one heavy item, which bounds the memory.
	reading, readingHeavy bool
}

// A page is an item that has been read or laid out.
type page struct {
	blocks []transcript.Block
	read   version
	rows   []row
	// made is what the rows were made from. They are stale once that has changed.
	made recipe
	// frame is the last one that used the page.
	frame int
}

// A version is all that an item's blocks depend on.
type version struct {
	generation int
	end        int64 // an item grows when a tool's result arrives
	numbered   bool  // only the whole file gives the numbers of damaged lines
}

// A recipe is all that an item's rows depend on.
type recipe struct {
	version
	look look
	// toggles counts the changes to which of its blocks are folded.
	toggles int
}

// folds are the blocks of an item that were folded or unfolded one by one.
type folds struct {
	open    map[int]bool
	toggles int
}

// keptPages is how many pages there may be before those out of use are dropped.
const keptPages = 100

func (o *outline) version(item transcript.Item) version {
	return version{o.generation, item.End(), o.whole && item.Damaged()}
}

func (ps *pages) recipe(item transcript.Item) recipe {
	return recipe{ps.version(item), ps.look, ps.folds[item.Offset()].toggles}
}

func (ps *pages) page(item transcript.Item) *page {
	p := ps.byOffset[item.Offset()]
	if p == nil {
		p = &page{}
		ps.byOffset[item.Offset()] = p
	}
	p.frame = ps.frame
	return p
}

// store keeps the blocks that were read for items of an outline.
func (ps *pages) store(from outline, items []transcript.Item, blocks [][]transcript.Block) {
	for i, item := range items {
		p := ps.page(item)
		p.blocks, p.read = blocks[i], from.version(item)
	}
}

// require sets missed unless an item's rows are its present ones, even for a heavy one, and reports whether they are.
func (ps *pages) require(i int) (ready bool) {
	ready = ps.rows(i) == nil || ps.page(ps.items[i]).made == ps.recipe(ps.items[i])
	ps.missed = ps.missed || !ready
	return ready
}

// rows lays out an item. An item whose blocks are all hidden has none. Until an item is ready, it keeps
// the rows that it had, or gets one as a stand-in.
func (ps *pages) rows(i int) []row {
	if i < 0 || i >= len(ps.items) {
		return nil
	}
	item := ps.items[i]
	p, want := ps.page(item), ps.recipe(item)
	var standIn cells.Line
	switch {
	case p.made == want:
		return p.rows
	case isHeavy(item):
		ps.layOutHeavy(item, p)
		standIn = cells.Line{cells.S(fmt.Sprintf("reading %.1f MB…", float64(size(item))/(1<<20)), ps.look.theme.Dim)}
	case p.read == want.version:
		p.rows, p.made = want.look.rows(p.blocks, ps.folds[item.Offset()].open), want
		return p.rows
	default:
		ps.missed = true
		if !slices.ContainsFunc(ps.wanted.items, func(other transcript.Item) bool { return other.Offset() == item.Offset() }) {
			ps.wanted.add(item)
		}
	}
	if p.rows == nil {
		return []row{{line: standIn}}
	}
	return p.rows
}

// layOutHeavy keeps no blocks, which may have many megabytes. The frame that follows asks for the next heavy item.
func (ps *pages) layOutHeavy(item transcript.Item, p *page) {
	if ps.readingHeavy {
		return
	}
	ps.readingHeavy = true
	want, open := ps.recipe(item), maps.Clone(ps.folds[item.Offset()].open)
	ps.env.Background(ps.ctx, func() func() {
		rows := want.look.rows(ps.file.read(ps.ctx, item)[0], open)
		return func() {
			ps.readingHeavy = false
			p.rows, p.made = rows, want
		}
	})
}

// readWanted fetches the first of the items that were missed. The frame that follows misses the others again.
func (ps *pages) readWanted() {
	items, from := ps.wanted.items, ps.outline
	ps.wanted = batch{}
	if ps.reading || len(items) == 0 {
		return
	}
	ps.reading = true
	ps.env.Background(ps.ctx, func() func() {
		blocks := ps.file.read(ps.ctx, items...)
		return func() {
			ps.reading = false
			ps.store(from, items, blocks)
		}
	})
}

func (ps *pages) setFold(i, block int, open bool) {
	f := ps.folds[ps.items[i].Offset()]
	if f.open == nil {
		f.open = map[int]bool{}
	}
	f.open[block] = open
	f.toggles++
	ps.folds[ps.items[i].Offset()] = f
}

// nextFrame drops the pages that the last frame did not use.
func (ps *pages) nextFrame() {
	if len(ps.byOffset) > keptPages {
		maps.DeleteFunc(ps.byOffset, func(_ int64, p *page) bool { return p.frame < ps.frame })
	}
	ps.frame++
}

// rows lays out the blocks of an item. chosen has those that were folded or unfolded one by one.
func (l look) rows(blocks []transcript.Block, chosen map[int]bool) (rows []row) {
	for n, b := range blocks {
		if b.Hidden && !l.hidden {
			continue
		}
		match := l.query != nil && l.query.Matches(&b)
		open, ok := chosen[n]
		if !ok {
			open = match || l.unfolded(b.Kind)
		}
		rows = append(rows, l.layout(&b, n, open, match)...)
	}
	return rows
}
