package pane

import (
	"time"

	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/ui/base"
	"pimux/ui/copymode"
)

// A press is the last one of the left button in a pane.
type press struct {
	x, y int
	at   time.Time
}

const doubleClick = 400 * time.Millisecond

// mouse gives an event to a program that has asked for the mouse. In any other pane it scrolls or selects.
func (p *surface) mouse(m input.Mouse) {
	switch rows := base.WheelRows(m); {
	case p.entry.Modes().Mouse != vt.MouseOff && !p.showsHistory():
		p.forward(m)
		if m.Action == input.MousePress && rows == 0 {
			p.env.Drag = p.forward
		}
	case rows != 0:
		if p.showsHistory() || !p.scrollProgram(wheelMotion(rows)) {
			p.scrollHistory(rows)
		}
	case base.IsClick(m):
		last := p.lastPress
		p.lastPress = press{m.X, m.Y, p.env.Now()}
		if last.x == m.X && last.y == m.Y && p.env.Now().Sub(last.at) < doubleClick {
			p.selectWord(m)
		} else {
			p.selectFrom(m)
		}
	}
}

func wheelMotion(rows int) string {
	if rows < 0 {
		return "up"
	}
	return "down"
}

// pointAt is where the mouse is, counted from a row at the top of the pane. It may be above or below the pane.
func (p *surface) pointAt(m input.Mouse, top int) copymode.Point {
	r := base.Area(p)
	return copymode.Point{X: max(0, min(m.X-r.X, r.W-1)), Y: top + m.Y - r.Y}
}

func (p *surface) forward(m input.Mouse) {
	if screen := p.entry.Screen(); screen != nil {
		at, r := p.pointAt(m, 0), base.Area(p)
		m.X, m.Y = at.X, max(0, min(at.Y, r.H-1))+clippedRows(screen, r)
		p.entry.Send(m)
	}
}

// selectFrom selects as the mouse moves away from a press, and copies on the release.
func (p *surface) selectFrom(start input.Mouse) {
	moved := false
	p.env.Drag = func(m input.Mouse) {
		first := !moved
		moved = moved || m.X != start.X || m.Y != start.Y
		if !moved {
			return
		}
		p.withHistory(func(v *copymode.View) {
			if first {
				v.Shape = copymode.None
				v.MoveTo(p.pointAt(start, v.Top))
				v.Select(copymode.Chars)
			}
			v.MoveTo(p.pointAt(m, v.Top))
			if m.Action == input.MouseRelease {
				p.copySelection(v)
			}
		})
	}
}

// selectWord marks the word under a press, and copies it on the release.
func (p *surface) selectWord(m input.Mouse) {
	p.withHistory(func(v *copymode.View) { v.SelectWord(p.pointAt(m, v.Top)) })
	p.env.Drag = func(m input.Mouse) {
		if m.Action == input.MouseRelease {
			p.withHistory(p.copySelection)
		}
	}
}

func (p *surface) copySelection(v *copymode.View) {
	p.env.Yank(v.Text())
	v.Shape = copymode.None
	p.resumeAtEnd(v)
}
