package term

import (
	"strconv"

	"github.com/gdamore/tcell/v2"

	"pimux/themes"
)

// color is 0 for the default, or a kind with a palette index or 24 bits of RGB.
type color uint32

const (
	indexed color = 1 << 24
	rgb     color = 2 << 24
)

func colorOf(c tcell.Color) color {
	switch {
	case !c.Valid():
		return 0
	case c < tcell.ColorValid+256:
		return indexed | color(c&0xff)
	}
	return rgb | color(c.Hex()&0xffffff)
}

func (c color) tcell() tcell.Color {
	switch {
	case c&rgb != 0:
		return tcell.NewHexColor(int32(c &^ rgb))
	case c&indexed != 0:
		return tcell.PaletteColor(int(c &^ indexed))
	}
	return tcell.ColorDefault
}

func (c color) channels() (r, g, b uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

// to256 returns the nearest entry of xterm's colour cube or grey ramp. tcell.FindColor would take a hundred times
// as long, for every word of a colourful pane.
func (c color) to256() color {
	r, g, b := c.channels()
	grey := min(max(((int(r)+int(g)+int(b))/3-3)/10, 0), 23)
	cube, offCube, offGrey := 0, 0, 0
	for _, channel := range [...]uint8{r, g, b} {
		v, step, level := int(channel), 0, 0
		if v >= 48 {
			step = max((v-35)/40, 1)
			level = 55 + 40*step
		}
		cube = cube*6 + step
		offCube += (v - level) * (v - level)
		offGrey += (v - 8 - 10*grey) * (v - 8 - 10*grey)
	}
	if offGrey < offCube {
		return indexed | color(232+grey)
	}
	return indexed | color(16+cube)
}

// palette writes colours for a terminal of some depth.
type palette struct {
	depth int
	to16  [256]color // filled as needed
}

func (p *palette) reduce(c color) color {
	if c&rgb != 0 && p.depth < themes.TrueColor {
		c = c.to256()
	}
	if p.depth > 16 || c < indexed+16 {
		return c
	}
	if p.to16[uint8(c)] == 0 {
		var basic [16]tcell.Color
		for i := range basic {
			basic[i] = tcell.PaletteColor(i)
		}
		p.to16[uint8(c)] = colorOf(tcell.FindColor(c.tcell(), basic[:]))
	}
	return p.to16[uint8(c)]
}

// appendSGR adds the parameters of a foreground (layer 30), background (40) or underline colour (50).
func (p *palette) appendSGR(out []byte, layer int, c color) []byte {
	add := func(numbers ...int) {
		for i, n := range numbers {
			separator := byte(';')
			if layer == 50 && i > 0 { // a terminal that lacks SGR 58 must not read its arguments as attributes
				separator = ':'
			}
			out = append(out, separator)
			if n >= 0 {
				out = strconv.AppendInt(out, int64(n), 10)
			}
		}
	}
	c = p.reduce(c)
	switch r, g, b := c.channels(); {
	case c == 0:
	case c&rgb != 0 && layer == 50:
		add(58, 2, -1, int(r), int(g), int(b))
	case c&rgb != 0:
		add(layer+8, 2, int(r), int(g), int(b))
	case b >= 16 || layer == 50:
		add(layer+8, 5, int(b))
	case b >= 8:
		add(layer + 60 + int(b) - 8)
	default:
		add(layer + int(b))
	}
	return out
}
