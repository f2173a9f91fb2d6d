package steer

import (
	"slices"
	"strings"

	"github.com/rivo/tview"

	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/editor"
	"pimux/ui/fleet"
	"pimux/ui/thread"
	"pimux/ui/vlist"
)

// Mode is the input's in the key map.
const Mode = "steer"

// Input is the selected entry's draft, under a frame with what bears on it. It grows up over the
// pane, so that typing never resizes a pty.
type Input struct {
	*tview.Flex
	env    *base.Env
	roster *fleet.Roster
	nav    fleet.Navigator
	outbox *Outbox

	draft *editor.Editor
	above *vlist.Framed
}

// Actions has the one that opens the input.
func Actions(env *base.Env, roster *fleet.Roster, nav fleet.Navigator, outbox *Outbox) base.Actions {
	return base.Actions{"steer": {
		Run: func() { open(env, roster, nav, outbox) },
		WhyNot: func() string {
			return base.Unless(roster.Current().TakesMessages() || thread.Shown(env) != nil, "Select a team or a member first")
		},
	}}
}

func open(env *base.Env, roster *fleet.Roster, nav fleet.Navigator, outbox *Outbox) {
	// Only the recipient's own transcript or thread stays open under the input.
	for _, v := range env.Stack.Views() {
		if v.Place() != base.InFrame || v.Mode() == "copy" {
			env.Stack.Close(v)
		}
	}
	if roster.Current().Session == nil && env.Stack.Top() == nil {
		env.Do("chat") // outside a team, the chat is where a message's state shows
	}
	in := &Input{Flex: base.NewFlex(tview.FlexRow), env: env, roster: roster, nav: nav, outbox: outbox}
	in.above = vlist.NewFramed(env)
	in.draft = outbox.draft(roster.Selected)
	in.draft.SetBorderPadding(0, 0, 0, 1)
	in.draft.Complete = in.complete
	in.AddItem(in.above, 0, 1, false).AddItem(in.draft, 1, 0, true)
	in.SetInputCapture(env.OnAction(in, in.do))
	env.Stack.Open(in)
}

// Mode implements base.View.
func (*Input) Mode() string { return Mode }

// Place implements base.View.
func (*Input) Place() base.Place { return base.StatusRow }

// Hints implements base.Hinter.
func (in *Input) Hints(action string) bool {
	e := in.roster.Current()
	return action != "later" && action != "interrupt" || e.Session != nil && !e.Asks()
}

func (in *Input) complete(word string) (found []string) {
	for _, name := range recipients(in.roster.Current()) {
		if word != "" && strings.HasPrefix("@"+strings.ToLower(name), strings.ToLower(word)) {
			found = append(found, "@"+name+" ")
		}
	}
	return found
}

func (in *Input) do(action string) bool {
	in.draft.History = in.outbox.history
	switch action {
	case "send", "later", "interrupt":
		if err := in.outbox.send(in.roster.Current(), api.SteerArgs{Later: action == "later", Interrupt: action == "interrupt"}); err != nil {
			in.env.Notice.Warn("%v", err)
		}
	case "back":
		in.env.Stack.Close(in)
	case "page_up", "page_down":
		in.above.List.Scroll(vlist.Distance(action, 5))
	case "recipient":
		if in.draft.Completes() {
			return false
		}
		in.nextRecipient()
	default:
		return false
	}
	return true
}

// nextRecipient goes round the selected team, or round the guests.
func (in *Input) nextRecipient() {
	current := in.roster.Current()
	group := fleet.Where(in.roster.All, func(e *fleet.Entry) bool { return e.Session == current.Session && e.TakesMessages() || e == current })
	next := group[(slices.Index(group, current)+1)%len(group)]
	under := thread.Shown(in.env)
	in.env.Stack.CloseAll()
	in.nav.Select(next)
	if current.OwnPane != nil && next.OwnPane == nil && in.env.Mode == base.ModePane {
		in.env.SetMode(base.ModeWatch)
	}
	if under != nil {
		in.env.Do(under.Badge())
	}
	open(in.env, in.roster, in.nav, in.outbox)
}
