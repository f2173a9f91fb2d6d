package diagram

import (
	"slices"
	"strings"
)

// The directions in which a line leaves a cell.
const (
	up = 1 << iota
	down
	left
	right
)

// A bus is the horizontal line that joins a set of parents to the vertices that follow exactly them.
type bus struct {
	parents, children []*vertex
	from, to, row     int
}

// connect draws the edges into a stage. The last row holds the arrowheads.
func connect(stage []*vertex, width int) ([]string, bool) {
	buses, height := busesInto(stage)
	grid := make([][]uint8, height+1)
	for y := range grid {
		grid[y] = make([]uint8, width)
	}
	stem := func(x, from, to int) {
		for y := from; y < to; y++ {
			grid[y][x] |= down
			grid[y+1][x] |= up
		}
	}
	for _, b := range buses {
		for _, p := range b.parents {
			grid[0][p.x] |= up
			stem(p.x, 0, b.row)
		}
		for _, c := range b.children {
			stem(c.x, b.row, height)
			for _, other := range buses {
				if other != b && other.row >= b.row && hasColumn(other.parents, c.x) && !hasColumn(b.parents, c.x) {
					return nil, false
				}
			}
		}
	}
	for _, b := range buses {
		for x := b.from; x <= b.to; x++ {
			// A stem that only crosses the bus passes over it.
			if grid[b.row][x] != 0 && !hasColumn(b.parents, x) && !hasColumn(b.children, x) {
				continue
			}
			if x > b.from {
				grid[b.row][x] |= left
			}
			if x < b.to {
				grid[b.row][x] |= right
			}
		}
	}
	glyphs := []rune(" │││─╯╮┤─╰╭├─┴┬┼")
	var rows []string
	for y, bits := range grid {
		row := make([]rune, width)
		for x, b := range bits {
			row[x] = glyphs[b]
		}
		for _, v := range stage {
			if y == height && v.node != nil {
				row[v.x] = '▼'
			}
		}
		rows = append(rows, strings.TrimRight(string(row), " "))
	}
	if !slices.ContainsFunc(buses, func(b *bus) bool { return b.from != b.to }) {
		return rows[height:], true
	}
	return rows, true
}

// busesInto gives buses that overlap rows of their own, and returns the number of rows.
func busesInto(stage []*vertex) (buses []*bus, height int) {
	for _, v := range stage {
		i := slices.IndexFunc(buses, func(b *bus) bool { return sameSet(b.parents, v.parents) })
		if i < 0 {
			i = len(buses)
			buses = append(buses, &bus{parents: v.parents, from: v.x, to: v.x})
		}
		buses[i].children = append(buses[i].children, v)
	}
	for i, b := range buses {
		for _, v := range slices.Concat(b.parents, b.children) {
			b.from, b.to = min(b.from, v.x), max(b.to, v.x)
		}
		for slices.ContainsFunc(buses[:i], func(o *bus) bool { return o.row == b.row && o.from <= b.to && b.from <= o.to }) {
			b.row++
		}
		height = max(height, b.row+1)
	}
	return buses, height
}

func hasColumn(vertices []*vertex, x int) bool {
	return slices.ContainsFunc(vertices, func(v *vertex) bool { return v.x == x })
}
