package cells

import (
	"strings"

	"pimux/panes/vt"
)

const tabStop = 4

// Wrap breaks the line at line feeds, and at spaces so that each part fits in width columns. A word that is longer
// than that is cut. There is always at least one line.
func (l Line) Wrap(width int) []Line {
	w := wrapper{from: l, width: max(width, 1)}
	for i, span := range l {
		for cluster, columns := range vt.Clusters(vt.Plain(span.Text)) {
			switch cluster {
			case "\n":
				w.flush(len(w.row))
				w.folded = false
			case "\t":
				for range tabStop - w.used%tabStop {
					w.add(piece{" ", 1, i})
				}
			default:
				w.add(piece{cluster, columns, i})
			}
		}
	}
	w.flush(len(w.row))
	return w.lines
}

type piece struct {
	text        string
	width, span int
}

type wrapper struct {
	from   Line
	width  int
	lines  []Line
	row    []piece
	used   int
	word   int  // where in row the last word starts; 0 if it is the first
	inked  bool // row has more than indentation
	folded bool // the last break was for width
}

func (w *wrapper) add(p piece) {
	if p.text == " " && (w.used >= w.width || w.folded && len(w.row) == 0) {
		w.word = len(w.row)
		return
	}
	for w.used+p.width > w.width && len(w.row) > 0 {
		w.folded = true
		if w.word == 0 {
			w.word = len(w.row)
		}
		w.flush(w.word)
	}
	w.row = append(w.row, p)
	w.used += p.width
	if p.text != " " {
		w.inked = true
	} else if w.inked {
		w.word = len(w.row)
	}
}

// flush makes a line of the first n pieces and keeps the others for the next.
func (w *wrapper) flush(n int) {
	end := n
	for end > 0 && w.row[end-1].text == " " {
		end--
	}
	var line Line
	var text strings.Builder
	for i, p := range w.row[:end] {
		text.WriteString(p.text)
		if i+1 == end || w.row[i+1].span != p.span {
			line = append(line, Span{text.String(), w.from[p.span].Style})
			text.Reset()
		}
	}
	w.lines = append(w.lines, line)
	for _, p := range w.row[:n] {
		w.used -= p.width
	}
	w.row = append(w.row[:0], w.row[n:]...)
	w.word = 0
	w.inked = len(w.row) > 0
}
