package agent

import (
	"cmp"
	"iter"
	"slices"

	"pimux/sessions"
)

// A Lead is a Pi that a person talks to: the one in the lead's pane, or a guest. A guest is a plain
// Pi in another terminal, which lasts as long as its connection.
type Lead struct {
	*Agent
	// Owner and File name its Pi session, from before the bridge has joined if pimux chose it.
	Owner, File string
	// Args are the arguments that the person gave its Pi, and Env is its environment.
	Args, Env []string
	// Shell is what Pis in its shell have used during this conversation.
	Shell sessions.Usage
	Display
	// Heard is the agent's Spoken when it last took a prompt in.
	Heard int
	// Sent counts its messages since the person last spoke.
	Sent int

	// cutShort says that a pause has ended a run that would have gone on.
	cutShort bool
	retry    retry
	// about is the session of which the tool that is answering gives news.
	about *Session
	// carried holds the messages that tool results of this turn deliver.
	carried map[string]bool
	// hushed holds the messages that were queued when the person pressed Esc. They start no run.
	hushed map[string]bool
}

// A Display is what a lead's Pi shows of pimux.
type Display struct {
	// FleetKeys says that ↓ and ← in the empty prompt go to the fleet.
	FleetKeys bool
	// Widget holds the lines under a guest's prompt.
	Widget []string
}

// NewLead returns the agent of the lead's pane, without a process.
func NewLead() *Lead {
	l := &Lead{Agent: &Agent{ID: sessions.Lead, Name: sessions.Lead}}
	l.policy = l
	return l
}

// NewGuest returns the agent of a Pi that is about to join by itself.
func NewGuest(name string, pid int, env []string) *Lead {
	l := &Lead{Agent: &Agent{ID: name, Name: name, Phase: Starting, PID: pid}, Env: env}
	l.policy = l
	return l
}

// Guest reports whether the Pi runs outside pimux.
func (l *Lead) Guest() bool { return l.Name != sessions.Lead }

// Live reports whether there is a lead whose session is known.
func (l *Lead) Live() bool { return l != nil && l.Phase.Up() && l.Owner != "" }

// Account names what the lead spends from. It outlasts /new and /reload, and for the lead's pane also its Pi.
func (l *Lead) Account() string {
	if l.Guest() {
		return cmp.Or(l.Join.Process, l.Name)
	}
	return sessions.Lead
}

// LeadOf returns the Pi that has an owner's session open, or nil.
func (w *World) LeadOf(owner string) *Lead {
	if i := slices.IndexFunc(w.Leads, func(l *Lead) bool { return l.Live() && l.Owner == owner }); i >= 0 {
		return w.Leads[i]
	}
	return nil
}

func (l *Lead) handle(s *step, event Event) {
	switch e := event.(type) {
	case Start:
		*l = Lead{Agent: l.Agent, Owner: e.Owner, File: e.File, Args: e.Args, Env: e.Env}
		l.launch(s)
	case Joined:
		if l.Owner != e.Session {
			l.Shell, l.cutShort, l.retry = sessions.Usage{}, false, retry{}
		}
		l.Owner, l.File = e.Session, e.File
		l.Activity = "starting" // until it reports, by when it has its tools
	case Exited:
		l.Failure = e.Error
		l.exited(e)
		l.Exit = cmp.Or(e.Error, e.How)
	case Submitted:
		if l.Idle {
			l.deliver(s, beforePrompt)
		} else if !e.FollowUp {
			l.Spoken++
		}
	case Answering:
		l.about = e.Session
		l.deliver(s, inToolResult)
		l.about = nil
	case Show:
		if e.FleetKeys != l.FleetKeys || !slices.Equal(e.Widget, l.Widget) {
			l.Display = e.Display
			l.poke(s)
		}
	}
}

