package ui

import (
	"slices"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/flow"
	"pimux/ui/mount"
)

// threadLength bounds the entries that a thread holds.
const threadLength = 1000

// A thread stands in the selected entry's frame, and shows its activity or only its messages.
type thread struct {
	args    api.FeedArgs
	entries []sessions.Entry
	problem error
	// version is the fleet's when the last page was asked for. Whatever enters the feed changes it.
	version uint64
	loading bool

	window flow.Window
}

// showThread opens the selected entry's feed or chat. The lead's feed is the whole project's.
func (a *app) showThread(chat bool) {
	a.closeLayers()
	e := a.roster.current()
	if e.pane != nil {
		a.choose(a.roster.lead())
		e = a.roster.lead()
	}
	if a.mode == modeFleet {
		if a.mode = modeWatch; e.isLead() {
			a.mode = modePane
		}
	}
	t := &thread{args: api.FeedArgs{Chat: chat, Limit: threadLength}, window: flow.Window{Tail: true}}
	if e.session != nil {
		t.args.Session = e.session.ID
	}
	if e.member != nil || e.guest != nil {
		t.args.Member = e.recipient()
	}
	a.push(t)
	t.fetch(a)
}

func (*thread) mode() string { return "feed" }

func (t *thread) purpose() string {
	if t.args.Chat {
		return "chat"
	}
	return "feed"
}

func (t *thread) follow(a *app) {
	if !t.loading && t.version != a.fleet.Version {
		t.fetch(a)
	}
}

func (t *thread) fetch(a *app) {
	args := t.args
	// A message that was queued comes in no later page, so the fleet or a fresh page must give its state.
	for i := range t.entries {
		if e := &t.entries[i]; e.State == sessions.Queued {
			if m := a.message(e.Session, e.Message); m == nil {
				args.After = nil
			} else {
				e.State = m.State
			}
		}
	}
	t.loading, t.version = true, a.fleet.Version
	call(a, api.Feed, args, func(page api.FeedPage, err error) {
		if t.loading, t.problem = false, err; err == nil {
			t.take(a, page, args.After == nil)
		}
		if slices.Contains(a.layers, layer(t)) {
			t.follow(a)
		}
	})
}

func (t *thread) take(a *app, page api.FeedPage, whole bool) {
	if t.args.After = page.Cursor; whole {
		t.entries = nil
	}
	for _, e := range page.Entries {
		if e.Kind == sessions.EventSession { // several teams share the lead's feed
			e.Who = e.Session
			if team := a.roster.find(teamID(e.Session)); team != nil {
				e.Who = team.name
			}
		}
		t.entries = append(t.entries, e)
	}
	dropped := max(0, len(t.entries)-threadLength)
	t.entries = t.entries[dropped:]
	t.window.Dropped(dropped)
}

func (a *app) message(session, id string) *sessions.Message {
	if team := a.roster.find(teamID(session)); team != nil {
		if i := slices.IndexFunc(team.session.Messages, func(m sessions.Message) bool { return m.ID == id }); i >= 0 {
			return &team.session.Messages[i]
		}
	}
	return nil
}

func (t *thread) handle(a *app, ev input.Event) {
	switch action := a.host.Action(t.mode(), ev); action {
	case "toggle":
		a.showThread(!t.args.Chat)
	case "next", "previous":
		agents := where(a.roster.all, func(e *entry) bool { return e.pane == nil || e.isLead() })
		by := map[string]int{"next": 1, "previous": len(agents) - 1}[action]
		a.closeLayers()
		a.open(agents[(slices.Index(agents, a.roster.current())+by)%len(agents)])
		a.showThread(t.args.Chat)
	case "back":
		if a.drop(t); a.roster.current().guest != nil {
			a.toFleet()
		}
	default:
		if rows := mount.Distance(action, t.window.Box().H-1) + mount.WheelRows(ev); rows != 0 {
			t.window.Scroll(rows)
		} else if _, pasted := ev.(input.Paste); pasted {
			a.steer()
			a.top().handle(a, ev)
		} else if other := a.host.Action(modeWatch, ev); action == "" && !actionNamed(other).keyOnly {
			a.do(other)
		} else {
			a.do(action)
		}
	}
}
