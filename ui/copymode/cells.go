package copymode

import (
	"unicode"
	"unicode/utf8"
)

// The classes of characters. A word is a run of one class other than blank.
const (
	blank = iota
	letter
	punctuation
)

type cell struct{ x, width, class int }

// unpacked is a row by its columns. Motions go through it cell by cell, which a packed row would make quadratic.
type unpacked struct {
	y     int
	cells []cell
	end   int // the column of the last cell; the spaces that end a wrapped row are text
}

func (v *View) unpack(y int) *unpacked {
	row := &v.recent[y%len(v.recent)]
	if row.cells != nil && row.y == y {
		return row
	}
	*row = unpacked{y: y, cells: row.cells[:0]}
	for x, c := range v.Rows[y].Cells() {
		for range c.Width {
			row.cells = append(row.cells, cell{x, c.Width, classOf(c.Text)})
		}
		if c.Text != " " || v.Rows[y].Wrapped() {
			row.end = x
		}
	}
	return row
}

func classOf(text string) int {
	switch r, _ := utf8.DecodeRuneInString(text); {
	case unicode.IsSpace(r):
		return blank
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return letter
	}
	return punctuation
}

func (v *View) cellAt(p Point) cell {
	if cells := v.unpack(p.Y).cells; p.X >= 0 && p.X < len(cells) {
		return cells[p.X]
	}
	return cell{p.X, 1, blank}
}

// extent returns the columns of a row's first and last character.
func (v *View) extent(y int) (first, last int) {
	first = -1
	for x, c := range v.Rows[y].Cells() {
		if c.Text != " " {
			last = x
			if first < 0 {
				first = x
			}
		}
	}
	return max(0, first), last
}