func (l *Lead) reported(s *step, e Reported, _ bool) {
	l.countSpending(s, e)
	e.Ending = l.followTrouble(s, e)
	if e.Typed {
		l.Sent = 0
	}
	if e.Typed || e.At == AtSettled {
		l.Heard = l.Spoken
	}
	if e.At != "" {
		l.carried = nil
	}
	// Neither Esc nor a run that cannot start is followed by another try at once.
	escaped := e.Ending.Aborted && !l.cutShort && l.Paused == ""
	if e.At == AtSettled && (escaped || e.Unstarted) {
		inbox := l.Inbox(s.World)
		l.hushed = map[string]bool{}
		for _, m := range inbox {
			l.hushed[m.ID] = true
		}
	}
}

// countSpending takes a report's charges, and the person's word if there was one.
func (l *Lead) countSpending(s *step, e Reported) {
	if e.Spoke {
		l.cutShort = false
		s.Accounts.Attend(l.Account())
		for sess := range s.Sessions {
			if sess.Owner == l.Owner { // an earlier Pi may have started it
				s.Accounts.Attend(sess.Account)
			}
		}
	}
	s.Accounts.Charge(l.Account(), e.Charges)
	l.followAccount(s)
	// Even a reply without tools may be followed by another, if an extension has queued a prompt.
	if l.Paused != "" && (e.At == AtStart || e.At == AtTurn) {
		l.cutShort = l.cutShort || e.At == AtStart || e.Working
		l.abort(s)
	}
}

func (l *Lead) followAccount(s *step) {
	was := l.Paused
	l.Paused = ""
	if why := s.Accounts.Pause(l.Account()); why != "" && l.Live() {
		l.Paused = "paused: " + why + ". Your next prompt lets it go on."
	}
	if l.Paused != "" && was == "" {
		s.emit(Note{Kind: sessions.EventWarning, Text: l.Paused})
	}
	if l.Paused == "" && l.cutShort && l.Live() {
		l.cutShort = false
		s.emit(Wake{})
	}
}

func (l *Lead) look(s *step) {
	l.followAccount(s)
	l.Waits = ""
	if l.Phase == Idle && l.Idle && len(l.due(s, whileIdle)) > 0 {
		l.poke(s)
	}
}

func (l *Lead) due(s *step, at opening) []sessions.Message {
	inbox := l.Inbox(s.World)
	switch {
	case at == inToolResult:
		return l.carry(inbox)
	case at == beforePrompt:
	case l.Paused != "":
		return nil
	case at == whileIdle && sessions.Wakes(inbox) && !l.mayWake(s):
		return nil
	case !sessions.Wakes(inbox) && l.Usage.Tokens == 0:
		return nil // Pi would hold them only in memory, so they wait for the person's first prompt
	}
	return inbox
}

// carry chooses what a tool's result delivers: the messages of the session that it is about, and
// any that would wake the lead.
func (l *Lead) carry(inbox []sessions.Message) []sessions.Message {
	inbox = slices.DeleteFunc(inbox, func(m sessions.Message) bool {
		return l.carried[m.ID] || m.Quiet && l.about.Message(m.ID) == nil
	})
	if l.carried == nil {
		l.carried = map[string]bool{}
	}
	for _, m := range inbox {
		l.carried[m.ID] = true
	}
	return inbox
}

func (l *Lead) sessions(w *World) iter.Seq[*Session] { return w.Sessions }

// queue is what a session holds for this Pi: as its owner, and in person.
func (l *Lead) queue(w *World, sess *Session) []sessions.Message {
	if w.LeadOf(l.Owner) != l { // another Pi has the same session open
		return nil
	}
	queue := sess.Awaiting(l.Owner)
	if sess.Owner == l.Owner {
		queue = append(queue, slices.DeleteFunc(sess.Queue(sessions.Lead), func(m sessions.Message) bool { return m.Reader != "" })...)
	}
	for i, m := range queue {
		queue[i].Quiet = m.Quiet || l.hushed[m.ID]
	}
	return queue
}

func (l *Lead) addressed(sess *Session, m *sessions.Message) bool {
	return m.Reader == l.Owner || m.To == sessions.Lead && sess.Owner == l.Owner
}
