package themes

import (
	"math"

	"github.com/gdamore/tcell/v2"
)

// minContrast is WCAG's ratio for text.
const minContrast = 4.5

// Fit returns the theme adjusted to the terminal's own colours, of which unknown ones are tcell.ColorDefault.
// A palette colour that is hard to read on the background is darkened or lightened, and a selection in reverse video
// becomes a tint. A theme with its own background is returned as it is.
func (t *Theme) Fit(background tcell.Color, palette [16]tcell.Color) *Theme {
	if _, own, _ := t.Base.Decompose(); own != tcell.ColorReset || !background.Valid() || Depth() == 16 {
		return t
	}
	ink := tcell.NewHexColor(0xffffff)
	if black := tcell.NewHexColor(0); contrast(black, background) > contrast(ink, background) {
		ink = black
	}
	readable := func(from tcell.Color) tcell.Color {
		color := from
		for step := 0.0; step <= 1 && contrast(color, background) < minContrast; step += 0.05 {
			color = mix(from, ink, step)
		}
		return color
	}
	fitted := *t
	for _, style := range fitted.roles() {
		fg, bg, attrs := style.Decompose()
		if attrs&tcell.AttrDim != 0 && !fg.Valid() { // xterm's faint text is darker, and so stronger on a light background
			*style = style.Dim(false).Foreground(readable(mix(background, ink, 0.5)))
		}
		i := fg - tcell.ColorValid
		if !fg.Valid() || i >= 16 || !palette[i].Valid() || bg.Valid() {
			continue
		}
		color, shown := palette[i], palette[i]
		if attrs&tcell.AttrBold != 0 && palette[i|8].Valid() { // many terminals show bold in the bright colour
			shown = palette[i|8]
		}
		if min(contrast(color, background), contrast(shown, background)) < minContrast {
			*style = style.Foreground(readable(color))
		}
	}
	if t.Selection == tcell.StyleDefault.Reverse(true).Foreground(tcell.ColorReset) {
		fitted.Selection = tcell.StyleDefault.Bold(true).Background(mix(background, ink, 0.14))
	}
	return &fitted
}

func mix(from, to tcell.Color, share float64) tcell.Color {
	r, g, b := from.RGB()
	toR, toG, toB := to.RGB()
	part := func(from, to int32) int32 { return from + int32(float64(to-from)*share) }
	return tcell.NewRGBColor(part(r, toR), part(g, toG), part(b, toB))
}

func contrast(a, b tcell.Color) float64 {
	luminance := func(c tcell.Color) float64 {
		r, g, b := c.RGB()
		linear := func(v int32) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	ratio := luminance(a) / luminance(b)
	return max(ratio, 1/ratio)
}
