package pane

import (
	"slices"

	"github.com/rivo/tview"

	"pimux/ui/base"
	"pimux/ui/cells"
)

// capacity is the most frames that fit into r.
func capacity(r cells.Rect) int { return max(1, r.W/MinWidth) * max(1, r.H/minHeight) }

// layOutGrid fills a layout row by row. The items of a short last row share its width.
func layOutGrid(f *tview.Flex, items []tview.Primitive) {
	r, n := base.Area(f), len(items)
	columns, rows := 1, n
	// A column is added while frames are too low, or more than six times as wide as high.
	for columns < min(n, r.W/MinWidth) && (r.H/rows < minHeight || r.W/columns > 6*r.H/rows) {
		columns++
		rows = (n + columns - 1) / columns
	}
	f.Clear().SetDirection(tview.FlexRow)
	for across := range slices.Chunk(items, columns) {
		row := base.NewFlex(tview.FlexColumn)
		for _, item := range across {
			row.AddItem(item, 0, 1, false)
		}
		f.AddItem(row, 0, 1, false)
	}
}

func sideBySide(r cells.Rect) bool { return r.W >= 2*MinWidth }

// layOutPair gives the first of two items a share of a layout, as far as both stay usable. They lie side
// by side where there is room, and else one above the other.
func layOutPair(f *tview.Flex, first, second tview.Primitive, share float64) {
	r := base.Area(f)
	direction, total, least := tview.FlexRow, r.H, minHeight
	if sideBySide(r) {
		direction, total, least = tview.FlexColumn, r.W, MinWidth
	}
	least = min(least, total/2)
	size := max(least, min(int(float64(total)*share+0.5), total-least))
	f.Clear().SetDirection(direction).AddItem(first, size, 0, false).AddItem(second, 0, 1, false)
}
