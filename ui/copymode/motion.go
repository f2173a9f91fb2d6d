package copymode

// Move performs a motion, named as in the key map's copy mode. It ignores other names.
func (v *View) Move(motion string) {
	p := v.Cursor
	switch motion {
	case "left":
		p.X = v.cellAt(Point{v.cellAt(p).x - 1, p.Y}).x
	case "right":
		c := v.cellAt(p)
		p.X = c.x + c.width
	case "up":
		p.Y--
	case "down":
		p.Y++
	case "line_start":
		p.X = 0
	case "line_text":
		p.X, _ = v.extent(p.Y)
	case "line_end":
		_, p.X = v.extent(p.Y)
	case "word_next":
		p = v.seek(p, 1, -1)
	case "word_previous":
		p = v.seek(p, -1, -1)
	case "word_end":
		p = v.seek(p, 1, 1)
	case "top":
		p = Point{}
	case "bottom":
		p = Point{0, len(v.Rows) - 1}
	case "page_up":
		p = v.page(-v.height)
	case "page_down":
		p = v.page(v.height)
	case "half_up":
		p = v.page(-v.height / 2)
	case "half_down":
		p = v.page(v.height / 2)
	}
	v.MoveTo(p)
}

// SelectWord selects all between the blanks around p, so that a path or an address is one word.
func (v *View) SelectWord(p Point) {
	v.MoveTo(p)
	edge := func(dir int) Point {
		at := Point{v.cellAt(v.Cursor).x, v.Cursor.Y}
		for v.cellAt(at).class != blank {
			next, ok := v.step(at, dir)
			if !ok || v.cellAt(next).class == blank || next.Y != at.Y && !v.Rows[min(at.Y, next.Y)].Wrapped() {
				break
			}
			at = next
		}
		return at
	}
	v.Shape = Chars
	v.anchor, v.Cursor = edge(-1), edge(1)
}

func (v *View) page(n int) Point {
	p := Point{v.Cursor.X, v.Cursor.Y + n}
	v.Scroll(n)
	return p
}

// step returns the cell beside p, going on into the next row. It fails at either end of the rows.
func (v *View) step(p Point, dir int) (Point, bool) {
	c := v.cellAt(p)
	switch {
	case dir > 0 && c.x < v.unpack(p.Y).end:
		return Point{c.x + c.width, p.Y}, true
	case dir > 0:
		return Point{0, p.Y + 1}, p.Y+1 < len(v.Rows)
	case c.x > 0:
		return Point{v.cellAt(Point{c.x - 1, p.Y}).x, p.Y}, true
	case p.Y == 0:
		return p, false
	}
	return Point{v.unpack(p.Y - 1).end, p.Y - 1}, true
}

// seek goes in dir to the next cell that is a word's start (side -1) or end (side 1).
func (v *View) seek(from Point, dir, side int) Point {
	for p, ok := v.step(from, dir); ok; p, ok = v.step(p, dir) {
		class := v.cellAt(p).class
		if class == blank {
			continue
		}
		q, ok := v.step(p, side)
		if !ok || v.cellAt(q).class != class || q.Y != p.Y && !v.Rows[min(p.Y, q.Y)].Wrapped() {
			return p
		}
	}
	return from
}
