package diagram

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/cells"
)

const (
	minBox, maxBox = 17, 33
	gap            = 1
)

// boxes draws the stages from the top down. It fails if one is too wide, or if two edges would
// share a line and so read as one.
func boxes(stages [][]*vertex, width int, edge tcell.Style) ([]cells.Line, bool) {
	boxW := minBox
	for _, v := range slices.Concat(stages...) {
		boxW = max(boxW, min(maxBox, max(v.node.Title.Width()+6, v.node.Detail.Width()+4)|1))
	}
	if !addPassages(stages) {
		return nil, false
	}
	for slices.ContainsFunc(stages, func(s []*vertex) bool { return span(s, boxW) > width }) {
		boxW -= 2
		if boxW < minBox {
			return nil, false
		}
	}
	var lines []cells.Line
	feeds := map[*vertex]bool{}
	for _, v := range slices.Concat(stages...) {
		for _, p := range v.parents {
			feeds[p] = true
		}
	}
	for i, stage := range stages {
		slices.SortStableFunc(stage, func(a, b *vertex) int { return cmp.Compare(a.pull(), b.pull()) })
		x := (width - span(stage, boxW)) / 2
		for _, v := range stage {
			v.x = x + v.width(boxW)/2
			x += v.width(boxW) + gap
		}
		if i > 0 {
			rows, ok := connect(stage, width)
			if !ok {
				return nil, false
			}
			for _, row := range rows {
				lines = append(lines, cells.Line{cells.S(row, edge)})
			}
		}
		var rows [3]cells.Line
		for _, v := range stage {
			for y, part := range v.box(boxW, feeds[v], edge) {
				rows[y] = append(rows[y].Pad(v.x-v.width(boxW)/2, edge), part...)
			}
		}
		lines = append(lines, rows[:]...)
	}
	return lines, true
}

// addPassages makes every edge join neighbouring stages. It fails on a cycle, which a damaged
// state file may hold.
func addPassages(stages [][]*vertex) bool {
	next := map[*vertex]*vertex{}
	for _, v := range slices.Concat(stages...) {
		for i, p := range v.parents {
			if p.stage >= v.stage {
				return false
			}
			for ; p.stage < v.stage-1; p = next[p] {
				if next[p] == nil {
					next[p] = &vertex{parents: []*vertex{p}, stage: p.stage + 1}
					stages[p.stage+1] = append(stages[p.stage+1], next[p])
				}
			}
			v.parents[i] = p
		}
	}
	return true
}

func (v *vertex) width(boxW int) int {
	if v.node == nil {
		return 1
	}
	return boxW
}

func span(stage []*vertex, boxW int) int {
	total := -gap
	for _, v := range stage {
		total += v.width(boxW) + gap
	}
	return total
}

// pull is the mean column of the vertex's parents.
func (v *vertex) pull() int {
	sum := 0
	for _, p := range v.parents {
		sum += p.x
	}
	return sum / max(1, len(v.parents))
}

func (v *vertex) box(w int, feeds bool, edge tcell.Style) [3]cells.Line {
	if v.node == nil {
		bar := cells.Line{cells.S("│", edge)}
		return [3]cells.Line{bar, bar, bar}
	}
	border := func(text string) cells.Line { return cells.Line{cells.S(text, v.node.Border)} }
	title := v.node.Title.Truncate(w - 4)
	half, stem := strings.Repeat("─", w/2-1), "─"
	if feeds {
		stem = "┬"
	}
	return [3]cells.Line{
		slices.Concat(border("╭ "), title, border(" "+strings.Repeat("─", w-4-title.Width())+"╮")),
		slices.Concat(border("│ "), v.node.Detail.Truncate(w-4).Pad(w-4, edge), border(" │")),
		border("╰" + half + stem + half + "╯"),
	}
}
