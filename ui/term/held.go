package term

import (
	"time"

	"pimux/panes/input"
)

// repeatGap is longer than a keyboard's usual wait before it repeats. It ends a hold whose release an input method swallowed.
const repeatGap = time.Second

// held keeps a key that is held down from acting on whatever its first press brought up.
type held struct {
	releases bool // the terminal reports the release of a letter
	letter   rune // the letter that is down, if it was the last key
	at       time.Time
}

// filter returns ev, marked if it is a repeat, or nil for a repeat of Esc, which would run on into Pi and interrupt it.
// The kitty protocol repeats a letter as plain text, so only the lack of a release tells that from a second press.
func (h *held) filter(ev input.Event, now time.Time) input.Event {
	switch k := ev.(type) {
	case input.KeyRelease:
		h.releases = h.releases || isLetter(input.Key(k))
		if k.Code == h.letter {
			h.letter = 0
		}
	case input.Key:
		if k.Repeat && k.Name() == "esc" {
			return nil
		}
		if !isLetter(k) {
			h.letter = 0
			break
		}
		k.Repeat = k.Repeat || h.releases && k.Code == h.letter && now.Sub(h.at) < repeatGap
		h.letter, h.at = k.Code, now
		return k
	}
	return ev
}

// isLetter reports whether k types a letter whose release has the same code, whatever the modifiers are by then.
func isLetter(k input.Key) bool { return k.Text != "" && k.Code >= 'a' && k.Code <= 'z' }
