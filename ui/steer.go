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

// steering is the input for messages to the selected member, or to all of the selected team.
type steering struct {
	// drafts are by entry id.
	drafts  map[string]*widget.Editor
	history []string
	// outbox is sent one at a time, which keeps the messages in order.
	outbox []outgoing
}

type outgoing struct {
	api.SteerArgs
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
	// Only the member's own transcript stays open under the input.
	for _, l := range a.layers {
		if m, ok := l.(*mounted); !ok || m.whole {
			a.drop(l)
		}
	}
	a.push(&a.steering)
}

func (*steering) mode() string { return "steer" }

// editor is the selected entry's draft, with the shared history and its team's names.
func (st *steering) editor(e *entry) *widget.Editor {
	editor := st.draft(e.id)
	editor.History = st.history
	editor.Complete = func(word string) []string {
		var found []string
		for _, name := range recipients(e.session) {
			if word != "" && strings.HasPrefix("@"+strings.ToLower(name), strings.ToLower(word)) {
				found = append(found, "@"+name+" ")
			}
		}
		return found
	}
	return editor
}

func recipients(s *sessions.View) []string {
	var names []string
	for _, m := range s.Members {
		names = append(names, m.Name)
	}
	return append(names, sessions.All)
}

// recipient is who a message goes to unless it names others.
func (e *entry) recipient() string {
	if e.member == nil {
		return sessions.All
	}
	return e.member.Name
}

func (st *steering) handle(a *app, ev input.Event) {
	e := a.roster.current()
	editor := st.editor(e)
	switch action := a.actionOf(st.mode(), ev); action {
	case "send", "later", "interrupt":
		st.send(a, e, api.SteerArgs{SessionArgs: e.sessionArgs(), Later: action == "later", Interrupt: action == "interrupt"})
	case "back":
		a.drop(st)
	case "recipient":
		if len(editor.Candidates()) == 0 || !editor.Handle(ev, a.keys) {
			team := where(a.roster.all, func(o *entry) bool { return o.session == e.session })
			a.closeLayers()
			a.choose(team[(slices.Index(team, e)+1)%len(team)])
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
	editor := st.editor(e)
	to, text, err := address(editor.Text(), recipients(e.session))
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
	typed, idle := editor.Submit(), len(st.outbox) == 0
	st.history = editor.History
	for _, name := range to {
		args.Member, args.Message = name, text
		st.outbox = append(st.outbox, outgoing{args, editor, typed})
	}
	if idle {
		st.flush(a)
	}
}

func (st *steering) flush(a *app) {
	m := st.outbox[0]
	call(a, api.Steer, m.SteerArgs, func(receipt api.Receipt, err error) {
		if err != nil {
			a.warn("Not sent to %s: %v", m.Member, err)
			m.draft.SetText(cmp.Or(m.draft.Text(), m.typed))
		} else if receipt.Note != "" {
			a.inform("%s", receipt.Note)
		}
		if st.outbox = st.outbox[1:]; len(st.outbox) > 0 {
			st.flush(a)
		}
	})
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
