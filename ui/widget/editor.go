// Package widget has the self-contained pieces of the interface: a text editor, a fuzzy picker and a question.
// Each takes input events, finds its keys in a mode of the key map, and draws with package cells.
package widget

import (
	"slices"
	"strings"

	"pimux/keymap"
	"pimux/panes/input"
)

const (
	maxUndo = 100
	maxText = 1 << 20 // the longest message that the server takes
)

// Editor is a text field with readline's keys, from the mode "edit". The zero value is ready.
type Editor struct {
	Placeholder string
	OneLine     bool
	History     []string // oldest first

	// Complete returns whole replacements for the word before the cursor.
	Complete func(word string) []string

	buffer
	undo    []buffer
	last    string // the previous action
	cut     string
	back    int      // how far back in History the text comes from
	draft   string   // the text before History replaced it
	choices []string // what repeated completion goes through
	refused bool     // the last event would have made the text too long
	view    view
}

// Text returns the text.
func (e *Editor) Text() string { return e.text }

// SetText replaces the text and puts the cursor at its end.
func (e *Editor) SetText(text string) {
	e.buffer, e.undo, e.last, e.back, e.refused = buffer{text, len(text)}, nil, "", 0, false
}

// Submit returns the text, adds it to History and clears the editor.
func (e *Editor) Submit() string {
	text := e.text
	if n := len(e.History); strings.TrimSpace(text) != "" && (n == 0 || e.History[n-1] != text) {
		e.History = append(slices.Clip(e.History), text) // editors may share a History
	}
	e.SetText("")
	return text
}

// Candidates returns what completion offers at the cursor.
func (e *Editor) Candidates() []string {
	switch {
	case e.last == "complete" && len(e.choices) > 1:
		return e.choices
	case e.Complete == nil:
		return nil
	}
	return e.Complete(e.text[e.tokenStart():e.at])
}

// Handle applies a key or a paste, and reports whether it was one that the editor uses.
func (e *Editor) Handle(ev input.Event, keys *keymap.Map) (used bool) {
	var action string
	before := e.buffer
	switch ev := ev.(type) {
	case input.Paste:
		action = "paste"
		text := strings.ReplaceAll(strings.ReplaceAll(string(ev), "\r\n", "\n"), "\r", "\n") // terminals paste line breaks as CR
		if e.OneLine {
			text = strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", " ")
		}
		e.replace(e.at, e.at, text)
	case input.Key:
		if action = keys.Lookup("edit", ev.Name()); action == "" && ev.Text != "" {
			action = "type"
			e.replace(e.at, e.at, ev.Text)
		} else if !e.move(action) && !e.change(action) {
			return false
		}
	default:
		return false
	}
	if e.refused = len(e.text) > max(maxText, len(before.text)); e.refused {
		e.buffer = before
	}
	if e.text != before.text && action != "undo" && (action != e.last || action != "type") {
		e.undo = append(e.undo[max(len(e.undo)-maxUndo, 0):], before)
	}
	e.last = action
	return true
}

func (e *Editor) move(action string) bool {
	switch action {
	case "left":
		e.at = e.previous()
	case "right":
		e.at = e.next()
	case "word_left":
		e.at = e.wordStart()
	case "word_right":
		e.at = e.wordEnd()
	case "line_start":
		e.at = e.lineStart()
	case "line_end":
		e.at = e.lineEnd()
	case "up":
		return e.step(-1) || e.recall(e.back+1)
	case "down":
		return e.step(1) || e.recall(e.back-1)
	default:
		return false
	}
	return true
}

func (e *Editor) change(action string) bool {
	switch action {
	case "newline":
		if e.OneLine {
			return false
		}
		e.replace(e.at, e.at, "\n")
	case "complete":
		return e.complete()
	case "backspace":
		e.replace(e.previous(), e.at, "")
	case "delete":
		e.replace(e.at, e.next(), "")
	case "cut_word_left":
		e.remove(e.wordStart(), e.at)
	case "cut_word_right":
		e.remove(e.at, e.wordEnd())
	case "cut_to_start":
		e.remove(min(e.lineStart(), e.previous()), e.at)
	case "cut_to_end":
		e.remove(e.at, max(e.lineEnd(), e.next()))
	case "yank":
		e.replace(e.at, e.at, e.cut)
	case "undo":
		if n := len(e.undo); n > 0 {
			e.buffer, e.undo = e.undo[n-1], e.undo[:n-1]
		}
	default:
		return false
	}
	return true
}

func (e *Editor) replace(from, to int, text string) {
	e.buffer = buffer{e.text[:from] + text + e.text[to:], from + len(text)}
}

// remove cuts text for yank. Cuts in a row join up.
func (e *Editor) remove(from, to int) {
	switch text := e.text[from:to]; {
	case text == "":
	case !strings.HasPrefix(e.last, "cut_"):
		e.cut = text
	case from < e.at:
		e.cut = text + e.cut
	default:
		e.cut += text
	}
	e.replace(from, to, "")
}

func (e *Editor) recall(back int) bool {
	if back < 0 || back > len(e.History) {
		return false
	}
	if e.back == 0 {
		e.draft = e.text
	}
	text := e.draft
	if e.back = back; back > 0 {
		text = e.History[len(e.History)-back]
	}
	e.replace(0, len(e.text), text)
	return true
}

func (e *Editor) complete() bool {
	if e.choices = e.Candidates(); len(e.choices) == 0 {
		return false
	}
	start := e.tokenStart()
	choice := e.choices[(slices.Index(e.choices, e.text[start:e.at])+1)%len(e.choices)]
	if len(e.choices) == 1 {
		choice += " "
	}
	e.replace(start, e.at, choice)
	return true
}
