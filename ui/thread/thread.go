// Package thread shows what an agent, a team or everyone does, in the selected entry's frame: all of it as a feed, or
// only the messages as a chat.
package thread

import (
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// Mode is a thread's in the key map.
const Mode = "feed"

// maxEntries bounds what a thread holds.
const maxEntries = 1000

// A Thread is the feed or the chat of the selected entry.
type Thread struct {
	*vlist.Framed
	env    *base.Env
	roster *fleet.Roster
	nav    fleet.Navigator
	source *fleet.Source

	args    api.FeedArgs
	entries []sessions.Entry
	problem error
	// version is the fleet's when the last page was asked for. Whatever enters the feed changes it.
	version uint64
	loading bool
}

// Actions are those that open a thread.
func Actions(env *base.Env, roster *fleet.Roster, nav fleet.Navigator) base.Actions {
	return base.Actions{
		"feed": {Run: func() { open(env, roster, nav, false) }},
		"chat": {Run: func() { open(env, roster, nav, true) }},
	}
}

// Shown returns the open thread, or nil.
func Shown(env *base.Env) *Thread {
	t, _ := env.Stack.InMode(Mode).(*Thread)
	return t
}

// open gives what has no thread of its own that of its lead, which is the whole project's.
func open(env *base.Env, roster *fleet.Roster, nav fleet.Navigator, chat bool) {
	env.Stack.CloseAll()
	e := roster.Current()
	if !e.TakesMessages() {
		e = roster.Find(e.Source.PaneID(api.LeadPane))
		nav.Select(e)
	}
	if env.Mode == base.ModeFleet || e.IsLead() {
		env.SetMode(e.OpenMode())
	}
	t := &Thread{Framed: vlist.NewFramed(env), env: env, roster: roster, nav: nav, source: e.Source}
	t.Opaque = true
	t.List.Tail = true
	t.args = api.FeedArgs{Chat: chat, Limit: maxEntries}
	if e.Session != nil {
		t.args.Session = e.Session.ID
	}
	if e.Member != nil || e.Guest != nil {
		t.args.Member = e.Recipient()
	}
	t.SetInputCapture(env.OnAction(t, t.do))
	env.Stack.Open(t)
	t.fetch()
}

// Mode implements base.View.
func (*Thread) Mode() string { return Mode }

// Place implements base.View.
func (*Thread) Place() base.Place { return base.InFrame }

// Shrinks implements base.Shrinker, so that the latest entries stay in sight above the input.
func (*Thread) Shrinks() {}

// Badge implements base.Badger. It is also the action that opens such a thread.
func (t *Thread) Badge() string {
	if t.args.Chat {
		return "chat"
	}
	return "feed"
}

// Follow implements base.Follower.
func (t *Thread) Follow() {
	if !t.loading && t.version != t.source.State.Version {
		t.fetch()
	}
}

func (t *Thread) fetch() {
	args := t.args
	// A message that was queued comes in no later page, so the fleet or a fresh page must give its state.
	for i := range t.entries {
		if e := &t.entries[i]; e.State == sessions.Queued {
			if m := t.source.Message(e.Session, e.Message); m == nil {
				args.After = nil
			} else {
				e.State = m.State
			}
		}
	}
	t.loading = true
	t.version = t.source.State.Version
	t.source.Call(api.Feed, args, func(page api.FeedPage, err error) {
		t.loading = false
		t.problem = err
		if err == nil {
			t.take(page, args.After == nil)
		}
		if t.env.Stack.Has(t) {
			t.Follow()
		}
	})
}

func (t *Thread) take(page api.FeedPage, whole bool) {
	t.args.After = page.Cursor
	if whole {
		t.entries = nil
	}
	for _, e := range page.Entries {
		if e.Kind == sessions.EventSession { // several teams share the lead's feed
			e.Who = e.Session
			if s := t.source.Session(e.Session); s != nil {
				e.Who = s.Team
			}
		}
		t.entries = append(t.entries, e)
	}
	dropped := max(0, len(t.entries)-maxEntries)
	t.entries = t.entries[dropped:]
	t.List.Dropped(dropped)
}

func (t *Thread) do(action string) bool {
	switch action {
	case "":
		return false
	case "toggle":
		open(t.env, t.roster, t.nav, !t.args.Chat)
	case "next":
		t.step(1)
	case "previous":
		t.step(-1)
	case "back":
		t.env.Stack.Close(t)
		if t.roster.Current().Guest != nil {
			t.env.Do("fleet")
		}
	default:
		t.List.Scroll(vlist.Distance(action, t.List.Page()-1))
		t.env.Do(action)
	}
	return true
}

// step shows the same kind of thread for another agent or team.
func (t *Thread) step(by int) {
	agents := fleet.Where(t.roster.All, func(e *fleet.Entry) bool { return e.TakesMessages() || e.IsLead() })
	t.nav.Open(t.roster.Step(agents, by))
	open(t.env, t.roster, t.nav, t.args.Chat)
}
