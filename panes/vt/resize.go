package vt

import "unicode/utf8"

// Resize changes the size. The main screen is wrapped anew, and the alternate screen, which its
// program will redraw, is cut. The scrollback is wrapped only when a Snapshot asks for it, so a
// resize costs the same however much of it there is.
func (t *Terminal) Resize(cols, rows int) {
	oldCols, oldRows, top, bottom := t.cols, t.rows, t.top, t.bottom
	t.setSize(cols, rows)
	if t.cols == oldCols && t.rows == oldRows {
		t.top, t.bottom = top, bottom
		return
	}
	t.resized = t.resized || t.cols != oldCols
	main, alt := t.packLines(t.main.lines), t.packLines(t.alt.lines)
	cur, noWrap, insert := t.cursor, t.noWrap, t.insert
	t.noWrap, t.insert = false, false

	onMain, useAlt := &cur, t.grid == &t.alt
	if useAlt {
		onMain = &t.main.saved
	}
	t.grid, t.main.lines, t.alt.lines = &t.main, t.newLines(), nil
	onMain.x, onMain.y = t.reflow(main, onMain.x, min(onMain.y, oldRows-1))
	if useAlt {
		t.grid, t.alt.lines = &t.alt, t.newLines()
		for y, r := range alt[:min(len(alt), t.rows)] {
			t.x, t.y = 0, y
			for x, c := range r.Cells() {
				if x+c.Width <= t.cols {
					t.putCell(c)
				}
			}
		}
		cur.x = min(cur.x, t.cols-1)
	}
	t.noWrap, t.insert = noWrap, insert
	t.restoreCursor(cur)
}

// reflow prints rows on the blank main screen, and returns where the place (x, y) in them ends up.
func (t *Terminal) reflow(rows []Row, x, y int) (newX, newY int) {
	end := len(rows)
	for end > y+1 && rows[end-1] == "" {
		end--
	}
	if end == len(rows) {
		// A full screen stays full: scrollback comes down into the room that a larger size makes.
		above := t.history.pop(2 * t.rows)
		rows, y, end = append(above, rows...), y+len(above), end+len(above)
	}
	t.x, t.y = 0, 0
	var mark *line // the cursor's, which is followed as it scrolls
	for i, r := range rows[:end] {
		width := 0
		for col, c := range r.Cells() {
			if t.x+c.Width > t.cols && t.wouldLose(mark) {
				return newX, 0
			}
			t.putCell(c)
			if width = col + c.Width; i == y && col <= x && x < width {
				newX, mark = t.x-c.Width, t.lines[t.y]
			}
		}
		if i == y && mark == nil {
			newX, mark = min(t.x+x-width, t.cols), t.lines[t.y]
		}
		if !r.Wrapped() && i < end-1 {
			if t.wouldLose(mark) {
				break
			}
			t.nextLine()
		}
	}
	for t.lines[newY] != mark {
		newY++
	}
	return newX, newY
}

// wouldLose reports whether a line feed would scroll l off the screen.
func (t *Terminal) wouldLose(l *line) bool { return t.y == t.bottom && t.lines[0] == l }

// Rewrap returns rows wrapped at another width, or the newest MaxHistory of those. Padding, rules and borders at
// the end of a line are cut rather than given rows of their own.
func Rewrap(rows []Row, cols int) []Row {
	t := New(cols, 1)
	for i, r := range rows {
		end := r.textEnd()
		for x, c := range r.Cells() {
			if x >= end && t.x+c.Width > t.cols {
				break
			}
			t.putCell(c)
		}
		if !r.Wrapped() || i == len(rows)-1 {
			t.lines[0].wrapped = r.Wrapped()
			t.nextLine()
		}
	}
	return t.history.rows()
}

// textEnd returns the column from which the row's line has only spaces and box drawing.
func (r Row) textEnd() (end int) {
	if r.Wrapped() {
		return MaxCols
	}
	for x, c := range r.Cells() {
		if c.Text != " " && (c.Text < "\u2500" || c.Text > "\u257f") {
			end = x + c.Width
		}
	}
	return end
}

// nextLine starts a blank line with the default style.
func (t *Terminal) nextLine() {
	t.x, t.style = 0, Style{}
	t.updatePen()
	t.lineFeed()
}

// putCell writes a cell of a packed row at the cursor.
func (t *Terminal) putCell(c Cell) {
	if t.x+c.Width > t.cols {
		t.lines[t.y].wrapped = true
		t.nextLine()
	}
	if c.Style != t.style {
		t.style = c.Style
		t.updatePen()
	}
	r, n := utf8.DecodeRuneInString(c.Text)
	if n == len(c.Text) {
		t.put(uint32(r), c.Width)
	} else if i := t.intern(&t.clusters, []byte(c.Text)); i != 0 {
		t.put(chCluster|i, c.Width)
	} else {
		t.put(uint32(r), classOf(r).width())
	}
}
