//go:build !race

package server

import (
	"reflect"
	"slices"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// checkRequest runs whenever the server lets a Pi ask its model.
func (s *simulation) checkRequest(a *agent.Agent) {
	if l := a.Lead(); l != nil {
		if why := s.fleet.accounts.Pause(l.Account()); why != "" {
			s.fail("%s spends although %s", a.ID, why)
		}
		return
	}
	sess := s.session()
	t := sess.Graph.Active(a.Name)
	switch budget := sess.Rules.Budget.Cost; {
	case t == nil || t.Progress.Closing:
		s.fail("%s works outside a task", a.ID)
	case t.Status != graph.Running && t.Progress.Pause != graph.PauseDialog:
		s.fail("%s works although its task %s", a.ID, t.Reason)
	case len(t.Holds) > 0:
		s.fail("%s works on %s, which is held", a.ID, t.ID)
	case len(sess.Graph.Unmet(t)) > 0:
		s.fail("%s works on %s before %v", a.ID, t.ID, sess.Graph.Unmet(t))
	case budget > 0 && sess.Usage().Cost >= budget || s.fleet.accounts.Pause(sess.Account) != "":
		s.fail("%s works past a budget", a.ID)
	case slices.ContainsFunc(s.jobs, func(j *fakeJob) bool { return j.agent == a }):
		s.fail("%s works while git is busy in its folder", a.ID)
	case !slices.Contains(s.transcripts[a.Name].ids, t.Progress.Prompt):
		s.fail("%s works on %s without having been given it", a.ID, t.ID)
	}
}

// checkLimit lets nothing past a provider's limit but one probe, and a lead's run that pimux has not just started.
func (s *simulation) checkLimit(p *fakePi, r agent.Report) {
	limit, limited := s.fleet.providers.Limit(p.provider())
	if !limited || p.agent.Lead() != nil && !r.Idle {
		return
	}
	if s.now.Before(limit.Until) {
		s.fail("%s asks %s, which is at its limit until %v", p.agent.ID, limit.Provider, limit.Until)
	}
	for _, other := range s.pis {
		m := other.agent.Member()
		if other != p && other.provider() == p.provider() && other.probing.Equal(limit.Until) && (m == nil || m.OnTask()) {
			s.fail("%s and %s both probe %s", other.agent.ID, p.agent.ID, limit.Provider)
		}
	}
	p.probing = limit.Until
	s.seen["probe"]++
}

// checkState runs after every transaction.
func (s *simulation) checkState() {
	for _, sess := range s.fleet.mailboxes() {
		if sess.Problem == "" && sess.Changed() {
			s.fail("session %s has a change that is not saved", sess.ID)
		}
		if len(sess.Graph.Held()) > 0 {
			s.seen["held"]++
		}
		actives := sess.Graph.Actives()
		if len(actives) > s.fleet.settings.Limits.Concurrency {
			s.fail("%d tasks are active", len(actives))
		}
		for _, t := range actives {
			if t.Progress.Limit.Provider == "" {
				continue
			}
			s.seen["limit"]++
			if t.Progress.RetryAt.Before(s.now) {
				s.seen["behind a probe"]++
			}
			if t.Ticking() {
				s.fail("the wait of %s counts as work", t.ID)
			}
		}
		if slices.ContainsFunc(actives, func(t *graph.Task) bool { return t.Progress.Pause == graph.PauseBudget }) {
			s.seen["over budget"]++
		}
	}
	if s.fleet.leads[0].Paused != "" {
		s.seen["lead paused"]++
	}
}

// checkRest runs once nothing happens any more.
func (s *simulation) checkRest() {
	sess := s.session()
	s.seen[string(sess.Graph.Status())]++
	if !sess.Quiet() || s.fleet.starting != 0 {
		s.fail("processes outlast the session:\n%s", s.describe())
	}
	saved, _ := s.disks[simID].Load()
	if !reflect.DeepEqual(view.Of(saved, view.Full), view.Of(sess.State, view.Full)) {
		s.fail("the journal gives another session than the one in memory")
	}
	arrived := map[string]bool{}
	for _, conversation := range s.transcripts {
		for _, id := range conversation.ids {
			if arrived[id] {
				s.fail("message %s is in two conversations", id)
			}
			arrived[id] = true
		}
	}
	for _, id := range append(s.acknowledged, sess.Result) {
		m := sess.Message(id)
		if m == nil {
			m = s.fleet.outside.Message(id)
		}
		// What waits for a member without a task arrives with its next one.
		waits := m != nil && m.State == sessions.Queued && m.Kind == sessions.KindSteer
		switch {
		case m == nil:
			s.fail("message %s was acknowledged, and is lost", id)
		case m.State == sessions.Delivered && !arrived[id]:
			s.fail("message %s counts as delivered, and is in no conversation", id)
		case m.State != sessions.Delivered && !waits:
			s.fail("message %s is %s at the end", id, m.State)
		}
	}
}
