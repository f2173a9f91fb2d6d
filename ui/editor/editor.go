// Package editor is the field in which text is typed.
//
// It stands in for tview's TextArea and InputField. In a field of 100x8 a TextArea takes 11 ms for a paste of 100 KB and
// 110 ms for 1 MB, where this takes 1 and 11, and 0.12 to 0.2 ms for a letter after the first, where this takes 0.04. A
// TextArea also hides control characters that will be sent, and cannot say how many rows its text needs.
package editor

import (
	"slices"
	"strings"

	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/cells"
)

const (
	maxUndo = 100
	maxText = 1 << 20 // the longest message that the server takes
)

// Editor is a text field with readline's keys, from the mode "edit".
type Editor struct {
	*tview.Box
	// Label stands before the first row.
	Label       cells.Span
	Placeholder string
	OneLine     bool
	History     []string // oldest first

	// Complete returns whole replacements for the word before the cursor.
	Complete func(word string) []string
	// Changed, if set, is called when a key or a paste has changed the text.
	Changed func()

	env      *base.Env
	disabled bool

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

// New returns an empty editor.
func New(env *base.Env, placeholder string) *Editor {
	e := &Editor{Box: base.NewBox(), Placeholder: placeholder, env: env}
	e.SetInputCapture(env.OnKey(e.key))
	return e
}

// NewLine returns an empty editor for one line.
func NewLine(env *base.Env, placeholder string) *Editor {
	e := New(env, placeholder)
	e.OneLine = true
	return e
}

// Text returns the text.
func (e *Editor) Text() string { return e.text }

// SetText replaces the text and puts the cursor at its end.
func (e *Editor) SetText(text string) {
	e.buffer = buffer{text, len(text)}
	e.undo = nil
	e.last = ""
	e.back = 0
	e.refused = false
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

// Completes reports whether the key being handled completes the word at the cursor.
func (e *Editor) Completes() bool {
	return e.env.Action("edit") == "complete" && len(e.Candidates()) > 0
}

func (e *Editor) key(key input.Key) (used bool) {
	before, action := e.buffer, e.env.Action("edit")
	switch {
	case e.disabled:
		return false
	case action == "" && key.Text != "":
		action = "type"
		e.replace(e.at, e.at, key.Text)
	case !e.move(action) && !e.change(action):
		return false
	}
	e.record(action, before)
	return true
}

// PasteHandler implements tview.Primitive.
func (e *Editor) PasteHandler() func(string, func(tview.Primitive)) {
	return func(text string, _ func(tview.Primitive)) {
		if e.disabled {
			return
		}
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n") // terminals paste line breaks as CR
		if e.OneLine {
			text = strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", " ")
		}
		before := e.buffer
		e.replace(e.at, e.at, text)
		e.record("paste", before)
	}
}

// record takes back an action that has made the text too long, and keeps any other for undo.
func (e *Editor) record(action string, before buffer) {
	e.refused = len(e.text) > max(maxText, len(before.text))
	if e.refused {
		e.buffer = before
	}
	changed := e.text != before.text
	if changed && action != "undo" && (action != e.last || action != "type") {
		e.undo = append(e.undo[max(len(e.undo)-maxUndo, 0):], before)
	}
	e.last = action
	if changed && e.Changed != nil {
		e.Changed()
	}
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
	e.back = back
	if back > 0 {
		text = e.History[len(e.History)-back]
	}
	e.replace(0, len(e.text), text)
	return true
}

func (e *Editor) complete() bool {
	e.choices = e.Candidates()
	if len(e.choices) == 0 {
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
