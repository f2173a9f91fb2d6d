package ui

import (
	"maps"

	"pimux/ui/base"
	"pimux/ui/board"
	"pimux/ui/browser"
	"pimux/ui/decide"
	"pimux/ui/diff"
	"pimux/ui/reader"
	"pimux/ui/steer"
	"pimux/ui/thread"
)

// actions gathers what each part of the screen can do. A new view adds one line here.
func (a *app) actions() base.Actions {
	env, roster, nav := a.env, a.roster, a.nav
	boards := board.NewOpener(env, roster, nav)
	all := base.Actions{
		"redraw": {Run: a.term.Repaint},
		"detach": {Run: func() { a.quit(ErrDetached) }},
	}
	for _, some := range []base.Actions{
		a.router.actions(),
		a.layout.actions(),
		nav.actions(),
		controls{env, roster}.actions(),
		nav.sidebar.Actions(),
		nav.tiles.Actions(),
		a.palette.Actions(),
		boards.Actions(),
		browser.Actions(env, roster),
		decide.Actions(env, roster, boards.Open),
		diff.Actions(env, roster),
		reader.Actions(env, roster),
		steer.Actions(env, roster, nav, a.outbox),
		thread.Actions(env, roster, nav),
	} {
		maps.Copy(all, some)
	}
	return all
}
