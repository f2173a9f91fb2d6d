package copymode

import (
	"slices"
	"strings"
)

// A Match runs from its first cell to its last.
type Match struct{ First, Last Point }

// Search moves to the next place that holds query, going round at the end. A query without capital
// letters matches either case.
func (v *View) Search(query string, backward bool) (found bool) {
	v.query, v.backward = query, backward
	return v.Next(false)
}

// Query is what was last searched for.
func (v *View) Query() string { return v.query }

// Next repeats the search, in the other direction if reverse.
func (v *View) Next(reverse bool) (found bool) {
	backward := v.backward != reverse
	y := v.Cursor.Y
	// The cursor's line comes up twice: first for what is ahead of the cursor, then for the rest.
	for visited := 0; visited <= len(v.Rows); {
		first, last := v.lineAt(y)
		matches := v.matches(first, last)
		if y = (last + 1) % len(v.Rows); backward {
			y = (first - 1 + len(v.Rows)) % len(v.Rows)
			slices.Reverse(matches)
		}
		for _, m := range matches {
			if visited > 0 || m.First != v.Cursor && m.First.before(v.Cursor) == backward {
				v.MoveTo(m.First)
				return true
			}
		}
		visited += last - first + 1
	}
	return false
}

// Matches returns the matches on the lines that the window shows.
func (v *View) Matches() []Match {
	var all []Match
	for y := v.Top; y < min(v.Top+v.height, len(v.Rows)); {
		first, last := v.lineAt(y)
		all, y = append(all, v.matches(first, last)...), last+1
	}
	return all
}

func (v *View) matches(first, last int) []Match {
	if v.query == "" {
		return nil
	}
	fold := v.query == strings.ToLower(v.query)
	var text strings.Builder
	var places []Point // of each byte of text
	for y := first; y <= last; y++ {
		for x, c := range v.Rows[y].Cells() {
			if fold {
				c.Text = strings.ToLower(c.Text)
			}
			text.WriteString(c.Text)
			for range len(c.Text) {
				places = append(places, Point{x, y})
			}
		}
	}
	var found []Match
	for at := 0; ; {
		i := strings.Index(text.String()[at:], v.query)
		if i < 0 {
			return found
		}
		found = append(found, Match{places[at+i], places[at+i+len(v.query)-1]})
		at += i + len(v.query)
	}
}
