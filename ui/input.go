package ui

import (
	"pimux/keymap"
	"pimux/panes/input"
	"pimux/panes/vt"
	"pimux/ui/term"
)

// handle takes every event from the terminal.
func (a *app) handle(ev input.Event) {
	if !a.route(ev) {
		a.term.SkipDraw()
		return
	}
	a.stale = true
	a.markSeen()
	switch ev.(type) {
	case input.Key, input.Paste, input.Mouse:
		a.viewer.Claim()
	}
}

// route reports whether the event may have changed what the app draws.
func (a *app) route(ev input.Event) (changed bool) {
	switch ev := ev.(type) {
	case term.Resize:
		a.geometry.spec.W, a.geometry.spec.H = ev.W, ev.H
		a.arrange()
		return true
	case input.Color:
		a.learnColor(ev)
		return true
	case input.Focus:
		a.unfocused = !bool(ev)
		a.passIfTyping(ev)
		return true
	case input.KeyRelease:
		a.passIfTyping(ev)
	case input.Mouse:
		return a.mouse(ev)
	case input.Paste:
		a.notice, a.prefixed = notice{}, false
		switch {
		case len(a.layers) > 0:
			a.top().handle(a, ev)
		case a.keyMode() == modePane:
			a.typeIn(ev)
		case a.roster.current().pane == nil:
			a.steer()
			a.top().handle(a, ev)
		default:
			a.warn("Nothing here takes a paste")
		}
		return true
	case input.Key:
		cleared := a.notice.text != "" || a.history != nil
		a.notice, a.lastKey, a.sidebar.wheeled = notice{}, ev, false
		return a.key(ev) || cleared
	}
	return false
}

func (a *app) key(key input.Key) (changed bool) {
	mode, name := a.keyMode(), key.Name()
	action := a.keys.Lookup(mode, name)
	switch {
	case key.Repeat && a.keys.Lookup(modePane, name) == "prefix": // held, it is still one press
	case mode == modePrefix:
		if a.prefixed = false; action != "" {
			a.do(action)
		} else if name != "esc" {
			a.warn("%s %s does nothing%s", a.keys.Prefix(), keymap.Display(name), a.helpHint())
		}
	case a.keys.Lookup(modePane, name) == "prefix":
		a.prefixed = true
	case len(a.layers) > 0:
		a.top().handle(a, key)
	case action == "back" && key.Repeat: // a held Esc must not run on into the lead and interrupt it
	case action != "":
		a.do(action)
	case mode == modePane:
		a.typeIn(key)
		return false
	case key.Text != "":
		a.warn("%s does nothing here%s", keymap.Display(name), a.helpHint())
	}
	return true
}

// keyMode is the mode of the key map that the next key is looked up in.
func (a *app) keyMode() string {
	switch {
	case a.prefixed:
		return modePrefix
	case len(a.layers) > 0:
		return a.top().mode()
	case a.mode == modePane && !a.roster.current().alive():
		return modeExited
	}
	return a.mode
}

// typeIn gives a key or a paste to the selected pane.
func (a *app) typeIn(ev input.Event) {
	e := a.roster.current()
	if e.isLead() {
		a.typedToLead = a.now()
	}
	a.history = nil
	a.pass(e.Pane, ev)
}

func (a *app) passIfTyping(ev input.Event) {
	if a.keyMode() == modePane {
		a.pass(a.roster.current().Pane, ev)
	}
}

// pass encodes an event as the pane's program asked for it.
func (a *app) pass(pane string, ev input.Event) {
	if data := input.Encode(ev, a.modesOf(pane)); len(data) > 0 {
		a.viewer.Write(pane, data)
	}
}

// modesOf returns a pane's modes, which are all off unless its program runs.
func (a *app) modesOf(pane string) vt.Modes {
	if screen := a.viewer.Screen(pane); screen != nil && !screen.Exited {
		return screen.Modes
	}
	return vt.Modes{}
}

func (a *app) learnColor(c input.Color) {
	switch rgb := vt.RGB(c.R, c.G, c.B); {
	case c.Index == input.Foreground:
		a.colors.Fg = rgb
	case c.Index == input.Background:
		a.colors.Bg = rgb
	case c.Index < len(a.colors.Palette):
		a.colors.Palette[c.Index] = rgb
	}
	a.viewer.SetColors(a.colors)
	a.fitTheme()
}
