package term

import (
	"bytes"
	"cmp"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/gdamore/tcell/v2"
)

const (
	beginFrame = "\x1b[?2026h"
	endFrame   = "\x1b[?2026l"
	hideCursor = "\x1b[?25l"
	showCursor = "\x1b[?25h"
)

// painter knows what the terminal shows, and writes what it takes to make that the next frame. It uses only sequences
// that every terminal of the xterm family obeys or ignores, so TERM and the locale do not matter.
type painter struct {
	palette
	base   pen    // stands in for the default colours
	shown  []cell // nil if unknown
	cursor cursor
	pen    pen
	x, y   int // the terminal's cursor; x is -1 if unknown
	out    []byte
}

// paint returns the bytes for a frame, none if nothing changed. They are valid until the next call.
func (p *painter) paint(s *screen) []byte {
	p.out = append(p.out[:0], beginFrame...)
	if p.cursor.shown {
		p.out = append(p.out, hideCursor...)
	}
	header := len(p.out)
	if p.shown == nil {
		p.shown = make([]cell, len(s.cells))
		p.pen = pen{}
		p.x = -1
		p.out = append(p.out, "\x1b[0m\x1b[2J"...)
		if p.base != (pen{}) { // not every terminal erases in the current background
			for i := range p.shown {
				p.shown[i].part = rightHalf + 1
			}
		}
	}
	for y := range s.h {
		row, shown := s.cells[y*s.w:(y+1)*s.w], p.shown[y*s.w:(y+1)*s.w]
		if !bytes.Equal(memory(row), memory(shown)) {
			p.row(s, y, row, shown)
			copy(shown, row)
		}
	}
	want := s.cursor
	if !want.shown {
		want = cursor{shape: p.cursor.shape}
	}
	if len(p.out) == header && want == p.cursor {
		return nil
	}
	if p.pen.link != 0 {
		p.use(s, pen{})
	}
	if want.shape != p.cursor.shape {
		p.out = append(strconv.AppendInt(append(p.out, "\x1b["...), int64(want.shape), 10), " q"...)
	}
	p.cursor = want
	if want.shown {
		p.move(want.x, want.y)
		p.out = append(p.out, showCursor...)
	}
	p.out = append(p.out, endFrame...)
	return p.out
}

// memory lets a row be compared in one go rather than cell by cell. A cell has no pointers and no padding.
func memory(row []cell) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(row))), len(row)*int(unsafe.Sizeof(cell{})))
}

func (p *painter) row(s *screen, y int, row, shown []cell) {
	all := false
	for x, c := range row {
		// Writing a few unchanged letters again is shorter than moving over them.
		bridge := p.y == y && p.x == x && c.pen == p.pen && uint32(c.text) < utf8.RuneSelf && x+2 < len(row) &&
			(row[x+1] != shown[x+1] || row[x+2] != shown[x+2])
		if c.part == rightHalf || c == shown[x] && !all && !bridge {
			continue
		}
		p.move(x, y)
		p.use(s, c.pen)
		p.x += 1 + int(c.part)
		if !agreed(c.text) {
			// The terminal may draw this narrower or wider than we measure it. Blank its cells first, place the next
			// cell explicitly, and repair whatever a cluster that it does not join may have run over.
			if c.part == leftHalf {
				p.out = append(p.out, "  "...)
				p.x = -1
				p.move(x, y)
			}
			p.x = -1
			all = all || c.text < 0
		}
		if c.text < 0 {
			p.out = append(p.out, s.texts[-c.text]...)
		} else {
			p.out = utf8.AppendRune(p.out, cmp.Or(c.text, ' '))
		}
	}
}

// agreed reports whether terminals agree on the width of r: alphabets, punctuation, box drawing, kana, Han and Hangul.
func agreed(r rune) bool {
	return r >= 0 && r < 0x590 && r != 0xad || r >= 0x2010 && r < 0x2028 || r >= 0x2500 && r < 0x25a0 ||
		r >= 0x3041 && r <= 0x30ff || r >= 0x4e00 && r <= 0x9fa5 || r >= 0xac00 && r <= 0xd7a3
}

func (p *painter) move(x, y int) {
	if x == p.x && y == p.y {
		return
	}
	p.out = append(strconv.AppendInt(append(p.out, "\x1b["...), int64(y+1), 10), ';')
	p.out = append(strconv.AppendInt(p.out, int64(x+1), 10), 'H')
	p.x, p.y = x, y
}

var attributes = [...]struct {
	mask tcell.AttrMask
	sgr  string
}{
	{tcell.AttrBold, ";1"}, {tcell.AttrDim, ";2"}, {tcell.AttrItalic, ";3"}, {tcell.AttrUnderline, ";4"},
	{tcell.AttrBlink, ";5"}, {tcell.AttrReverse, ";7"}, {tcell.AttrStrikeThrough, ";9"},
}

func (p *painter) use(s *screen, next pen) {
	next.fg, next.bg = cmp.Or(next.fg, p.base.fg), cmp.Or(next.bg, p.base.bg)
	if next == p.pen {
		return
	}
	if next.link != p.pen.link {
		p.out = append(append(append(p.out, "\x1b]8;;"...), s.texts[next.link]...), "\x1b\\"...)
	}
	p.pen = next
	p.out = append(p.out, "\x1b[0"...)
	for _, a := range attributes {
		if tcell.AttrMask(next.attrs)&a.mask != 0 {
			p.out = append(p.out, a.sgr...)
		}
	}
	p.out = p.appendSGR(p.appendSGR(p.out, 30, next.fg), 40, next.bg)
	if p.depth > 16 && (next.line > 1 || next.line == 1 && next.lineColor != 0) {
		// A sequence of its own, so that a terminal that ignores it keeps the plain underline.
		p.out = p.appendSGR(append(append(p.out, "m\x1b[4:"...), '0'+byte(next.line)), 50, next.lineColor)
	}
	p.out = append(p.out, 'm')
}
