package term

import (
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"pimux/panes/vt"
)

// pen is a tcell.Style in a form that is cheap to copy and compare. The zero value is the default style.
type pen struct {
	fg, bg, lineColor color
	link              uint32 // an index into screen.texts, or 0
	attrs             uint16
	line              uint16
}

// cell has no pointers, and its zero value is a blank, so a frame is cleared and compared as plain memory.
type cell struct {
	pen
	text rune // 0 for a space; below 0, the negated index into screen.texts
	part part
}

type part uint32

const (
	narrow part = iota
	leftHalf
	rightHalf
)

type cursor struct {
	x, y  int
	shown bool
	shape tcell.CursorStyle
}

// screen is the tcell.Screen that primitives draw on. It measures text as the panes do, which tcell's own does not.
type screen struct {
	tcell.Screen // inert: it answers the methods that have nothing to do with drawing

	w, h   int
	cells  []cell
	cursor cursor

	texts []string // links, and clusters of several code points
	index map[string]uint32

	lastStyle tcell.Style
	lastPen   pen
	link      uint32 // of what is being written
}

func newScreen(w, h int) *screen {
	s := &screen{Screen: tcell.NewSimulationScreen("")}
	s.reset(w, h)
	return s
}

func (s *screen) reset(w, h int) {
	*s = screen{Screen: s.Screen, w: w, h: h, cells: make([]cell, w*h), texts: []string{""}, index: map[string]uint32{}}
}

func (s *screen) intern(text string) uint32 {
	id, ok := s.index[text]
	if !ok {
		id = uint32(len(s.texts))
		text = strings.Clone(text) // a copy, so that the row it was cut from can go
		s.index[text] = id
		s.texts = append(s.texts, text)
	}
	return id
}

func (s *screen) pen(style tcell.Style) pen {
	if style != s.lastStyle {
		fg, bg, attrs := style.Decompose()
		s.lastStyle, s.lastPen = style, pen{
			fg: colorOf(fg), bg: colorOf(bg), lineColor: colorOf(style.GetUnderlineColor()),
			attrs: uint16(attrs), line: uint16(style.GetUnderlineStyle()),
		}
	}
	p := s.lastPen
	p.link = s.link
	return p
}

// A Linker is a screen that can write hyperlinks. A link in a tcell.Style is ignored, as tcell gives no way to read it.
type Linker interface {
	PutLink(x, y int, text string, style tcell.Style, url string)
}

func (s *screen) PutLink(x, y int, text string, style tcell.Style, url string) {
	// A control character would end the sequence that carries the link.
	s.link = s.intern(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, url))
	s.PutStrStyled(x, y, text, style)
	s.link = 0
}

func (p pen) style() tcell.Style {
	style := tcell.StyleDefault.Foreground(p.fg.tcell()).Background(p.bg.tcell())
	if p.line != 0 {
		style = style.Underline(tcell.UnderlineStyle(p.line), p.lineColor.tcell())
	}
	return style.Attributes(tcell.AttrMask(p.attrs))
}

// set writes one cell, and blanks what is left of a wide character that it covers half of.
func (s *screen) set(i int, c cell) {
	switch s.cells[i].part {
	case leftHalf:
		s.cells[i+1] = cell{pen: s.cells[i].pen}
	case rightHalf:
		s.cells[i-1] = cell{pen: s.cells[i].pen}
	}
	s.cells[i] = c
}

func (s *screen) put(x, y int, cluster string, width int, p pen) {
	if x < 0 || y < 0 || x >= s.w || y >= s.h {
		return
	}
	c, i := cell{pen: p}, y*s.w+x
	if cluster == " " || width == 0 || x+width > s.w {
		s.set(i, c)
		return
	}
	for at, r := range cluster {
		if at > 0 {
			c.text = -rune(s.intern(cluster))
			break
		}
		c.text = r
	}
	s.set(i, c)
	if width == 2 {
		s.set(i+1, cell{pen: p, part: rightHalf})
		s.cells[i].part = leftHalf
	}
}

func (s *screen) Put(x, y int, str string, style tcell.Style) (rest string, width int) {
	for cluster, w := range vt.Clusters(str) {
		s.put(x, y, cluster, w, s.pen(style))
		return str[len(cluster):], max(w, 1)
	}
	return "", 0
}

func (s *screen) PutStrStyled(x, y int, str string, style tcell.Style) {
	if y < 0 || y >= s.h {
		return
	}
	for p := s.pen(style); str != "" && x < s.w; {
		n, columns := s.putSimple(x, y, str, p)
		x, str = x+columns, str[n:]
		for cluster, w := range vt.Clusters(str) {
			if w > 0 {
				s.put(x, y, cluster, w, p)
			}
			x, str = x+w, str[len(cluster):]
			if len(cluster) == 1 {
				break
			}
		}
	}
}

// simple reports whether r fills one column and never joins the character before it: ASCII and box drawing.
func simple(r rune) bool { return r >= ' ' && r <= '~' || r >= 0x2500 && r < 0x25a0 }

// putSimple is the fast path for most of a frame. It writes the simple characters that str starts with.
func (s *screen) putSimple(x, y int, str string, p pen) (bytes, columns int) {
	if x < 0 {
		return 0, 0
	}
	row := s.cells[y*s.w+x : (y+1)*s.w]
	for at, r := range str {
		if !simple(r) || columns == len(row) || row[columns].part != narrow {
			return bytes, max(columns-1, 0) // what follows may join the last one, so that is written again
		}
		if r == ' ' {
			r = 0
		}
		c := &row[columns]
		c.pen, c.text = p, r
		bytes, columns = at, columns+1
	}
	return len(str), columns
}

func (s *screen) PutStr(x, y int, str string) { s.PutStrStyled(x, y, str, tcell.StyleDefault) }

func (s *screen) SetContent(x, y int, r rune, combining []rune, style tcell.Style) {
	s.Put(x, y, string(r)+string(combining), style)
}

func (s *screen) text(c cell) string {
	switch {
	case c.text < 0:
		return s.texts[-c.text]
	case c.text == 0:
		return " "
	}
	return string(c.text)
}

func (s *screen) Get(x, y int) (str string, style tcell.Style, width int) {
	if x < 0 || y < 0 || x >= s.w || y >= s.h {
		return "", style, 0
	}
	c := s.cells[y*s.w+x]
	width = 1
	if c.part == leftHalf {
		width = 2
	}
	return s.text(c), c.style(), width
}

func (s *screen) GetContent(x, y int) (rune, []rune, tcell.Style, int) {
	str, style, width := s.Get(x, y)
	runes := []rune(str + " ")
	return runes[0], runes[1:max(len(runes)-1, 1)], style, width
}

func (s *screen) Fill(r rune, style tcell.Style) {
	for i := range s.cells {
		s.put(i%s.w, i/s.w, string(r), 1, s.pen(style))
	}
}

func (s *screen) Clear() {
	clear(s.cells)
	s.cursor = cursor{}
}

func (s *screen) Size() (w, h int) { return s.w, s.h }

func (s *screen) ShowCursor(x, y int) {
	s.cursor.x, s.cursor.y = x, y
	s.cursor.shown = x >= 0 && y >= 0 && x < s.w && y < s.h
}

func (s *screen) HideCursor() { s.ShowCursor(-1, -1) }

func (s *screen) SetCursorStyle(shape tcell.CursorStyle, _ ...tcell.Color) { s.cursor.shape = shape }

// Show does nothing: the Terminal paints once the frame is whole.
func (s *screen) Show() {}
