package ui

import (
	"cmp"
	"fmt"

	"pimux/keymap"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

// An action is what a key of the app's own modes does. Its keys and words are in keymap/defaults.
type action struct {
	run func(*app)
	// why says why the action cannot act on the selected entry, or is empty. It may be nil.
	why func(*app, *entry) string
	// keyOnly keeps the action out of the palette: it makes sense only as a key in its mode.
	keyOnly bool
}

// actionNamed is the table of actions.
func actionNamed(name string) action {
	switch name {
	case "up", "down", "page_up", "page_down", "top", "bottom":
		return action{run: func(a *app) { a.move(name) }, keyOnly: true}
	case "prefix":
		return action{run: func(a *app) { a.prefixed = true }, keyOnly: true}
	case "send_prefix":
		return action{run: func(a *app) { a.typeIn(a.lastKey) }, why: whyNotAlive, keyOnly: true}
	case "back":
		return action{run: (*app).back, keyOnly: true}
	case "watch":
		return action{run: func(a *app) { a.open(a.roster.current()) }, keyOnly: true}
	case "number":
		return action{run: (*app).showNumber, keyOnly: true}
	case "fleet":
		return action{run: (*app).toFleet}
	case "next":
		return action{run: func(a *app) { a.cycle(a.roster.numbered(), 1) }, why: whyAlone}
	case "previous":
		return action{run: func(a *app) { a.cycle(a.roster.numbered(), -1) }, why: whyAlone}
	case "other":
		return action{run: func(a *app) { a.cycle(a.framed(), 1) }, why: whyOneFrame}
	case "last":
		return action{run: func(a *app) { a.open(a.roster.find(a.roster.before)) }, why: whyNoLast}
	case "attention":
		return action{run: func(a *app) { a.open(a.nextWanting()) }, why: whyNoAttention}
	case "filter":
		return action{run: (*app).filter}
	case "fold":
		return action{run: (*app).fold, why: whyNoTeam}
	case "graph":
		return action{run: func(a *app) { a.open(a.team()) }, why: whyNoTeams}
	case "zoom":
		return action{run: func(a *app) { a.geometry.spec.Zoom = !a.geometry.spec.Zoom }}
	case "grid":
		return action{run: func(a *app) { a.toggle(arrangeGrid) }, why: whyNoGrid}
	case "beside":
		return action{run: func(a *app) { a.toggle(arrangeBeside) }, why: whyNoBeside}
	case "sidebar":
		return action{run: func(a *app) { a.geometry.spec.Hidden = !a.geometry.spec.Hidden }}
	case "narrower":
		return action{run: func(a *app) { a.resizeSidebar(a.geometry.plan.Sidebar.W - 2) }}
	case "wider":
		return action{run: func(a *app) { a.resizeSidebar(a.geometry.plan.Sidebar.W + 2) }}
	case "steer":
		return action{run: (*app).steer, why: whyNoSteer}
	case "type":
		return action{run: (*app).startTyping, why: whyNoPane}
	case "transcript":
		return action{run: (*app).read, why: whyNoTranscript}
	case "diff":
		return action{run: (*app).diff, why: whyNoDiff}
	case "merge":
		return action{run: func(a *app) { a.runLine(api.Merge.Name) }, why: whyNoMerge}
	case "feed", "chat":
		return action{run: func(a *app) { a.showThread(name == "chat") }}
	case "board":
		return action{run: (*app).showBoard, why: whyNoTeams}
	case "decide":
		return action{run: (*app).decide, why: whyNoDecision}
	case "raise":
		return action{run: (*app).raise, why: whyNoRaise}
	case "copy":
		return action{run: (*app).copyMode, why: whyNoScreen}
	case "restart":
		return action{run: (*app).restart, why: whyNoRestart}
	case "retry":
		return action{run: (*app).retry, why: whyNoRetry}
	case "stop":
		return action{run: (*app).stop, why: whyNoStop}
	case "shell":
		return action{run: func(a *app) { request(a, api.PaneNew, api.PaneNewArgs{}) }}
	case "sessions":
		return action{run: func(a *app) { a.browse() }}
	case "stats":
		return action{run: func(a *app) { a.browse().ShowStats("") }}
	case "palette":
		return action{run: (*app).palette, keyOnly: true}
	case "help":
		return action{run: (*app).help}
	case "redraw":
		return action{run: func(a *app) { a.term.Repaint() }}
	case "detach":
		return action{run: func(a *app) { a.quit(ErrDetached) }}
	}
	return action{}
}

// do runs an action or a bound command line, or says why it cannot.
func (a *app) do(name string) {
	if line, ok := keymap.Command(name); ok {
		a.runLine(line)
	} else if reason := a.whyNot(name); reason != "" {
		a.warn("%s", reason)
	} else if run := actionNamed(name).run; run != nil {
		run(a)
	}
}

func (a *app) whyNot(name string) string {
	if why := actionNamed(name).why; why != nil {
		return why(a, a.roster.current())
	}
	return ""
}

func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func whyAlone(a *app, _ *entry) string {
	return unless(len(a.roster.numbered()) > 1, "There is no other pane")
}

func whyOneFrame(a *app, _ *entry) string {
	return unless(len(a.geometry.tiles) > 1, "Only one pane is on the screen")
}

func whyNoLast(a *app, _ *entry) string {
	return unless(a.roster.find(a.roster.before) != nil, "No other pane has been shown")
}

func whyNoAttention(a *app, _ *entry) string {
	return unless(a.nextWanting() != nil, "Nothing needs you")
}

func whyNoTeams(a *app, _ *entry) string {
	return unless(a.team() != nil, "There is no team yet: ask the lead for one")
}

func whyNoGrid(a *app, _ *entry) string {
	return unless(a.geometry.arrangement == arrangeGrid || len(a.roster.all) > 1, "There is no other pane")
}

func whyNoBeside(a *app, _ *entry) string {
	return unless(a.geometry.arrangement == arrangeBeside || len(a.roster.all) > 1, "There is nothing to show beside the lead")
}

func whyNoTeam(_ *app, e *entry) string {
	return unless(e.session != nil, "Select a team or a member first")
}

func whyNoSteer(a *app, e *entry) string {
	_, threaded := layerOf[*thread](a)
	return unless(e.pane == nil || threaded, "Select a team or a member first")
}

func whyNoPane(_ *app, e *entry) string {
	return cmp.Or(unless(!e.isTeam(), "Select a member first"), unless(e.guest == nil, "%s runs in another terminal", e.name))
}

func whyNotAlive(_ *app, e *entry) string { return unless(e.alive(), "Nothing runs in this pane") }

func whyNoScreen(a *app, e *entry) string {
	return unless(a.viewer.Screen(e.Pane) != nil, "%s has no screen to copy from", e.name)
}

func whyNoTranscript(_ *app, e *entry) string {
	return cmp.Or(unless(!e.isTeam(), "Select a member first"), unless(e.transcript() != "", "%s has no saved conversation", e.name))
}

func whyNoRestart(_ *app, e *entry) string {
	return cmp.Or(unless(e.isPi(), "Only a Pi can be started again"), unless(!e.alive(), "%s is running", e.name))
}

func whyNoRetry(a *app, e *entry) string {
	stopped := e.member != nil && (canRetry(e.task) || resumes(e.session, e.task)) ||
		e.isTeam() && e.session.Status != graph.Running && e.session.Status != graph.Completed
	return cmp.Or(whyNoTeam(a, e), unless(stopped, "%s has nothing to try again", e.name))
}

func whyNoStop(a *app, e *entry) string {
	if e.isTeam() {
		return unless(e.session.Status == graph.Running, "%s has already ended", e.name)
	}
	return cmp.Or(whyNoPane(a, e), unless(e.alive() || !e.isPi(), "%s is not running", e.name))
}
