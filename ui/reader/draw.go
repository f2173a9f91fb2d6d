package reader

import (
	"cmp"
	"fmt"

	"github.com/gdamore/tcell/v2"

	"pimux/ui/cells"
)

// Draw draws the view with its frame.
func (r *Reader) Draw(s tcell.Screen, area cells.Rect) {
	th := r.host.Theme
	border := th.BorderFocus
	if r.Preview {
		border = th.Border
	}
	body := cells.Frame(s, area, border, r.options.Title, r.options.Detail).Inset(1, 0)
	if r.prompt != nil && body.H > 0 {
		body.H--
		used := cells.Put(s, body.X, body.Y+body.H, body.W, cells.Line{cells.S("find › ", th.Accent)})
		r.prompt.Draw(s, cells.Rect{X: body.X + used, Y: body.Y + body.H, W: body.W - used, H: 1}, th, true)
	}
	if body.W <= 0 || body.H <= 0 {
		return
	}
	r.body = body
	r.nextFrame()
	to := r.look
	to.theme, to.width = th, body.W
	r.restyle(to)
	if action := r.deferred; action != nil && r.whole {
		r.deferred = nil
		r.settle()
		action()
	}
	r.settle()

	if len(r.items) == 0 {
		r.drawEmpty(s)
		return
	}
	p := r.top
	for y := body.Y; y < body.Y+body.H && p != r.end(); y++ {
		row := r.rows(p.Item)[p.Row]
		cells.Put(s, body.X, y, body.W, row.line)
		if !r.Preview && !row.gap && r.sameBlock(p, r.cursor) {
			s.Put(area.X, y, "▐", th.Accent)
		}
		p = r.move(p, 1)
	}
	r.drawStatus(s, area)
}

func (r *Reader) drawEmpty(s tcell.Screen) {
	th := r.host.Theme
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
	th := r.host.Theme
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
