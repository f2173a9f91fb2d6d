package themes

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// parseStyle reads words such as "bold accent on surface".
func parseStyle(spec string, palette map[string]tcell.Color) (tcell.Style, error) {
	style, background := tcell.StyleDefault, false
	for word := range strings.FieldsSeq(strings.ToLower(spec)) {
		switch word {
		case "bold":
			style = style.Bold(true)
		case "dim":
			style = style.Dim(true)
		case "italic":
			style = style.Italic(true)
		case "underline":
			style = style.Underline(true)
		case "reverse":
			style = style.Reverse(true)
		case "on":
			background = true
		default:
			color, named := palette[word]
			if !named {
				var err error
				if color, err = parseColor(word); err != nil {
					return style, err
				}
			}
			if background {
				style = style.Background(color)
			} else {
				style = style.Foreground(color)
			}
		}
	}
	return style, nil
}

func parseColor(word string) (tcell.Color, error) {
	if word == "default" {
		return tcell.ColorReset, nil
	}
	if n, err := strconv.ParseUint(word, 10, 8); err == nil {
		return tcell.PaletteColor(int(n)), nil
	}
	if hex, ok := strings.CutPrefix(word, "#"); ok && len(hex) == 6 {
		if rgb, err := strconv.ParseUint(hex, 16, 24); err == nil {
			return tcell.NewHexColor(int32(rgb)), nil
		}
	}
	return 0, fmt.Errorf("%q is not a colour; use #rrggbb, 0 to 255, default, or in a role a palette name", word)
}
