package ui

import (
	"cmp"
	"slices"
	"strings"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/flow"
	"pimux/ui/mount"
	"pimux/ui/widget"
)

// steering is the input for messages to the selected member or guest, or to all of the selected team.
type steering struct {
	// drafts are by entry id.
	drafts  map[string]*widget.Editor
	history []string
	// outbox is sent one at a time, which keeps the messages in order.
	outbox []outgoing
	// question scrolls what stands above the input.
	question flow.Window
}

type outgoing struct {
	api.SteerArgs
	// outside marks a recipient that is in no team, and so gets a plain message.
	outside bool
	// draft gets the typed text back if the message is refused.
	draft *widget.Editor
	typed string
}

func (st *steering) draft(id string) *widget.Editor {
	if st.drafts[id] == nil {
		if st.drafts == nil {
			st.drafts = map[string]*widget.Editor{}
		}
		st.drafts[id] = &widget.Editor{Placeholder: "a message, or @name for someone else"}
	}
	return st.drafts[id]
}

// recallSent puts what the person has sent before this attach into the history. The journals have
// it, so it outlives a crash and goes when its session is deleted.
func (a *app) recallSent() {
	call(a, api.Feed, api.FeedArgs{Chat: true, Limit: threadLength}, func(page api.FeedPage, _ error) { // the input works without it
		var sent []string
		for _, e := range page.Entries {
			if e.Who == sessions.Person {
				sent = append(sent, e.Text)
			}
		}
		a.steering.history = slices.Compact(append(sent, a.steering.history...))
	})
}

func (a *app) steer() {
	// Only the recipient's own transcript or thread stays open under the input.
	for _, l := range a.layers {
		_, threaded := l.(*thread)
		if m, ok := l.(*mounted); !threaded && (!ok || m.whole) {
			a.drop(l)
		}
	}
	if a.roster.current().session == nil && len(a.layers) == 0 {
		a.showThread(true) // outside a team, the chat is where a message's state shows
	}
	a.steering.question = flow.Window{}
	a.push(&a.steering)
}

func (*steering) mode() string { return "steer" }

// editor is the selected entry's draft, with the shared history and its team's names.
func (st *steering) editor(a *app, e *entry) *widget.Editor {
	editor := st.draft(e.id)
	editor.History = st.history
	editor.Complete = func(word string) []string {
		var found []string
		for _, name := range a.recipients(e) {
			if word != "" && strings.HasPrefix("@"+strings.ToLower(name), strings.ToLower(word)) {
				found = append(found, "@"+name+" ")
			}
		}
		return found
	}
	return editor
}

func (st *steering) handle(a *app, ev input.Event) {
	e := a.roster.current()
	editor := st.editor(a, e)
	switch action := a.host.Action(st.mode(), ev); action {
	case "send", "later", "interrupt":
		st.send(a, e, api.SteerArgs{Later: action == "later", Interrupt: action == "interrupt"})
	case "back":
		a.drop(st)
	case "page_up", "page_down":
		st.question.Scroll(mount.Distance(action, 5))
	case "recipient":
		if len(editor.Candidates()) == 0 || !editor.Handle(ev, a.keys) {
			team := where(a.roster.all, func(o *entry) bool { return o.session == e.session && o.pane == nil || o == e })
			t, threaded := layerOf[*thread](a)
			a.closeLayers()
			if a.choose(team[(slices.Index(team, e)+1)%len(team)]); a.roster.current().pane == nil && a.mode == modePane && e.pane != nil {
				a.mode = modeWatch
			}
			if threaded {
				a.showThread(t.args.Chat)
			}
			a.steer()
		}
	default:
		if strings.HasPrefix(action, ":") {
			a.do(action)
		} else {
			editor.Handle(ev, a.keys)
		}
	}
}

func (st *steering) send(a *app, e *entry, args api.SteerArgs) {
	editor := st.editor(a, e)
	to, text, err := address(editor.Text(), a.recipients(e))
	if err != nil {
		a.warn("%v", err)
		return
	}
	if strings.TrimSpace(text) == "" {
		a.warn("There is nothing to send")
		return
	}
	if len(to) == 0 {
		to = []string{e.recipient()}
	}
	outside := func(name string) bool {
		return e.session == nil || name != sessions.All && !slices.Contains(memberNames(e.session), name)
	}
	if (args.Later || args.Interrupt) && slices.ContainsFunc(to, outside) {
		a.warn("Only a team's member can be interrupted, or get a message when it finishes")
		return
	}
	if e.session != nil {
		args.SessionArgs = e.sessionArgs()
	}
	typed, idle := editor.Submit(), len(st.outbox) == 0
	st.history = editor.History
	for _, name := range to {
		args.Member, args.Message = name, text
		st.outbox = append(st.outbox, outgoing{args, outside(name), editor, typed})
	}
	if idle {
		st.flush(a)
	}
}

func (st *steering) flush(a *app) {
	m := st.outbox[0]
	done := func(receipt api.Receipt, err error) {
		if err != nil {
			a.warn("Not sent to %s: %v", m.Member, err)
			m.draft.SetText(cmp.Or(m.draft.Text(), m.typed))
		} else if receipt.Note != "" {
			a.inform("%s", receipt.Note)
		}
		if st.outbox = st.outbox[1:]; len(st.outbox) > 0 {
			st.flush(a)
		}
	}
	if m.outside {
		call(a, api.Message, api.MessageArgs{To: m.Member, Message: m.Message}, done)
	} else {
		call(a, api.Steer, m.SteerArgs, done)
	}
}
