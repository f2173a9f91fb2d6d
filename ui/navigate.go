package ui

import (
	"cmp"
	"slices"
	"strconv"

	"pimux/panes/input"
	"pimux/ui/base"
	"pimux/ui/fleet"
	"pimux/ui/pane"
	"pimux/ui/sidebar"
	"pimux/ui/steer"
	"pimux/ui/thread"
)

// navigator changes the selection and the mode.
type navigator struct {
	env     *base.Env
	roster  *fleet.Roster
	tiles   *pane.Tiles
	sidebar *sidebar.Sidebar
	// last is the ID of the entry that was shown before the selected one.
	last string
}

func (n *navigator) actions() base.Actions {
	roster := n.roster
	cycle := func(by int) base.Action {
		return base.Action{
			Run:    func() { n.Open(roster.Step(roster.Numbered(), by)) },
			WhyNot: func() string { return base.Unless(len(roster.Numbered()) > 1, "There is no other pane") },
		}
	}
	open := func(target func() *fleet.Entry, whyNot string) base.Action {
		return base.Action{Run: func() { n.Open(target()) }, WhyNot: func() string { return base.Unless(target() != nil, "%s", whyNot) }}
	}
	return base.Actions{
		"back":      {Run: n.back, KeyOnly: true},
		"watch":     {Run: func() { n.Open(roster.Current()) }, KeyOnly: true},
		"number":    {Run: n.openNumbered, KeyOnly: true},
		"fleet":     {Run: n.toFleet},
		"type":      {Run: n.startTyping, WhyNot: func() string { return whyNoPane(roster.Current()) }},
		"graph":     {Run: func() { n.Open(roster.Team()) }, WhyNot: roster.WhyNoTeam},
		"next":      cycle(1),
		"previous":  cycle(-1),
		"last":      open(func() *fleet.Entry { return roster.Find(n.last) }, "No other pane has been shown"),
		"attention": open(n.nextForAttention, "Nothing needs you"),
	}
}

func whyNoPane(e *fleet.Entry) string {
	return cmp.Or(base.Unless(!e.IsTeam() && e.Schedule == nil, "Select a member first"), base.Unless(e.Guest == nil, "%s runs in another terminal", e.Name))
}

// keyMode is the mode of the key map that the next key is looked up in.
func (n *navigator) keyMode() string {
	switch top := n.env.Stack.Top(); {
	case n.env.Prefixed:
		return base.ModePrefix
	case top != nil:
		return top.Mode()
	case n.env.Mode == base.ModePane && !n.roster.Current().Alive():
		return base.ModeExited
	}
	return n.env.Mode
}

// sendIfTyping gives an event to the selected pane, if that has the keys.
func (n *navigator) sendIfTyping(ev input.Event) {
	if n.keyMode() == base.ModePane {
		n.roster.Current().Send(ev)
	}
}

// Select implements fleet.Navigator.
func (n *navigator) Select(e *fleet.Entry) {
	n.roster.Reveal(e)
	if e.ID == n.roster.Selected {
		return
	}
	// These belong to the entry that is left.
	n.env.Stack.Close(n.env.Stack.InMode(steer.Mode))
	n.env.Stack.Close(n.env.Stack.InMode(thread.Mode))
	n.sendIfTyping(input.Focus(false))
	if n.env.Mode != base.ModeFleet {
		n.last = n.roster.Selected
	}
	n.roster.Selected = e.ID
	n.tiles.Resume()
	if e != n.roster.Lead() {
		n.tiles.SetPartner(e)
	}
}

// Open implements fleet.Navigator.
func (n *navigator) Open(e *fleet.Entry) {
	n.env.Stack.CloseAll()
	n.Select(e)
	if e.OpenMode() == base.ModePane {
		n.startTyping()
		return
	}
	n.env.SetMode(base.ModeWatch)
	if e.Guest != nil {
		n.env.Do("chat")
	} else if e.Retired() && e.Transcript() != "" && !e.WaitsForYou() && !e.Unstarted() {
		n.env.Do("transcript")
	}
}

func (n *navigator) startTyping() {
	n.env.Stack.CloseAll()
	n.env.SetMode(base.ModePane)
	if e := n.roster.Current(); e.Member != nil && !e.Alive() {
		n.env.Do("restart")
	}
	n.sendIfTyping(input.Focus(true))
}

// toFleet moves the keys to the sidebar. From the lead it goes straight to who matters most.
func (n *navigator) toFleet() {
	n.env.Stack.CloseAll()
	listed := n.roster.Listed
	if n.env.Mode == base.ModePane && n.roster.Current().IsLead() {
		working := fleet.Where(listed, (*fleet.Entry).Working)
		cutShort := fleet.Where(listed, func(e *fleet.Entry) bool { return e.IsTeam() && fleet.AwaitsResume(e.Session) })
		members := fleet.Where(listed, func(e *fleet.Entry) bool { return e.Member != nil })
		n.Select(slices.Concat(fleet.Where(working, (*fleet.Entry).NeedsYou), cutShort, working, members, n.roster.All[:1])[0])
	}
	n.env.SetMode(base.ModeFleet)
	n.tiles.Resume()
}

func (n *navigator) back() {
	switch {
	case n.env.Mode == base.ModeWatch:
		n.toFleet()
	case n.roster.Filter() != "":
		n.sidebar.SetFilter("")
	default:
		n.Open(n.roster.Lead())
	}
}

// selectionGone returns to the lead. A view of the whole screen does not depend on the selection, so it stays.
func (n *navigator) selectionGone() {
	if !n.env.Stack.Covered() {
		n.env.Stack.CloseAll()
	}
	n.Select(n.roster.Lead())
	n.env.SetMode(base.ModePane)
}

func (n *navigator) openNumbered() {
	name, numbered := n.env.Key().Name(), n.roster.Numbered()
	if i, err := strconv.Atoi(name); err == nil && i < len(numbered) {
		n.Open(numbered[i])
	} else {
		n.env.Notice.Warn("There is no pane %s", name)
	}
}

// nextForAttention returns the entry that the jump key goes to, or nil.
func (n *navigator) nextForAttention() *fleet.Entry {
	queue := slices.Concat(n.roster.Needy(), n.roster.Unseen())
	if n.roster.Current().NeedsYou() && n.env.Mode != base.ModeFleet {
		return n.roster.Step(queue, 1)
	}
	return cmp.Or(queue...)
}
