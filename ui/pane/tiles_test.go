package pane

import (
	"testing"

	"github.com/rivo/tview"

	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/term"
)

// areas returns where a layout puts n items.
func areas(area cells.Rect, n int, layOut func(*tview.Flex, []tview.Primitive)) (frames []cells.Rect) {
	f, items := base.NewFlex(tview.FlexRow), make([]tview.Primitive, n)
	for i := range items {
		items[i] = base.NewBox()
	}
	base.SetArea(f, area)
	layOut(f, items)
	f.Draw(term.NewSim(0, 0))
	for _, item := range items {
		frames = append(frames, base.Area(item))
	}
	return frames
}

func covered(t *testing.T, area cells.Rect, frames ...cells.Rect) {
	t.Helper()
	sum := 0
	for i, f := range frames {
		sum += f.W * f.H
		if f.W < MinWidth || f.H < minHeight || !area.Contains(f.X, f.Y) || !area.Contains(f.X+f.W-1, f.Y+f.H-1) {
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
	for w := MinWidth; w < 300; w += 13 {
		for h := 2 * minHeight; h < 80; h += 7 {
			area := cells.Rect{X: 28, W: w, H: h}
			for n := 1; n <= capacity(area); n++ {
				covered(t, area, areas(area, n, layOutGrid)...)
			}
			for _, share := range []float64{0, 0.5, 0.7, 1} {
				pair := func(f *tview.Flex, items []tview.Primitive) { layOutPair(f, items[0], items[1], share) }
				covered(t, area, areas(area, 2, pair)...)
			}
		}
	}
}
