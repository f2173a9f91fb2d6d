package server

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
)

// A Tx is one change to the fleet. A handler changes sessions by their rules, and agents by Step,
// and returns. The rest follows in commit. There is no roll-back: a rule that refuses changes nothing.
type Tx struct {
	Now time.Time

	fleet *fleet
	// changed says that a client could see a difference.
	changed bool
	// named are the sessions that the handler set out to change. It fails if one of them cannot be saved.
	named []*Session
	// released are let go of once they are saved.
	released []*Session
	orders   []order
	work     []Work
}

// An order is an effect that is due once the transaction is saved.
type order struct {
	agent  *agent.Agent
	effect agent.Effect
}

// Work is done beside the loop. The function that it returns, if any, is the next transaction.
type Work func(context.Context) func(*Tx)

// An Answer is what a step has for the bridge whose call brought it about.
type Answer struct {
	Messages []sessions.Message
	Abort    bool
}

// Settings are the user's, as they were last read.
func (tx *Tx) Settings() Settings { return tx.fleet.settings }

// Configure replaces the settings.
func (tx *Tx) Configure(settings Settings) {
	was := tx.fleet.settings
	tx.fleet.settings = settings
	if !reflect.DeepEqual(was.Settings, settings.Settings) || was.Unattended != settings.Unattended || was.Metrics != settings.Metrics {
		tx.lookAtAll()
		tx.changed = true
	}
}

// World is the fleet as the agents' rules see it.
func (tx *Tx) World() *agent.World { return tx.fleet.world(tx.Now) }

// Go has work done once the transaction is saved. The server stays up for it.
func (tx *Tx) Go(work Work) { tx.work = append(tx.work, work) }

// Step tells an agent of an event.
func (tx *Tx) Step(a *agent.Agent, event agent.Event) Answer {
	if sess := tx.SessionOf(a); sess != nil {
		sess.stale = true
	} else if a.Session() != nil {
		return Answer{} // its session has been let go of
	}
	return tx.step(a, event)
}

func (tx *Tx) step(a *agent.Agent, event agent.Event) (answer Answer) {
	was, wasLoading := a.Status, loading(a)
	for _, effect := range a.Step(tx.World(), event) {
		switch e := effect.(type) {
		case agent.Deliver:
			answer.Messages = tx.withReports(e.Messages)
		case agent.Abort:
			answer.Abort = true
		case agent.Note:
			tx.Note(a, e.Kind, e.Text)
		case agent.Wake:
			wake := (*Session).WakeAfterPause
			if e.AfterError {
				wake = (*Session).WakeAfterError
			}
			tx.changeOutside(func(outside *Session) { wake(outside, a.Name, a.Lead().Owner, tx.Now) })
		default:
			tx.orders = append(tx.orders, order{a, effect})
		}
	}
	tx.changed = tx.changed || a.Status != was
	switch isLoading := loading(a); {
	case isLoading && !wasLoading:
		tx.fleet.starting++
	case wasLoading && !isLoading:
		tx.fleet.starting--
		tx.lookAtAll() // another Pi may start
	}
	return answer
}

func loading(a *agent.Agent) bool {
	return a.Member() != nil && a.Phase == agent.Starting && a.Dialog == ""
}

func (tx *Tx) lookAtAll() {
	for _, sess := range tx.fleet.sessions {
		sess.stale = true
	}
}

// Note adds what an agent has done to the feed.
func (tx *Tx) Note(a *agent.Agent, kind sessions.EventKind, text string) {
	if sess := a.Session(); sess != nil {
		if sess.Closed != sessions.Archived {
			sess.Note(kind, a.Name, text)
		}
		return
	}
	// The edits of a lead that works alone are of interest to nobody.
	alone := len(tx.fleet.leads) == 1 && !slices.ContainsFunc(tx.fleet.sessions, (*Session).Running)
	if !alone || kind == sessions.EventReserve || kind == sessions.EventWarning {
		tx.NoteOutside(kind, a.Name, text)
	}
}

// NoteOutside adds to the feed of the agents that are in no team.
func (tx *Tx) NoteOutside(kind sessions.EventKind, who, text string) {
	tx.changeOutside(func(outside *Session) { outside.Note(kind, who, text) })
}

// changeOutside is for a change whose failure is no reason to fail the caller.
func (tx *Tx) changeOutside(change func(*Session)) {
	outside, err := tx.openOutside()
	if err != nil {
		slog.Warn("not recorded", "error", err)
		return
	}
	change(outside)
}

// Outside returns the session of the agents that are in no team, to change it.
func (tx *Tx) Outside() (*Session, error) {
	outside, err := tx.openOutside()
	if err == nil {
		tx.named = append(tx.named, outside)
	}
	return outside, err
}

func (tx *Tx) openOutside() (*Session, error) {
	f := tx.fleet
	if f.outside != nil && f.outside.Problem == "" {
		return f.outside, nil
	}
	if f.outside != nil {
		f.outside.close()
	}
	state, journal, err := f.openOutside(tx.Now)
	if err != nil {
		return nil, fmt.Errorf("cannot keep messages outside a team: %w", err)
	}
	f.outside = newSession(state, journal, tx.Now)
	return f.outside, nil
}

// Sessions returns those that the server holds, oldest first.
func (tx *Tx) Sessions() []*Session { return slices.Clone(tx.fleet.sessions) }

// Mailboxes returns the Sessions, and that of the agents outside a team if it is open.
func (tx *Tx) Mailboxes() []*Session { return slices.Clone(tx.fleet.mailboxes()) }

// Session returns the held session with this id, or nil.
func (tx *Tx) Session(id string) *Session {
	if i := slices.IndexFunc(tx.fleet.sessions, func(sess *Session) bool { return sess.ID == id }); i >= 0 {
		return tx.fleet.sessions[i]
	}
	return nil
}

// SessionOf returns the session of a member or a script, if it is held.
func (tx *Tx) SessionOf(a *agent.Agent) *Session {
	if own := a.Session(); own != nil {
		if sess := tx.Session(own.ID); sess != nil && sess.Session == own {
			return sess
		}
	}
	return nil
}

// Hold takes a session up. journal is nil for one that is not saved.
func (tx *Tx) Hold(state *sessions.State, journal Journal) *Session {
	sess := newSession(state, journal, tx.Now)
	f := tx.fleet
	i, _ := slices.BinarySearchFunc(f.sessions, state.Created, func(other *Session, t time.Time) int { return other.Created.Compare(t) })
	f.sessions = slices.Insert(slices.Clone(f.sessions), i, sess)
	tx.changed = true
	return sess
}

// Release lets go of a session, if it has no work and no process when the transaction ends.
func (tx *Tx) Release(sess *Session) { tx.released = append(tx.released, sess) }

// Cue asks the clients to show something.
func (tx *Tx) Cue(what api.CueKind, target string) {
	f := tx.fleet
	f.cue = api.Cue{Seq: f.cue.Seq + 1, Show: what, Target: target, Missed: what == api.CuePane && f.screens == 0}
	tx.changed = true
}

// Screens counts the clients that are attached.
func (tx *Tx) Screens() int { return tx.fleet.screens }

// Publish gives the present state of a service.
func (tx *Tx) Publish(name string, service Service) {
	tx.fleet.services[name] = service
	tx.changed = true
}

// Project is the one that the server serves.
func (tx *Tx) Project() api.Project { return tx.fleet.project }

// Service returns what a service has last published.
func (tx *Tx) Service(name string) Service { return tx.fleet.services[name] }
