package vt

import "slices"

const maxStack = 16 // of keyboard flags and of titles

// flag returns the field behind a mode that is a plain switch, and the value that means set.
func (t *Terminal) flag(mode int) (field *bool, set bool) {
	if t.private == 0 {
		switch mode {
		case 4:
			return &t.insert, true
		case 20:
			return &t.modes.Newline, true
		}
		return nil, false
	}
	switch mode {
	case 1:
		return &t.modes.AppCursor, true
	case 6:
		return &t.origin, true
	case 7:
		return &t.noWrap, false
	case 25:
		return &t.hidden, false
	case 66:
		return &t.modes.AppKeypad, true
	case 1004:
		return &t.modes.Focus, true
	case 1006:
		return &t.modes.MouseSGR, true
	case 2004:
		return &t.modes.BracketedPaste, true
	case 2026:
		return &t.inFrame, true
	case 2031:
		return &t.reportScheme, true
	}
	return nil, false
}

func mouseTracking(mode int) MouseTracking {
	return MouseTracking(slices.Index([]int{1000, 1002, 1003}, mode) + 1)
}

// setModes is SM and RM, and their private forms.
func (t *Terminal) setModes(on bool) {
	for _, p := range t.params[:t.count] {
		if t.private != 0 {
			t.setPrivateMode(int(p), on)
		}
		if field, set := t.flag(int(p)); field != nil {
			*field = on == set
		}
	}
}

// setPrivateMode does what a mode needs beyond its flag.
func (t *Terminal) setPrivateMode(mode int, on bool) {
	switch mode {
	case 6:
		t.origin = on
		t.moveTo(0, 0)
	case 1000, 1002, 1003:
		t.modes.Mouse = MouseOff
		if on {
			t.modes.Mouse = mouseTracking(mode)
		}
	case 47, 1047:
		if mode == 1047 && !on && t.grid == &t.alt {
			t.eraseInDisplay(2)
		}
		t.useAlt(on)
	case 1048:
		if on {
			t.saved = t.cursor
		} else {
			t.restoreCursor(t.saved)
		}
	case 1049:
		if on {
			t.saved = t.cursor
			t.useAlt(true)
			t.eraseInDisplay(2)
		} else {
			t.useAlt(false)
			t.restoreCursor(t.saved)
		}
	case 2026:
		if !on {
			t.EndFrame()
		}
	case 2031:
		if on && t.missedColors {
			t.reportColorScheme()
		}
	}
}

// useAlt switches screens. The alternate screen takes no memory until it is used.
func (t *Terminal) useAlt(on bool) {
	t.grid = &t.main
	if !on {
		return
	}
	t.grid = &t.alt
	if t.lines == nil {
		t.lines = t.newLines()
	}
}

// reportMode is DECRQM.
func (t *Terminal) reportMode(mode int) {
	const unknown, set, reset, alwaysSet = 0, 1, 2, 3
	status, marker := unknown, ""
	report := func(on bool) {
		status = reset
		if on {
			status = set
		}
	}
	if field, value := t.flag(mode); field != nil {
		report(*field == value)
	}
	if t.private != 0 {
		marker = "?"
		switch mode {
		case 1000, 1002, 1003:
			report(t.modes.Mouse == mouseTracking(mode))
		case 47, 1047, 1049:
			report(t.grid == &t.alt)
		case 1048: // there is always a saved cursor
			status = set
		case 2027: // clusters
			status = alwaysSet
		}
	}
	t.replyf("\x1b[%s%d;%d$y", marker, mode, status)
}

// kittyKeyboard follows https://sw.kovidgoyal.net/kitty/keyboard-protocol/#progressive-enhancement.
func (t *Terminal) kittyKeyboard() {
	flags, current := uint8(t.param(0, 0)&31), t.Modes().KittyFlags
	switch t.private {
	case '?':
		if t.count == 0 { // with a parameter it is the answer, echoed
			t.replyf("\x1b[?%du", current)
		}
	case '>':
		t.kitty = push(t.kitty, flags)
	case '<':
		t.kitty = t.kitty[:max(0, len(t.kitty)-t.param(0, 1))]
	case '=':
		switch t.param(1, 1) {
		case 1:
		case 2:
			flags = current | flags
		case 3:
			flags = current &^ flags
		default:
			return
		}
		t.kitty = append(t.kitty[:max(0, len(t.kitty)-1)], flags)
	}
}

// push adds v to a stack, which forgets its oldest entry when full.
func push[T any](stack []T, v T) []T {
	if len(stack) == maxStack {
		stack = slices.Delete(stack, 0, 1)
	}
	return append(stack, v)
}
