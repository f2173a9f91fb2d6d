package base

import (
	"fmt"
	"unicode/utf8"
)

// A Notice is a message that stays until the next key, so it needs no timer and cannot be missed.
type Notice struct {
	Text    string
	Warning bool
}

// Inform replaces the notice by good or plain news.
func (n *Notice) Inform(format string, args ...any) { *n = Notice{Text: fmt.Sprintf(format, args...)} }

// Warn replaces the notice by bad news.
func (n *Notice) Warn(format string, args ...any) { *n = Notice{fmt.Sprintf(format, args...), true} }

// Report says how a command went. success may be empty.
func (n *Notice) Report(err error, success string) {
	if err != nil {
		n.Warn("%v", err)
	} else {
		n.Inform("%s", success)
	}
}

// Yank copies text, and says so.
func (e *Env) Yank(text string) {
	if text == "" {
		e.Notice.Warn("There is nothing to copy here")
		return
	}
	e.Copy(text)
	e.Notice.Inform("Copied %d characters", utf8.RuneCountInString(text))
}
