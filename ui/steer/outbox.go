// Package steer is the input for messages to a member, a guest or a whole team, with its drafts and its history.
package steer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/editor"
	"pimux/ui/fleet"
)

// historyLength is how many earlier messages of a source are looked through.
const historyLength = 1000

// An Outbox holds what the person has written, sent or not. It outlasts each Input.
type Outbox struct {
	env *base.Env
	// drafts are by entry ID.
	drafts  map[string]*editor.Editor
	history []string
	// queue is sent one at a time, which keeps the messages in order.
	queue []outgoing
}

type outgoing struct {
	api.SteerArgs
	source *fleet.Source
	// outside marks a recipient that is in no team, and so gets a plain message.
	outside bool
	// draft gets the typed text back if the message is refused.
	draft *editor.Editor
	typed string
}

// NewOutbox returns an empty outbox.
func NewOutbox(env *base.Env) *Outbox { return &Outbox{env: env, drafts: map[string]*editor.Editor{}} }

func (o *Outbox) draft(id string) *editor.Editor {
	if o.drafts[id] == nil {
		o.drafts[id] = editor.New(o.env, "a message, or @name for someone else")
	}
	return o.drafts[id]
}

// Recall puts what the person has sent before this attach into the history. The journals have
// it, so it outlives a crash and goes when its session is deleted.
func (o *Outbox) Recall(source *fleet.Source) {
	source.Call(api.Feed, api.FeedArgs{Chat: true, Limit: historyLength}, func(page api.FeedPage, _ error) { // the input works without it
		var sent []string
		for _, e := range page.Entries {
			if e.Who == sessions.Person {
				sent = append(sent, e.Text)
			}
		}
		o.history = slices.Compact(append(sent, o.history...))
	})
}

// These are shown as they are, so they are sentences.
var (
	errEmpty   = errors.New("There is nothing to send")                                                   //nolint:staticcheck // a notice
	errOutside = errors.New("Only a team's member can be interrupted, or get a message when it finishes") //nolint:staticcheck // a notice
)

// send queues an entry's draft for each of its recipients. args says when they are to read it.
func (o *Outbox) send(e *fleet.Entry, args api.SteerArgs) error {
	draft := o.draft(e.ID)
	to, text, err := address(draft.Text(), recipients(e))
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return errEmpty
	}
	if len(to) == 0 {
		to = []string{e.Recipient()}
	}
	outside := func(name string) bool {
		return e.Session == nil || name != sessions.All && !slices.Contains(fleet.MemberNames(e.Session), name)
	}
	if (args.Later || args.Interrupt) && slices.ContainsFunc(to, outside) {
		return errOutside
	}
	if e.Session != nil {
		args.SessionArgs = e.SessionArgs()
	}
	idle := len(o.queue) == 0
	typed := draft.Submit()
	o.history = draft.History
	for _, name := range to {
		args.Member, args.Message = name, text
		o.queue = append(o.queue, outgoing{args, e.Source, outside(name), draft, typed})
	}
	if idle {
		o.flush()
	}
	return nil
}

func (o *Outbox) flush() {
	m := o.queue[0]
	done := func(receipt api.Receipt, err error) {
		if err != nil {
			o.env.Notice.Warn("Not sent to %s: %v", m.Member, err)
			m.draft.SetText(cmp.Or(m.draft.Text(), m.typed))
		} else if receipt.Note != "" {
			o.env.Notice.Inform("%s", receipt.Note)
		}
		o.queue = o.queue[1:]
		if len(o.queue) > 0 {
			o.flush()
		}
	}
	if m.outside {
		m.source.Call(api.Message, api.MessageArgs{To: m.Member, Message: m.Message}, done)
	} else {
		m.source.Call(api.Steer, m.SteerArgs, done)
	}
}
