package ui

import (
	"time"

	"pimux/panes/input"
	"pimux/ui/copymode"
)

// pointIn is where the mouse is in a tile. It may be above or below it.
func pointIn(t tile, m input.Mouse) copymode.Point {
	return copymode.Point{X: max(0, min(m.X-t.inner.X, t.inner.W-1)), Y: m.Y - t.inner.Y}
}

// selectFrom selects as the mouse moves away from a press, and copies on the release.
func (a *app) selectFrom(t tile, press input.Mouse) dragFunc {
	moveTo := func(v *copymode.View, m input.Mouse) {
		p := pointIn(t, m)
		v.MoveTo(copymode.Point{X: p.X, Y: v.Top + p.Y})
	}
	moved := false
	return func(m input.Mouse) {
		first := !moved
		if moved = moved || m.X != press.X || m.Y != press.Y; !moved {
			return
		}
		a.withHistory(t.entry, func(v *copymode.View) {
			if first {
				v.Shape = copymode.None
				moveTo(v, press)
				v.Select(copymode.Chars)
			}
			if moveTo(v, m); m.Action != input.MouseRelease {
				return
			}
			a.copySelection(v)
		})
	}
}

func (a *app) copySelection(v *copymode.View) {
	a.copyText(v.Text())
	if v.Shape = copymode.None; v.Below() == 0 && a.copier() == nil {
		a.history = nil
	}
}

// A click is the last press in a pane.
type click struct {
	x, y int
	at   time.Time
}

// repeats notes a press, and reports whether it makes a double click.
func (c *click) repeats(m input.Mouse, now time.Time) bool {
	last := *c
	*c = click{m.X, m.Y, now}
	return last.x == m.X && last.y == m.Y && now.Sub(last.at) < 400*time.Millisecond
}

// selectWord marks the word under a press, and copies it on the release.
func (a *app) selectWord(t tile, m input.Mouse) {
	a.withHistory(t.entry, func(v *copymode.View) {
		p := pointIn(t, m)
		v.SelectWord(copymode.Point{X: p.X, Y: v.Top + p.Y})
	})
	a.drag = func(m input.Mouse) {
		if m.Action == input.MouseRelease {
			a.withHistory(t.entry, a.copySelection)
		}
	}
}
