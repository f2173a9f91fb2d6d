package copymode

import (
	"sort"
	"strings"
)

// A Match runs from its first cell to its last.
type Match struct{ First, Last Point }

// Search moves to the next place that holds query, going round at the end. A query without capital
// letters matches either case.
func (v *View) Search(query string, backward bool) (found bool) {
	v.query, v.backward = query, backward
	v.matchCase = query != strings.ToLower(query)
	return v.Next(false)
}

// Query is what was last searched for.
func (v *View) Query() string { return v.query }

// Next repeats the search, in the other direction if reverse.
func (v *View) Next(reverse bool) (found bool) {
	if v.query == "" {
		return false
	}
	backward := v.backward != reverse
	y := v.Cursor.Y
	// The cursor's line comes up twice: first for what is ahead of the cursor, then for the rest.
	for visited := 0; visited <= len(v.Rows); {
		first, last := v.lineAt(y)
		l := v.find(first, last)
		// The matches before the cursor end at behind, and those after it start at ahead.
		behind, ahead := len(l.found), 0
		if visited == 0 {
			behind = sort.Search(len(l.found), func(i int) bool { return !l.point(l.found[i]).before(v.Cursor) })
			ahead = sort.Search(len(l.found), func(i int) bool { return v.Cursor.before(l.point(l.found[i])) })
		}
		i := ahead
		y = (last + 1) % len(v.Rows)
		if backward {
			i, y = behind-1, (first-1+len(v.Rows))%len(v.Rows)
		}
		if i >= 0 && i < len(l.found) {
			v.MoveTo(l.point(l.found[i]))
			return true
		}
		visited += last - first + 1
	}
	return false
}

// Matches returns the matches in and just around the window. It runs for every frame, so of a line that goes on
// past the window it reads only as much as a match could span.
func (v *View) Matches() []Match {
	if v.query == "" {
		return nil
	}
	reach := 1 + 2*len(v.query)/v.cols
	end := min(v.Top+v.height+reach, len(v.Rows))
	var all []Match
	for y := max(0, v.Top-reach); y < end; {
		last := y
		for last < end-1 && v.Rows[last].Wrapped() {
			last++
		}
		l := v.find(y, last)
		for _, at := range l.found {
			all = append(all, Match{l.point(at), l.point(at + len(v.query) - 1)})
		}
		y = last + 1
	}
	return all
}

// searched is the result of a search in the joined text of some rows.
type searched struct {
	view   *View
	first  int   // the first of the rows
	starts []int // where each row starts in the text
	found  []int // where each match does
}

func (v *View) find(first, last int) searched {
	l := searched{view: v, first: first}
	var text strings.Builder
	for _, row := range v.Rows[first : last+1] {
		l.starts = append(l.starts, text.Len())
		text.WriteString(v.fold(row.Text()))
	}
	for at := 0; ; at += len(v.query) {
		i := strings.Index(text.String()[at:], v.query)
		if i < 0 {
			return l
		}
		at += i
		l.found = append(l.found, at)
	}
}

// point returns the cell that holds a byte of the text.
func (l searched) point(offset int) Point {
	i := sort.SearchInts(l.starts, offset+1) - 1
	p := Point{Y: l.first + i}
	offset -= l.starts[i]
	for x, c := range l.view.Rows[p.Y].Cells() {
		p.X = x
		offset -= len(l.view.fold(c.Text))
		if offset < 0 {
			break
		}
	}
	return p
}

func (v *View) fold(text string) string {
	if v.matchCase {
		return text
	}
	return strings.ToLower(text)
}
