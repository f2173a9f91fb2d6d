package vt

// The largest grid. A larger size is cut down to it.
const (
	MaxCols = 1000
	MaxRows = 500
)

// Terminal is the state of one terminal. It is not safe for concurrent use.
type Terminal struct {
	// OnFrame, if set, is called from Write when a synchronized update (mode 2026) ends.
	// It may read the terminal, which then shows a whole frame.
	OnFrame func()

	parser
	cursor
	cols, rows  int
	top, bottom int // the scroll region, inclusive
	*grid           // main or alt
	main, alt   grid
	history     history
	resized     bool // the history may hold rows of another width
	tabs        [MaxCols]bool

	pen              cell // a space in the cursor's style
	clusters, extras table
	last             rune // what REP repeats

	modes        Modes
	noWrap       bool
	insert       bool
	hidden       bool
	inFrame      bool
	reportScheme bool // mode 2031
	missedColors bool // a colour query went unanswered
	shape        uint8
	title        string
	titles       []string
	colors       Colors

	out     Output
	scratch []byte
}

// cursor is what DECSC saves.
type cursor struct {
	x, y     int // x equals the width once the last column is written, until the line wraps
	style    Style
	origin   bool
	graphics [2]bool // whether G0 and G1 are the DEC line-drawing set
	shift    uint8   // the set in use
}

// grid is the main or the alternate screen.
type grid struct {
	lines []*line
	saved cursor
	kitty []uint8 // the keyboard flags stack
}

// Output is what a terminal has to say to the world outside its screen.
type Output struct {
	Reply     []byte // for the program's input; valid until the terminal is next used
	Bell      bool
	Clipboard []string // texts written with OSC 52
}

// New returns a blank terminal.
func New(cols, rows int) *Terminal {
	t := &Terminal{}
	t.setSize(cols, rows)
	t.main.lines = t.newLines()
	t.reset()
	return t
}

func (t *Terminal) setSize(cols, rows int) {
	t.cols, t.rows = clamp(cols, 2, MaxCols), clamp(rows, 1, MaxRows)
	t.top, t.bottom = 0, t.rows-1
}

// reset is RIS. As in xterm, the scrollback stays.
func (t *Terminal) reset() {
	t.main, t.alt, t.grid = grid{lines: t.main.lines}, grid{}, &t.main
	for _, l := range t.lines {
		l.erase(0, t.cols, blank)
	}
	t.cursor, t.modes = cursor{}, Modes{}
	t.reportScheme, t.last = false, 0
	for x := range t.tabs {
		t.tabs[x] = x%8 == 0
	}
	t.softReset()
	t.EndFrame()
}

// softReset is DECSTR.
func (t *Terminal) softReset() {
	t.cursor, t.saved = cursor{x: t.x, y: t.y}, cursor{}
	t.top, t.bottom = 0, t.rows-1
	t.noWrap, t.insert, t.hidden, t.shape = false, false, false, 0
	t.modes.AppCursor, t.modes.AppKeypad, t.modes.ModifyOtherKeys = false, false, 0
	t.updatePen()
}

// Modes returns the current input modes.
func (t *Terminal) Modes() Modes {
	m := t.modes
	m.AltScreen = t.grid == &t.alt
	if n := len(t.kitty); n > 0 {
		m.KittyFlags = t.kitty[n-1]
	}
	return m
}

// InFrame reports whether a synchronized update is open, so that the screen may be half drawn.
func (t *Terminal) InFrame() bool { return t.inFrame }

// EndFrame ends an open synchronized update, for a program that takes too long over it.
func (t *Terminal) EndFrame() {
	was := t.inFrame
	t.inFrame = false
	if was && t.OnFrame != nil {
		t.OnFrame()
	}
}

// TakeOutput returns what has gathered since the last call.
func (t *Terminal) TakeOutput() Output {
	out := t.out
	t.out = Output{Reply: out.Reply[:0]}
	return out
}

// Screen returns the screen as it is now. Only rows that changed are packed again.
func (t *Terminal) Screen() Screen {
	s := Screen{
		Cols:   t.cols,
		Rows:   t.packLines(t.lines),
		Cursor: Cursor{X: t.column(), Y: t.y, Visible: !t.hidden, Shape: t.shape},
		Title:  t.title,
		Modes:  t.Modes(),
	}
	if !s.Modes.AltScreen {
		s.History = t.history.len()
	}
	return s
}

// Snapshot is like Screen, but its Rows begin with the History rows of scrollback.
func (t *Terminal) Snapshot() Screen {
	s := t.Screen()
	if s.History > 0 {
		rows := t.history.rows()
		if t.resized {
			rows = Rewrap(rows, t.cols)
		}
		s.History, s.Rows = len(rows), append(rows, s.Rows...)
	}
	return s
}

func (t *Terminal) packLines(lines []*line) []Row {
	rows := make([]Row, len(lines))
	for y, l := range lines {
		if l.dirty {
			if b := t.pack(l); string(b) != string(l.packed) {
				l.packed = Row(b)
			}
			l.dirty = false
		}
		rows[y] = l.packed
	}
	return rows
}

// column is the cursor's column on the screen.
func (t *Terminal) column() int { return min(t.x, t.cols-1) }

// row is the cursor's row as moveTo counts it.
func (t *Terminal) row() int {
	if t.origin {
		return max(0, t.y-t.top)
	}
	return t.y
}

func clamp(v, lo, hi int) int { return max(lo, min(v, hi)) }
