package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// drawHints fills the last row with the mode, the keys that can act now, and what waits for the person.
func (a *app) drawHints(s tcell.Screen) {
	r := a.geometry.plan.Hints
	if a.hintRow == nil {
		a.hintRow = a.hintLine(r.W)
	}
	cells.Put(s, r.X, r.Y, r.W, a.hintRow)
}

func (a *app) hintLine(width int) cells.Line {
	mode := a.keyMode()
	badge := cells.S(" "+a.badge()+" ", a.th.Accent.Bold(true).Reverse(true))
	if mode == modePane {
		badge.Style = a.th.Dim
	}
	right := a.tally()
	if n := a.geometry.offPage; n > 0 {
		right = append(right, cells.S(fmt.Sprintf("+%d off the grid ", n), a.th.Dim))
	}
	if a.geometry.spec.Zoom {
		right = append(right, cells.S(cells.Truncate(a.roster.current().name, 20)+" · zoomed ", a.th.Accent))
	}
	right = right.Truncate(max(0, width-cells.Width(badge.Text)-2))
	hints := widget.Hints(a.th, a.hints(mode), width-cells.Width(badge.Text)-right.Width()-1)
	return cells.Spread(append(cells.Line{badge}, hints...), right, width)
}

// badge names the mode, or what the top layer is for.
func (a *app) badge() string {
	name := a.keyMode()
	if l, ok := a.top().(interface{ purpose() string }); ok && !a.prefixed {
		name = l.purpose()
	}
	return strings.ToUpper(name)
}

func (a *app) hints(mode string) []widget.Hint {
	var hints []widget.Hint
	add := func(key, label, action string) {
		if key != "" && a.whyNot(action) == "" {
			hints = append(hints, widget.Hint{Key: key, Label: label})
		}
	}
	if mode == modePane {
		needy, _ := a.wanting()
		if len(needy) > 0 {
			add(a.chord("attention"), "attention", "attention")
		}
		add(a.chord("decide"), "approve", "decide")
		add(a.chord("raise"), "raise", "raise")
		// Pi passes the arrow on only once it has started.
		if e := a.roster.current(); e.isLead() && e.Activity != "starting" && slices.ContainsFunc(a.roster.all, (*entry).isTeam) {
			add("↓", "fleet", "")
		} else {
			add(a.chord("fleet"), "fleet", "")
		}
		if len(needy) == 0 {
			add(a.chord("attention"), "attention", "attention")
		}
		add(a.chord("palette"), "commands", "")
		add(a.chord("detach"), "detach", "")
		add(a.chord("help"), "help", "")
		return hints
	}
	if m, ok := a.top().(*mounted); ok && !m.whole && mode == "transcript" && a.roster.current().member != nil {
		add(keymap.Display(a.keys.Key(modeWatch, "steer")), "steer", "")
		add(keymap.Display(a.keys.Key(modeWatch, "type")), "type", "")
	}
	for _, b := range a.keys.Bindings(mode) {
		if !b.Hint || len(b.Keys) == 0 || a.pointless(b.Action) {
			continue
		}
		key, action := keymap.Display(b.Keys[0]), b.Action
		if action == "down" {
			key = keymap.Display(a.keys.Key(mode, "up")) + key
		}
		if len(a.layers) > 0 && !a.prefixed {
			action = "" // a layer's actions are its own
		}
		add(key, a.label(b.Action, b.Label), action)
	}
	return hints
}

// label is a binding's word, or a truer one for what its key does to the selection.
func (a *app) label(action, word string) string {
	switch e := a.roster.current(); {
	case len(a.layers) > 0 || e.session == nil:
	case action == "steer" && e.asks():
		return "answer"
	case action == "retry" && (e.isTeam() || resumes(e.session, e.task)):
		return "resume"
	}
	return word
}

// pointless keeps out of the hints what has nothing to do with the selection.
func (a *app) pointless(action string) bool {
	selected := a.roster.current().session
	switch b, onBoard := a.top().(*board); {
	case a.prefixed:
	case action == "decide":
		s, _ := a.nextDecision()
		return s == nil || selected != nil && s != selected
	case action == "later", action == "interrupt":
		return selected == nil || a.roster.current().asks()
	case onBoard:
		return b.whyNot(a, action) != ""
	}
	return false
}

// chord is the prefix and the key after it that run an action, or "".
func (a *app) chord(action string) string {
	if key := a.keys.Key(modePrefix, action); key != "" {
		return keymap.Display(a.keys.Prefix()) + " " + keymap.Display(key)
	}
	return ""
}

// helpHint ends a message about a key that is not bound.
func (a *app) helpHint() string {
	if key := a.keyFor("help"); key != "" {
		return "; " + key + " lists the keys"
	}
	return ""
}

// keyFor is the shortest way to an action from the app's mode, or "".
func (a *app) keyFor(action string) string {
	if key := a.keys.Key(a.mode, action); key != "" {
		return keymap.Display(key)
	}
	return a.chord(action)
}
