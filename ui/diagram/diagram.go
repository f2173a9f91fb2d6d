// Package diagram draws a task graph as lines of text: boxes and arrows where they fit, and
// otherwise a list of stages.
package diagram

import (
	"math/big"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/cells"
)

// A Node is one task.
type Node struct {
	ID    string
	After []string
	// Title names the task, and Detail gives its state.
	Title, Detail cells.Line
	Border        tcell.Style
}

// Draw returns the picture, no wider than width. Edges that others imply are left out.
func Draw(nodes []Node, width int, edge tcell.Style) []cells.Line {
	if lines, ok := boxes(stagesOf(nodes), width, edge); ok {
		return lines
	}
	return list(stagesOf(nodes), width, edge)
}

// A vertex is a node in its stage, or without one a point where an edge passes through a stage.
type vertex struct {
	node    *Node
	parents []*vertex
	bit     int
	stage   int
	x       int
}

// stagesOf puts each node one stage after the last of those it follows.
func stagesOf(nodes []Node) [][]*vertex {
	byID := map[string]*vertex{}
	for i := range nodes {
		byID[nodes[i].ID] = &vertex{node: &nodes[i], bit: i}
	}
	// Each set of ancestors has a bit for each node.
	ancestors := map[*vertex]*big.Int{}
	var place func(v *vertex)
	place = func(v *vertex) {
		if ancestors[v] != nil {
			return
		}
		above := new(big.Int)
		ancestors[v] = above
		for _, id := range v.node.After {
			if p := byID[id]; p != nil && p != v && !slices.Contains(v.parents, p) {
				place(p)
				v.parents = append(v.parents, p)
				v.stage = max(v.stage, p.stage+1)
				above.Or(above, ancestors[p])
			}
		}
		v.parents = slices.DeleteFunc(v.parents, func(p *vertex) bool { return above.Bit(p.bit) == 1 })
		for _, p := range v.parents {
			above.SetBit(above, p.bit, 1)
		}
	}
	var stages [][]*vertex
	for _, n := range nodes {
		v := byID[n.ID]
		place(v)
		for len(stages) <= v.stage {
			stages = append(stages, nil)
		}
		stages[v.stage] = append(stages[v.stage], v)
	}
	return stages
}

// list gives each task a line, and names what it follows unless that is the whole stage above.
func list(stages [][]*vertex, width int, edge tcell.Style) []cells.Line {
	titleW := 0
	for _, v := range slices.Concat(stages...) {
		titleW = max(titleW, min(v.node.Title.Width(), width/2))
	}
	var lines []cells.Line
	for i, stage := range stages {
		if i > 0 {
			lines = append(lines, cells.Line{cells.S("▼", edge)})
		}
		for j, v := range stage {
			rail := "│ "
			switch {
			case len(stage) == 1:
				rail = "─ "
			case j == 0:
				rail = "╭ "
			case j == len(stage)-1:
				rail = "╰ "
			}
			title := v.node.Title.Truncate(titleW).Pad(titleW+2, edge)
			line := slices.Concat(cells.Line{cells.S(rail, edge)}, title, v.node.Detail)
			if i > 0 && !sameSet(v.parents, stages[i-1]) {
				var ids []string
				for _, p := range v.parents {
					ids = append(ids, p.node.ID)
				}
				line = append(line, cells.S("  after "+strings.Join(ids, ", "), edge))
			}
			lines = append(lines, line.Truncate(width))
		}
	}
	return lines
}

func sameSet(a, b []*vertex) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(v *vertex) bool { return !slices.Contains(b, v) })
}
