package layout

import (
	"testing"

	"pimux/ui/cells"
)

func TestHiddenPanesKeepTheirSizeThroughAZoom(t *testing.T) {
	spec := Spec{W: 80, H: 24, Sidebar: 28}
	plain := Compute(spec)
	spec.Zoom = true
	zoomed := Compute(spec)
	if want := (cells.Rect{X: 29, Y: 1, W: 50, H: 20}); plain.Pane != want || zoomed.Pane != want {
		t.Errorf("pane is %v, and %v when zoomed; want %v", plain.Pane, zoomed.Pane, want)
	}
	if want := (cells.Rect{W: 80, H: 23}); zoomed.Main != want {
		t.Errorf("zoomed to %v, want %v", zoomed.Main, want)
	}
}

func TestSidebarFloatsOnANarrowScreen(t *testing.T) {
	p := Compute(Spec{W: 50, H: 10, Sidebar: 28})
	if !p.Floating || p.Main.W != 50 || p.Sidebar.W != MinSidebar {
		t.Errorf("got %+v", p)
	}
}

func covered(t *testing.T, area cells.Rect, frames ...cells.Rect) {
	t.Helper()
	sum := 0
	for i, f := range frames {
		sum += f.W * f.H
		if f.W < minFrameW || f.H < minFrameH || !area.Contains(f.X, f.Y) || !area.Contains(f.X+f.W-1, f.Y+f.H-1) {
			t.Fatalf("frame %v of %d does not suit %v", f, len(frames), area)
		}
		for _, g := range frames[:i] {
			if f.X < g.X+g.W && g.X < f.X+f.W && f.Y < g.Y+g.H && g.Y < f.Y+f.H {
				t.Fatalf("%v overlaps %v", f, g)
			}
		}
	}
	if sum != area.W*area.H {
		t.Fatalf("%v leave gaps in %v", frames, area)
	}
}

func TestFramesTileTheArea(t *testing.T) {
	for w := minFrameW; w < 300; w += 13 {
		for h := 2 * minFrameH; h < 80; h += 7 {
			area := cells.Rect{X: 28, W: w, H: h}
			for n := 1; n <= Capacity(area); n++ {
				covered(t, area, Grid(area, n)...)
			}
			for _, share := range []float64{0, 0.5, 0.7, 1} {
				first, second := Split(area, share)
				covered(t, area, first, second)
			}
		}
	}
}
