package vt

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxTitle = 1024
	maxLink  = 2083 // the limit that VTE and iTerm2 set
)

// command performs an OSC string, which ended in the byte end.
func (t *Terminal) command(s []byte, end byte) {
	code, arg, _ := bytes.Cut(s, []byte{';'})
	for len(code) > 1 && code[0] == '0' {
		code = code[1:]
	}
	switch string(code) {
	case "0", "2":
		if string(arg) != t.title {
			t.title = printable(arg[:min(len(arg), maxTitle)])
		}
	case "8":
		_, target, _ := bytes.Cut(arg, []byte{';'})
		if len(target) > maxLink {
			target = nil
		}
		if string(target) != t.style.Link {
			t.style.Link = printable(target)
			t.updatePen()
		}
	case "4":
		var index []byte
		for field := range bytes.SplitSeq(arg, []byte{';'}) {
			if i, err := strconv.ParseUint(string(index), 10, 8); err == nil && string(field) == "?" {
				t.reportColor("4;"+strconv.Itoa(int(i)), t.palette(uint8(i)), end)
			}
			index = field
		}
	case "10", "11", "12":
		// Each further argument stands for the next colour: foreground, background, cursor.
		colors, i := [3]Color{t.colors.Fg, t.colors.Bg, t.colors.Fg}, int(code[1]-'0')
		for field := range bytes.SplitSeq(arg, []byte{';'}) {
			if i < len(colors) && string(field) == "?" {
				t.reportColor(strconv.Itoa(10+i), colors[i], end)
			}
			i++
		}
	case "52":
		// A request to read is "?", which is not base64 and so gets no answer.
		selections, data, _ := bytes.Cut(arg, []byte{';'})
		if len(selections) > 0 && !bytes.ContainsAny(selections, "cs") {
			return // the primary selection and the cut buffers are not the clipboard
		}
		text, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(data, "="))
		if err == nil && len(text) > 0 {
			t.out.Clipboard = push(t.out.Clipboard, string(text))
		}
	}
}

// printable returns b without invalid UTF-8 and control characters.
func printable(b []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == unicode.ReplacementChar {
			return -1
		}
		return r
	}, string(b))
}
