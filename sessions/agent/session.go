package agent

import (
	"fmt"
	"slices"

	"pimux/sessions"
	"pimux/teams/graph"
)

// A Session is a session's state with the agents of its members.
type Session struct {
	*sessions.State
	// Unsaved says that the session has no files, so a conversation lasts only as long as its Pi.
	Unsaved bool
	// Collected says that somebody has read the result, so an unsaved session may be forgotten.
	Collected bool
	// Problem says why the last change could not be saved.
	Problem string
	// Cleanups counts the work on the session's processes and folders that must end before anything starts.
	Cleanups int

	agents map[string]*Agent
	order  []*Agent
	// charged is the usage that its account has been charged for.
	charged sessions.Usage
	// upcoming are the members that are likely to get a task next, as of the last Advance.
	upcoming []string
}

// NewSession returns a session whose members have no processes.
func NewSession(state *sessions.State) *Session {
	return &Session{State: state, agents: map[string]*Agent{}, charged: state.Usage()}
}

// Agent returns the agent of a member of the session.
func (sess *Session) Agent(member string) *Agent {
	if a := sess.agents[member]; a != nil {
		return a
	}
	a := &Agent{ID: sess.ID + "/" + member, Name: member}
	if sess.IsScript(sess.Graph.Current(member)) {
		a.policy = &Script{worker: worker{Agent: a, Session: sess}}
	} else {
		a.policy = &Member{worker: worker{Agent: a, Session: sess}}
	}
	sess.agents[member] = a
	sess.order = append(sess.order, a)
	return a
}

// Agents returns the agents of all members, with any whose member was in a change that could not be saved.
func (sess *Session) Agents() []*Agent {
	for _, m := range sess.Members {
		sess.Agent(m.Name)
	}
	return slices.Clip(sess.order)
}

// Advance starts the tasks that are ready, pauses those whose account is used up or whose Pi shows a dialog,
// and holds those whose provider is at a limit.
func (sess *Session) Advance(w *World) {
	sess.charge(w)
	sess.State.Advance(w.Limits, w.Now)
	for _, t := range sess.Graph.Actives() {
		if a := sess.Agent(t.Member); a.Dialog != "" {
			sess.Pause(t.Member, graph.PauseDialog, "waits for you in its pane: "+a.Dialog)
		} else {
			sess.Unpause(t.Member, graph.PauseDialog)
		}
		if m := sess.Agent(t.Member).Member(); m != nil {
			m.followLimits(w)
		}
	}
	sess.upcoming = sess.Graph.Upcoming(sess.Concurrency(w.Limits))
}

// charge counts what the session has used against its account, which may pause it.
func (sess *Session) charge(w *World) {
	if usage := sess.Usage(); usage.Tokens > sess.charged.Tokens || usage.Cost > sess.charged.Cost {
		w.Accounts.spend(sess.Account, usage.Since(sess.charged))
		sess.charged = usage
	}
	sess.Unattended = w.Accounts.Pause(sess.Account)
}

// Quiet reports whether no process of the session is running or being ended.
func (sess *Session) Quiet() bool {
	return sess.Cleanups == 0 && !slices.ContainsFunc(sess.Agents(), (*Agent).Busy)
}

// Busy reports whether the agent has a process or a job.
func (a *Agent) Busy() bool {
	w := a.worker()
	return a.Phase.Alive() || w != nil && w.job != nil
}

// Session returns the session of a member or a script, or nil.
func (a *Agent) Session() *Session {
	if w := a.worker(); w != nil {
		return w.Session
	}
	return nil
}

func (sess *Session) received(to, id string) {
	sess.Received(to, []string{id})
	if to == sessions.Lead && !sess.Running() {
		sess.Collected = true
	}
}

// expects reports whether a member is likely to get a task next.
func (sess *Session) expects(member string) bool { return slices.Contains(sess.upcoming, member) }

// Reusable says why a session takes no further assignments, or returns nil.
func (sess *Session) Reusable() error {
	switch {
	case sess.Unsaved:
		return fmt.Errorf("session %s was started with save: false, so it cannot be reused", sess.ID)
	case sess.Ephemeral:
		return fmt.Errorf("session %s is ephemeral, so it cannot be reused", sess.ID)
	}
	return nil
}

// OtherLead is what the members of a guest's team call the Pi in the lead's pane.
const OtherLead = "pimux-lead"

// NameIn is how a session knows the agent, which is also how its members can answer.
func (a *Agent) NameIn(sess *Session) string {
	l := a.Lead()
	switch {
	case a.Session() == sess:
		return a.Name
	case l == nil:
		return a.ID
	case sess.Owner == l.Owner:
		return sessions.Lead
	case !l.Guest() && sess.ID != sessions.Outside:
		return OtherLead
	}
	return l.Name
}

// MaySpend reports whether the agent may pay to keep its provider's cache warm.
func (a *Agent) MaySpend() bool {
	if sess := a.Session(); sess != nil {
		t := sess.Graph.Active(a.Name)
		return t != nil && t.Status == graph.Running && t.Progress.RetryAt.IsZero()
	}
	return a.Paused == ""
}
