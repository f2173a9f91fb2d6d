package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/widget"
)

// steering is the input for messages to the selected member or guest, or to all of the selected team.
type steering struct {
	// drafts are by entry id.
	drafts  map[string]*widget.Editor
	history []string
	// outbox is sent one at a time, which keeps the messages in order.
	outbox []outgoing
	// read is how far the question above the input is scrolled.
	read int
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
	a.steering.read = 0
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

// recipients are the names that a message from an entry's input can start with.
func (a *app) recipients(e *entry) (names []string) {
	if e.session != nil {
		names = memberNames(e.session)
	} else {
		names = []string{sessions.Lead}
	}
	for _, guest := range a.fleet.Guests {
		names = append(names, guest.Name)
	}
	return append(names, sessions.All)
}

func memberNames(s *sessions.View) (names []string) {
	for _, m := range s.Members {
		names = append(names, m.Name)
	}
	return names
}

// recipient is who a message goes to unless it names others.
func (e *entry) recipient() string {
	switch {
	case e.session == nil:
		return e.name
	case e.member == nil:
		return sessions.All
	}
	return e.member.Name
}

func (st *steering) handle(a *app, ev input.Event) {
	e := a.roster.current()
	editor := st.editor(a, e)
	switch action := a.actionOf(st.mode(), ev); action {
	case "send", "later", "interrupt":
		st.send(a, e, api.SteerArgs{Later: action == "later", Interrupt: action == "interrupt"})
	case "back":
		a.drop(st)
	case "page_up", "page_down":
		st.read += distance(action, 5)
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

// address takes the @names off the start of a message. A word such as @src/main.go is no name.
func address(message string, names []string) (to []string, text string, err error) {
	for text = message; strings.HasPrefix(text, "@"); {
		end := strings.IndexFunc(text+" ", unicode.IsSpace)
		word := strings.TrimRight(text[1:end], ",:")
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
		if i < 0 && (word == "" || strings.ContainsAny(word, "/.")) {
			break
		}
		if i < 0 {
			return nil, "", fmt.Errorf("@%s is not in this team; there are %s", word, strings.Join(names, ", "))
		}
		if !slices.Contains(to, names[i]) {
			to = append(to, names[i])
		}
		text = strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	}
	if slices.Contains(to, sessions.All) {
		to = []string{sessions.All}
	}
	return to, text, nil
}
