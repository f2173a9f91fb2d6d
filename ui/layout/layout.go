// Package layout computes where the parts of the screen go. It draws nothing.
package layout

import "pimux/ui/cells"

const (
	// MinSidebar is the narrowest sidebar that still shows a name and a state.
	MinSidebar = 16
	// minFrameW fits the narrowest pty inside a frame. A frame of minFrameH clips the pty's top.
	minFrameW, minFrameH = 42, 8
)

// Spec is what the geometry depends on.
type Spec struct {
	W, H int
	// Sidebar is the wanted width of the sidebar.
	Sidebar int
	// Hidden leaves the sidebar's room to the panes. Zoom also drops the frame and the status row.
	Hidden, Zoom bool
}

// A Plan is the place of each part.
type Plan struct {
	Sidebar cells.Rect
	// Floating means that the sidebar has no room of its own, and pushes Main aside while it is in use.
	Floating bool
	// Main holds the panes with their frames.
	Main cells.Rect
	// Status is the row under Main. When zoomed it covers Main's last row.
	Status cells.Rect
	Hints  cells.Rect
	// Pane is the inside of a single frame when nothing is zoomed: the size of panes out of sight.
	Pane cells.Rect
}

// Compute lays out a screen.
func Compute(s Spec) Plan {
	side := min(max(MinSidebar, min(s.Sidebar, s.W/2, s.W-minFrameW)), s.W)
	p := Plan{
		Sidebar:  cells.Rect{W: side, H: max(0, s.H-1)},
		Floating: s.Hidden || s.W-side < minFrameW,
		Hints:    cells.Rect{Y: s.H - 1, W: s.W, H: 1},
	}
	if p.Floating {
		side = 0
	}
	p.Main = cells.Rect{X: side, W: s.W - side, H: max(0, s.H-2)}
	p.Pane = p.Main.Inset(1, 1)
	if s.Zoom {
		p.Main, p.Floating = cells.Rect{W: s.W, H: max(0, s.H-1)}, true
	}
	p.Status = cells.Rect{X: p.Main.X, Y: max(0, s.H-2), W: p.Main.W, H: 1}
	return p
}

// Capacity is the most frames that Grid can fit into r.
func Capacity(r cells.Rect) int { return max(1, r.W/minFrameW) * max(1, r.H/minFrameH) }

// Grid divides r among n frames, row by row. The frames of a short last row share its width.
func Grid(r cells.Rect, n int) []cells.Rect {
	cols, rows := 1, n
	// A column is added while frames are too low, or more than six times as wide as high.
	for cols < min(n, r.W/minFrameW) && (r.H/rows < minFrameH || r.W/cols > 6*r.H/rows) {
		cols++
		rows = (n + cols - 1) / cols
	}
	frames := make([]cells.Rect, n)
	for i := range frames {
		row, col := i/cols, i%cols
		across := min(cols, n-row*cols)
		x, w := share(r.W, col, across)
		y, h := share(r.H, row, rows)
		frames[i] = cells.Rect{X: r.X + x, Y: r.Y + y, W: w, H: h}
	}
	return frames
}

func share(total, i, n int) (start, size int) {
	start = total * i / n
	return start, total*(i+1)/n - start
}

// Split divides r in two and gives the first the share, as far as both stay usable. They lie side
// by side where there is room, and else one above the other.
func Split(r cells.Rect, share float64) (first, second cells.Rect) {
	cut := func(total, least int) int {
		least = min(least, total/2)
		return max(least, min(int(float64(total)*share+0.5), total-least))
	}
	first, second = r, r
	if r.W >= 2*minFrameW {
		first.W = cut(r.W, minFrameW)
		second.X, second.W = r.X+first.W, r.W-first.W
	} else {
		first.H = cut(r.H, minFrameH)
		second.Y, second.H = r.Y+first.H, r.H-first.H
	}
	return first, second
}
