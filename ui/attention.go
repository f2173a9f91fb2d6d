package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// wanting returns the entries that need the person, first those that stand still, and those that have ended unseen.
func (a *app) wanting() (needy, unseen []*entry) {
	alerted := where(a.roster.all, func(e *entry) bool { return e.needsYou() && !e.waitsForYou() })
	return append(where(a.roster.all, (*entry).waitsForYou), alerted...), where(a.roster.all, func(e *entry) bool { return e.Unseen && !e.needsYou() })
}

// nextWanting returns the entry that the jump key goes to, or nil.
func (a *app) nextWanting() *entry {
	needy, unseen := a.wanting()
	queue := slices.Concat(needy, unseen)
	if len(queue) == 0 {
		return nil
	}
	if current := a.roster.current(); current.needsYou() && a.mode != modeFleet {
		return queue[(slices.Index(queue, current)+1)%len(queue)]
	}
	return queue[0]
}

// markSeen notes that the person has an alert, or a member that has ended, in front of them.
func (a *app) markSeen() {
	e := a.roster.current()
	if a.mode == modeFleet || a.unfocused || slices.ContainsFunc(a.layers, coversScreen) {
		return
	}
	if e.alert.key != "" {
		a.roster.noticed[e.id], e.noticed = e.alert.key, true
	}
	if e.Unseen && e.member != nil {
		e.Unseen = false
		request(a, api.Seen, e.memberArgs())
	}
}

// occasion changes when there may be something new to announce about an entry.
func (e *entry) occasion() string {
	task, reason := cmp.Or(e.held, e.task, &sessions.TaskView{}), e.alert.key
	if e.waitsForYou() {
		reason = fmt.Sprint(task.ID, " ", task.Progress.Pause, task.Holds)
	}
	return e.status + " " + reason
}

// announce rings once for all that has come to need the person, or has ended, since old.
func (a *app) announce(old *roster) {
	news := ""
	for _, e := range a.roster.all {
		switch was := old.find(e.id); {
		case was == nil && !e.waitsForYou(), was != nil && was.occasion() == e.occasion():
		case e.id == a.roster.selected && a.mode == modePane && !a.unfocused: // they are typing into it
		case e.needsYou():
			news = e.name + " needs you: " + sessions.Clip(cmp.Or(e.need(), "it waits for input"), 300)
		case e.isTeam() && was.status == string(graph.Running) && was.status != e.status && e.session.Status != graph.Cancelled:
			news = cmp.Or(news, fmt.Sprintf("%s: %s", e.name, cells.Word(e.status)))
		}
	}
	if news != "" && a.settings.Bell {
		a.term.Bell()
	}
	if news != "" && a.settings.Desktop {
		a.term.Notify("pimux", news)
	}
}

// tally counts what waits for the person, as in "◆ 1 needs you  • 2 new".
func (a *app) tally() cells.Line {
	var line cells.Line
	needy, unseen := a.wanting()
	if n := len(needy); n > 0 {
		verb := "need"
		if n == 1 {
			verb = "needs"
		}
		line = append(line, cells.S(fmt.Sprintf("%s %d %s you ", cells.Glyph(string(graph.NeedsInput)), n, verb), a.th.Attention))
	}
	if n := len(unseen); n > 0 {
		line = append(line, cells.S(fmt.Sprintf("• %d new ", n), a.th.Unseen))
	}
	return line
}

func (a *app) projectName() string { return filepath.Base(a.project.Root) }
