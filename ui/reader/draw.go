package reader

import (
	"cmp"
	"fmt"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/base"
	"pimux/ui/cells"
)

// Draw implements tview.Primitive.
func (r *Reader) Draw(s tcell.Screen) {
	th := r.env.Theme
	border := th.BorderFocus
	if r.Preview {
		border = th.Border
	}
	title, detail := r.options.Title()
	r.SetTitle(border, title, detail)
	r.body = r.Inner()
	if r.prompt != nil {
		r.prompt.Label = cells.S("find › ", th.Accent)
		r.body.H--
	}
	r.Frame.Draw(s)
	if r.body.W <= 0 || r.body.H <= 0 {
		return
	}
	r.height = r.body.H
	r.nextFrame()
	to := r.look
	to.theme, to.width = th, r.body.W
	r.restyle(to)
	r.advance()

	switch {
	case len(r.items) == 0:
		r.drawEmpty(s)
	case !r.seekingHit:
		r.drawRows(s)
		r.drawStatus(s, base.Area(r))
	}
}

func (r *Reader) drawRows(s tcell.Screen) {
	p := r.top
	for y := r.body.Y; y < r.body.Y+r.body.H && p != r.end(); y++ {
		row := r.rows(p.Item)[p.Row]
		cells.Put(s, r.body.X, y, r.body.W, row.line)
		if !r.Preview && !row.gap && r.sameBlock(p, r.cursor) {
			s.Put(base.Area(r).X, y, "▐", r.env.Theme.Accent)
		}
		p = r.move(p, 1)
	}
}

func (r *Reader) drawEmpty(s tcell.Screen) {
	th := r.env.Theme
	text := cells.S("Nothing has been said yet.", th.Dim)
	if r.problem != "" {
		text = cells.S(r.problem, th.Warning)
	} else if !r.whole {
		text.Text = ""
	}
	lines := cells.Line{text}.Wrap(r.body.W)
	box := r.body.Center(r.body.W, len(lines))
	for i, line := range lines[:box.H] {
		cells.Put(s, box.X+(box.W-line.Width())/2, box.Y+i, box.W, line)
	}
}

// drawStatus writes into the frame's lower edge.
func (r *Reader) drawStatus(s tcell.Screen, area cells.Rect) {
	th := r.env.Theme
	var left cells.Line
	if r.look.query != nil {
		left = append(left, cells.S(" /"+cells.Truncate(r.options.Query, 30)+" ", th.Accent))
	}
	if r.aside {
		left = append(left, cells.S(" on a branch that was left ", th.Warning))
	}
	if text := cmp.Or(r.notice, r.problem); text != "" {
		left = append(left, cells.S(" "+text+" ", th.Attention))
	}
	position := " end "
	if !r.follow {
		position = fmt.Sprintf(" %d%% ", r.items[min(r.cursor.Item, len(r.items)-1)].Offset()*100/r.items[len(r.items)-1].End())
	}
	y, room := area.Y+area.H-1, area.W-4-len(position)
	if room > 0 {
		cells.Put(s, area.X+2, y, room, left)
		cells.Put(s, area.X+2+room, y, len(position), cells.Line{cells.S(position, th.Dim)})
	}
}
