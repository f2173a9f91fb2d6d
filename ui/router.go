package ui

import (
	"time"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/fleet"
	"pimux/ui/term"
	"pimux/ui/thread"
)

// cueWindow is how soon after a key to the lead a cue counts as that key's doing.
const cueWindow = 3 * time.Second

// router takes every event from the terminal. It keeps the prefix for itself, writes what is typed straight to the
// pane, and sends all else through tview to the focus.
type router struct {
	*navigator
	term terminal
	// typedToLead is when a key last went to a lead from this client.
	typedToLead time.Time
	// unfocused means that the terminal's window does not have the keyboard.
	unfocused bool
}

func (r *router) actions() base.Actions {
	return base.Actions{
		"prefix": {Run: func() { r.env.Prefixed = true }, KeyOnly: true},
		"send_prefix": {
			Run:     func() { r.typeIn(r.env.Key()) },
			WhyNot:  func() string { return base.Unless(r.roster.Current().Alive(), "Nothing runs in this pane") },
			KeyOnly: true,
		},
	}
}

func (r *router) handle(ev input.Event) {
	if !r.route(ev) {
		r.term.SkipDraw()
		return
	}
	r.env.Changed()
	r.markSeen()
	switch ev.(type) {
	case input.Key, input.Paste, input.Mouse:
		r.roster.Current().Source.Panes.Claim()
	}
}

// route reports whether the event may have changed what is drawn.
func (r *router) route(ev input.Event) (changed bool) {
	env := r.env
	switch ev := ev.(type) {
	case term.Resize:
	case input.Color:
		colors := env.LearnColor(ev)
		for _, source := range r.roster.Sources {
			source.Panes.SetColors(colors)
		}
	case input.Focus:
		r.unfocused = !bool(ev)
		r.sendIfTyping(ev)
	case input.KeyRelease:
		r.sendIfTyping(ev)
		return false
	case input.Mouse:
		if ev.Action == input.MousePress {
			env.Notice = base.Notice{}
			env.Prefixed = false
		}
		return env.Send(ev) || ev.Action == input.MousePress
	case input.Paste:
		env.Notice = base.Notice{}
		env.Prefixed = false
		r.paste(ev)
	case input.Key:
		hadNotice := env.Notice.Text != ""
		env.Notice = base.Notice{}
		r.sidebar.FollowSelection()
		return r.key(ev) || hadNotice
	default:
		return false
	}
	return true
}

func (r *router) paste(text input.Paste) {
	switch mode := r.keyMode(); {
	case mode == base.ModePane:
		r.typeIn(text)
	case mode == thread.Mode, r.env.Stack.Top() == nil && r.roster.Current().TakesMessages():
		r.env.Do("steer")
		r.env.Send(text)
	case r.env.Stack.Top() == nil:
		r.env.Notice.Warn("Nothing here takes a paste")
	default:
		r.env.Send(text)
	}
}

func (r *router) key(key input.Key) (changed bool) {
	env, mode, name := r.env, r.keyMode(), key.Name()
	action, isPrefix := env.Keys.Lookup(mode, name), env.Keys.Lookup(base.ModePane, name) == "prefix"
	if mode == base.ModePane && action == "" {
		return r.typeIn(key)
	}
	env.Event = key
	switch top := env.Stack.Top(); {
	case isPrefix && key.Repeat: // held, it is still one press
	case mode == base.ModePrefix:
		env.Prefixed = false
		if action != "" {
			env.Do(action)
		} else if name != "esc" {
			env.Notice.Warn("%s %s does nothing%s", env.Keys.Prefix(), keymap.Display(name), r.helpHint())
		}
	case isPrefix:
		env.Prefixed = true
	case top == nil && action == "back" && key.Repeat: // a held Esc must not run on into the lead and interrupt it
	case env.Send(key):
	case top != nil:
		r.fallBack(top)
	case action != "":
		env.Do(action)
	case key.Text != "":
		env.Notice.Warn("%s does nothing here%s", keymap.Display(name), r.helpHint())
	}
	return true
}

// fallBack gives a key that a view has not used its meaning in watch mode, as far as that suits the view's place.
func (r *router) fallBack(v base.View) {
	action, place := r.env.Action(base.ModeWatch), v.Place()
	lists := action == "help" || action == "palette"
	if place == base.Screen && lists || place == base.InFrame && (lists || r.env.Offered(action)) {
		r.env.Do(action)
	}
}

// helpHint ends a message about a key that is not bound.
func (r *router) helpHint() string {
	if key := r.env.KeyFor("help"); key != "" {
		return "; " + key + " lists the keys"
	}
	return ""
}

// typeIn gives a key or a paste to the selected pane, and reports whether that ends a look at a history.
func (r *router) typeIn(ev input.Event) (changed bool) {
	e := r.roster.Current()
	if e.IsLead() {
		r.typedToLead = r.env.Now()
	}
	e.Send(ev)
	return r.tiles.Resume()
}

func (r *router) justTypedToLead(source *fleet.Source) bool {
	e := r.roster.Current()
	return r.keyMode() == base.ModePane && e.IsLead() && e.Source == source && r.env.Now().Sub(r.typedToLead) <= cueWindow
}

// markSeen notes that the person has an alert, or a member that has ended, in front of them.
func (r *router) markSeen() {
	if r.env.Mode == base.ModeFleet || r.unfocused || r.env.Stack.Covered() {
		return
	}
	e := r.roster.Current()
	r.roster.SeeAlert(e)
	if e.Unseen && e.Member != nil {
		e.Unseen = false
		e.Source.Request(api.Seen, e.MemberArgs())
	}
}
