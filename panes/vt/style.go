package vt

// Color is the terminal's default colour (the zero value), a palette entry or an RGB value.
type Color uint32

const (
	colorIndexed Color = 1 << 24
	colorRGB     Color = 2 << 24
)

// Indexed returns entry i of the 256-colour palette.
func Indexed(i uint8) Color { return colorIndexed | Color(i) }

// RGB returns a true colour.
func RGB(r, g, b uint8) Color { return colorRGB | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index returns the palette entry, if c is one.
func (c Color) Index() (i uint8, ok bool) { return uint8(c), c&colorIndexed != 0 }

// RGB returns the components, if c is a true colour.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	return uint8(c >> 16), uint8(c >> 8), uint8(c), c&colorRGB != 0
}

// Attrs is a set of text attributes.
type Attrs uint8

// The attributes of SGR 1, 2, 3, 5, 7, 8 and 9.
const (
	Bold Attrs = 1 << iota
	Dim
	Italic
	Blink
	Reverse
	Invisible
	Strike
)

// Underline is an underline style, numbered as in SGR 4:n.
type Underline uint8

// The underline styles.
const (
	UnderlineNone Underline = iota
	UnderlineSingle
	UnderlineDouble
	UnderlineCurly
	UnderlineDotted
	UnderlineDashed
)

// Style is how a cell looks. The zero value is plain text.
type Style struct {
	Fg, Bg, UnderlineColor Color
	Attrs                  Attrs
	Underline              Underline
	Link                   string // the OSC 8 target, free of control characters
}

// Colors are the outer terminal's colours as RGB values. A zero Color is unknown.
type Colors struct {
	Fg, Bg  Color
	Palette [16]Color
}
