package ui

import (
	"fmt"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// An alert is a reason to need the person that holds up nothing, so a look at it is enough.
type alert struct {
	// key tells one alert from the next while its text changes.
	key, text string
}

func (e *entry) needsYou() bool { return e.waitsForYou() || e.alert.key != "" && !e.noticed }

// waitsForYou reports whether something stands still until the person acts.
func (e *entry) waitsForYou() bool { return e.status == string(graph.NeedsInput) || e.held != nil }

func (e *entry) asks() bool { return e.member != nil && e.task.Progress.Pause == graph.PauseQuestion }

// need says what the entry needs the person for, or is empty.
func (e *entry) need() string {
	switch {
	case e.held != nil:
		return e.held.ID + " " + e.held.Reason
	case !e.waitsForYou():
		return e.alert.text
	case e.member != nil:
		return e.task.Reason
	case e.guest != nil:
		return "waits in its own terminal: " + e.guest.Dialog
	}
	return e.pane.Dialog
}

// heldAside returns a task that needs input and for which no member stands, or nil. A plan is one
// decision, however many tasks it holds.
func heldAside(s *sessions.View, ofMembers map[string]*sessions.TaskView) (held *sessions.TaskView) {
	var ofPlan *sessions.TaskView
	planShown := false
	for i := len(s.Tasks) - 1; i >= 0; i-- {
		t := &s.Tasks[i]
		if t.Status != graph.NeedsInput {
			continue
		}
		shown := ofMembers[t.ID] != nil
		if decisionOn(t) == string(graph.HoldPlan) {
			ofPlan, planShown = t, planShown || shown
		} else if !shown {
			held = t
		}
	}
	if held == nil && !planShown {
		return ofPlan
	}
	return held
}

func alertOf(e *entry) alert {
	switch {
	case e.Silent:
		since := "silent since " + e.LastActive.Local().Format("15:04")
		return alert{since, since}
	case e.isTeam() && runsLow(e.session):
		// Once the budget is used up, the paused members say so.
		if e.session.Spent < 1 {
			return alert{fmt.Sprint(e.session.Budget), budgetText(e.session)}
		}
	case e.member != nil && e.task.Status == graph.Running && e.task.Warned:
		return alert{fmt.Sprint(e.task.ID, " ", e.task.Raised), "its task's budget runs low"}
	case e.flawed != nil && e.Unseen:
		return alert{fmt.Sprint(e.flawed.ID, " ", e.flawed.Starts), flaw(e.flawed)}
	}
	return alert{}
}

// flaw is what a person should know about a task that has ended, beyond its state.
func flaw(t *sessions.TaskView) string {
	switch {
	case t.Exhausted && t.Status == graph.Failed:
		return "out of tries: " + t.Error
	case t.Warning != "" && t.Status.Finished():
		return "warning: " + t.Warning
	}
	return ""
}

// retryText counts down to a task's next try after a provider's error, or is empty.
func retryText(t *sessions.TaskView, now time.Time) string {
	switch left := t.Progress.RetryAt.Sub(now); {
	case t.Status != graph.Running || t.Progress.RetryAt.IsZero():
		return ""
	case left > 0:
		return "retries in " + cells.Elapsed(left+time.Second-1)
	}
	return "retrying"
}

// drawNeed lays what the selected entry needs over the bottom of its frame, with the keys that settle it.
func (a *app) drawNeed(s tcell.Screen) {
	e := a.roster.current()
	t := a.tileOf(e)
	if !e.waitsForYou() || a.mode == modePane || len(a.layers) > 0 || a.history != nil || e.member == nil || a.showsCard(e) {
		return
	}
	title, lines := a.needPanel(e, t.frame.W-4)
	if room := max(1, t.frame.H/2); len(lines) > room {
		lines = append(lines[:room-1], cells.Line{cells.S(fmt.Sprintf("↓ %d more lines", len(lines)-room+1), a.th.Dim)})
	}
	frame := cells.Rect{X: t.frame.X, Y: t.frame.Y + t.frame.H - len(lines) - 2, W: t.frame.W, H: len(lines) + 2}
	cells.Fill(s, frame, a.th.Text)
	putLines(s, cells.Frame(s, frame, a.th.NeedsInput, title, nil).Inset(1, 0), lines)
	if t.frame != t.inner && frame.Y > t.frame.Y {
		cells.Put(s, frame.X, frame.Y, 1, cells.Line{cells.S("├", a.th.NeedsInput)})
		cells.Put(s, frame.X+frame.W-1, frame.Y, 1, cells.Line{cells.S("┤", a.th.NeedsInput)})
	}
	putFootline(s, frame, a.remedies(e.session, e.task, a.mode))
}

// remedies are the keys of a mode that deal with what a task, or without one the session, needs.
func (a *app) remedies(s *sessions.View, t *sessions.TaskView, mode string) (line cells.Line) {
	add := func(action, label string) {
		if key := a.keys.Key(mode, action); key != "" {
			line = append(line, cells.S(" · ", a.th.Dim), cells.S(keymap.Display(key), a.th.Key), cells.S(" "+label, a.th.Dim))
		}
	}
	switch {
	case t == nil:
	case t.Progress.Pause == graph.PauseQuestion:
		add("steer", "answer")
	case t.Progress.Pause == graph.PauseEscape:
		add("steer", "tell it how to go on")
	case t.Progress.Pause == graph.PauseDialog:
		add("type", "answer in its pane")
	case undecided(t):
		if add("decide", "approve or reject"); t.Progress.Pause == graph.PauseRounds {
			add("steer", "another round")
		}
	case mode != "board" && resumes(s, t):
		add("retry", "resume the team")
	case t.Status.Stopped():
		add("retry", "retry")
	}
	if canRaise(s) {
		add("raise", "double the budget")
	}
	return line[min(1, len(line)):]
}

func (a *app) needPanel(e *entry, width int) (title cells.Line, lines []cells.Line) {
	heading, words := e.name+" needs you", e.need()
	if e.asks() {
		heading, words = e.name+" asks", strings.TrimPrefix(words, "asks: ")
	}
	return cells.Line{cells.S(heading, a.th.Attention)}, a.wrap(paragraph{text: words, style: a.th.Text}, width)
}
