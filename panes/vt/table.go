package vt

import "slices"

const (
	maxTable   = 8192
	tableSlack = 512 // additions between two collections
)

// table numbers the strings that do not fit in a cell: clusters, and extras (an underline colour
// and a link, packed as in a Row). Number 0 stands for none.
type table struct {
	items []string
	index map[string]uint32
	added int // since the last collection
}

// add returns the number of s, or 0 if the table is full.
func (tb *table) add(s string) uint32 {
	if tb.index == nil {
		tb.items, tb.index = []string{""}, map[string]uint32{}
	}
	n := tb.index[s]
	if n == 0 && len(tb.items) < maxTable {
		n = uint32(len(tb.items))
		tb.items, tb.index[s] = append(tb.items, s), n
	}
	return n
}

// restart empties the table, and returns a function that adds an old entry again and gives its new number.
func (tb *table) restart() func(old uint32) uint32 {
	items, numbers := tb.items, make([]uint32, len(tb.items))
	*tb = table{}
	return func(old uint32) uint32 {
		if numbers[old] == 0 {
			numbers[old] = tb.add(items[old])
		}
		return numbers[old]
	}
}

// intern is add for one of t's tables. It may renumber every cell and the pen.
func (t *Terminal) intern(tb *table, b []byte) uint32 {
	if n, ok := tb.index[string(b)]; ok {
		return n
	}
	tb.added++
	if tb.added > tableSlack {
		t.collect()
	}
	return tb.add(string(b))
}

// collect rebuilds the tables from what is still on a screen.
func (t *Terminal) collect() {
	cluster, extra := t.clusters.restart(), t.extras.restart()
	renumber := func(c *cell) {
		if c.ch&chCluster != 0 {
			c.ch = c.ch&^chMask | cluster(c.ch&chMask)
		}
		if n := c.look >> 16; n != 0 {
			c.look = c.look&0xffff | extra(n)<<16
		}
	}
	renumber(&t.pen)
	for _, l := range slices.Concat(t.main.lines, t.alt.lines) {
		for x := range l.cells {
			renumber(&l.cells[x])
		}
	}
}
