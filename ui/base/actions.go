package base

import (
	"fmt"
	"slices"

	"pimux/keymap"
	"pimux/themes"
	"pimux/ui/cells"
)

// An Action is something that a key of the main screen does. Its keys and words are in keymap/defaults.
type Action struct {
	Run func()
	// WhyNot says why the action cannot act now, or is empty. It may be nil.
	WhyNot func() string
	// KeyOnly keeps the action out of the palette: it makes sense only as a key in its mode.
	KeyOnly bool
}

// Actions are by the names that the key map gives them.
type Actions map[string]Action

// Unless returns a reason for WhyNot, or "" if all is well.
func Unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Do runs an action or a bound command line, or says why it cannot.
func (in *Input) Do(name string) {
	if line, ok := keymap.Command(name); ok && in.RunLine != nil {
		in.RunLine(line)
	} else if reason := in.WhyNot(name); reason != "" {
		in.notice.Warn("%s", reason)
	} else if run := in.Actions[name].Run; run != nil {
		run()
	}
}

// WhyNot says why an action cannot act now, or is empty.
func (in *Input) WhyNot(name string) string {
	if why := in.Actions[name].WhyNot; why != nil {
		return why()
	}
	return ""
}

// Offered reports whether an action makes sense outside its mode, as in the palette.
func (in *Input) Offered(name string) bool {
	action, known := in.Actions[name]
	return known && !action.KeyOnly
}

// Chord is the prefix and the key after it that run an action, or "".
func (in *Input) Chord(action string) string {
	if key := in.Keys.Key(ModePrefix, action); key != "" {
		return keymap.Display(in.Keys.Prefix()) + " " + keymap.Display(key)
	}
	return ""
}

// KeyFor is the shortest way to an action from Mode, or "".
func (in *Input) KeyFor(action string) string {
	if key := in.Keys.Key(in.Mode, action); key != "" {
		return keymap.Display(key)
	}
	return in.Chord(action)
}

// A Hint is a key that can act now.
type Hint struct{ Key, Label string }

// HintLine lays out the hints that fit a width, and at least one. The way out and the way to help
// come last, and the others give way first.
func HintLine(th *themes.Theme, hints []Hint, width int) cells.Line {
	var line cells.Line
	gap := " "
	for _, h := range hints {
		line = append(line, cells.S(gap, th.Dim), cells.S(h.Key, th.Key), cells.S(" "+h.Label, th.Dim))
		gap = " · "
	}
	n := len(hints)
	if line.Width() <= width || n <= 1 {
		return line
	}
	drop := n - 2
	if n > 3 && (hints[n-1].Label == "help" || hints[n-2].Label == "help") {
		drop = n - 3
	}
	return HintLine(th, slices.Concat(hints[:drop], hints[drop+1:]), width)
}
