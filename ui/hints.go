package ui

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/decide"
	"pimux/ui/describe"
	"pimux/ui/reader"
)

// hintRow is the last row: the mode, the keys that can act now, and what waits for the person.
type hintRow struct {
	*navigator
	// line is what was drawn, at a revision.
	line     cells.Line
	revision int
}

func (h *hintRow) draw(s tcell.Screen) {
	width, height := s.Size()
	if h.revision != h.env.Revision {
		h.revision = h.env.Revision
		h.line = h.layOut(width)
	}
	cells.Put(s, 0, height-1, width, h.line)
}

func (h *hintRow) layOut(width int) cells.Line {
	th := h.env.Theme
	badge := cells.S(" "+h.badge()+" ", th.Accent.Bold(true).Reverse(true))
	var hints []base.Hint
	if mode := h.keyMode(); mode == base.ModePane {
		badge.Style = th.Dim
		hints = h.paneHints()
	} else {
		hints = h.modeHints(mode)
	}
	right := describe.Tally(th, h.roster)
	if n := h.tiles.OffGrid; n > 0 {
		right = append(right, cells.S(fmt.Sprintf("+%d off the grid ", n), th.Dim))
	}
	if h.tiles.Zoomed {
		right = append(right, cells.S(cells.Truncate(h.roster.Current().Name, 20)+" · zoomed ", th.Accent))
	}
	room := width - cells.Width(badge.Text)
	right = right.Truncate(room - 2)
	return cells.Spread(append(cells.Line{badge}, base.HintLine(th, hints, room-right.Width()-1)...), right, width)
}

// badge names the mode, or what the top view is for.
func (h *hintRow) badge() string {
	if v, ok := h.env.Stack.Top().(base.Badger); ok && !h.env.Prefixed {
		return strings.ToUpper(v.Badge())
	}
	return strings.ToUpper(h.keyMode())
}

// paneHints are the chords that matter most while every plain key goes to the pane.
func (h *hintRow) paneHints() (hints []base.Hint) {
	add := func(action, label string) {
		if key := h.env.Chord(action); key != "" && h.env.WhyNot(action) == "" {
			hints = append(hints, base.Hint{Key: key, Label: label})
		}
	}
	needed := len(h.roster.Needy()) > 0
	if needed {
		add("attention", "attention")
	}
	add("decide", "approve")
	add("raise", "raise")
	// Pi passes the arrow on only once it has started.
	if e := h.roster.Current(); e.IsLead() && e.Activity != "starting" && len(e.Source.State.Sessions) > 0 {
		hints = append(hints, base.Hint{Key: "↓", Label: "fleet"})
	} else {
		add("fleet", "fleet")
	}
	if !needed {
		add("attention", "attention")
	}
	add("palette", "commands")
	add("detach", "detach")
	add("help", "help")
	return hints
}

func (h *hintRow) modeHints(mode string) (hints []base.Hint) {
	keys := h.env.Keys
	add := func(key, label string) {
		if key != "" {
			hints = append(hints, base.Hint{Key: key, Label: label})
		}
	}
	if mode == reader.ModeRead && h.env.Stack.Top().Place() == base.InFrame && h.roster.Current().Member != nil {
		add(keymap.Display(keys.Key(base.ModeWatch, "steer")), "steer")
		add(keymap.Display(keys.Key(base.ModeWatch, "type")), "type")
	}
	for _, b := range keys.Bindings(mode) {
		if !b.Hint || len(b.Keys) == 0 || !h.applies(b.Action) {
			continue
		}
		key := keymap.Display(b.Keys[0])
		if b.Action == "down" {
			key = keymap.Display(keys.Key(mode, "up")) + key
		}
		add(key, h.label(b))
	}
	return hints
}

// applies keeps out of the hints what cannot act now, or has nothing to do with the selection.
func (h *hintRow) applies(action string) bool {
	top := h.env.Stack.Top()
	if h.env.Prefixed {
		return h.env.WhyNot(action) == ""
	}
	if action == "decide" {
		team, _ := decide.Next(h.roster)
		selected := h.roster.Current().Session
		return team != nil && (selected == nil || selected == team.Session)
	}
	if v, ok := top.(base.Hinter); ok {
		return v.Hints(action)
	}
	return top != nil || h.env.WhyNot(action) == "" // a view's actions are its own
}

// label is a binding's word, or a truer one for what its key does to the selection.
func (h *hintRow) label(b keymap.Binding) string {
	switch e := h.roster.Current(); {
	case h.env.Stack.Top() != nil:
	case b.Action == "steer" && e.Asks():
		return "answer"
	case b.Action == "retry" && retryResumes(e):
		return "resume"
	}
	return b.Label
}
