package agent

import (
	"cmp"
	"fmt"
	"time"

	"pimux/sessions"
	"pimux/sessions/provider"
	"pimux/teams/graph"
)

// This file holds what members and leads do about a provider's trouble.

// noteLimit has everyone held if an error is a limit that is waited for.
func (a *Agent) noteLimit(s *step, trouble provider.Trouble) {
	if trouble.Kind == provider.Limit && s.Limits.Outwaits(trouble, time.Time{}, s.Now) {
		s.Providers.refused(s.World, providerOf(a.Model), trouble)
	}
}

// preemptsPi reports whether pimux takes an error over before Pi retries it. Pi would heed neither
// the time that the provider has named nor that one probe is enough.
func (a *Agent) preemptsPi(s *step, e Reported) bool {
	if e.At != AtFailed || a.Phase != Running {
		return false
	}
	trouble := e.Ending.Trouble(s.Now)
	_, known := s.Providers.Limit(providerOf(a.Model))
	return trouble.Kind == provider.Limit && (known || !trouble.Until.IsZero()) && s.Limits.Outwaits(trouble, time.Time{}, s.Now)
}

// learnProvider notes whose model Pi has made of the name that it was launched with.
func (m *Member) learnProvider() {
	if m.providers == nil {
		m.providers = map[string]string{}
	}
	m.providers[m.Def.Model] = providerOf(m.Model)
}

// providerFor returns the provider of one of the member's models, or "" if only a launch can tell.
func (m *Member) providerFor(model string) string {
	return cmp.Or(m.providers[model], providerOf(cmp.Or(model, m.Session.DefaultModel)))
}

func (m *Member) provider() string { return m.providerFor(m.Session.Launch(m.Name).Model) }

// needsModel reports whether only a limit could keep the member's task from asking its model.
func (m *Member) needsModel(w *World) bool {
	t := m.Session.Graph.Active(m.Name)
	if t == nil || t.Status != graph.Running || t.Progress.Closing || m.waitsForBackground() {
		return false
	}
	return t.Progress.Limit.Provider != "" || !w.Now.Before(t.Progress.RetryAt)
}

func (m *Member) asks(w *World) string {
	if m.OnTask() || m.needsModel(w) {
		return m.provider()
	}
	return ""
}

// followLimits has a task that is between runs wait while its provider is at a limit.
func (m *Member) followLimits(w *World) {
	free := func(model string) bool { return !w.Providers.holds(w, m.Agent, m.providerFor(model)) }
	for !m.OnTask() && m.needsModel(w) {
		name := m.provider()
		if w.Providers.admit(w, m.Agent, name) {
			m.Session.PassLimit(m.Name)
			return
		}
		limit, _ := w.Providers.Limit(name)
		if m.Session.AwaitLimit(m.Name, limit, free, w.Limits, w.Now) {
			return
		}
	}
}

// stopsForLimit reports whether a run is about to ask a provider that holds it. One that has
// reported its result is let finish.
func (m *Member) stopsForLimit(s *step, e Reported) bool {
	asking := e.At == AtStart || e.At == AtTurn && e.Working
	if !asking || !m.OnTask() || m.Phase != Running || m.Session.Graph.Active(m.Name).Progress.Report != nil {
		return false
	}
	return !s.Providers.admit(s.World, m.Agent, m.provider())
}

func (*Script) asks(*World) string { return "" }

// A retry is a lead's way through a provider's trouble. Nobody else acts on its teams' news, so a run
// that has taken some in is started again. A person's own prompt is left to that person.
type retry struct {
	// owed says that the run has taken news in, and preempted that pimux has aborted it at a limit.
	owed, preempted bool
	// tries counts the broken replies, and since is when the provider began to fail.
	tries     int
	since, at time.Time
}

// followTrouble takes what a report says about the lead's provider. It returns how the run has really ended.
func (l *Lead) followTrouble(s *step, e Reported) sessions.Ending {
	if e.Spoke {
		l.retry = retry{}
	}
	if e.Answered {
		l.retry = retry{owed: l.retry.owed}
	}
	if len(e.Received) > 0 && l.Phase.inRun() {
		l.retry.owed = true
	}
	if s.Providers.probes[providerOf(l.Model)] == l.Agent && l.preemptsPi(s, e) {
		l.retry.preempted = true
		l.abort(s)
	}
	end := e.Ending
	if e.At != AtSettled {
		return end
	}
	owed := l.retry.owed
	end.Aborted = end.Aborted && !l.retry.preempted
	l.retry.owed, l.retry.preempted = false, false
	if end.Error != "" && !end.Aborted {
		trouble := end.Trouble(s.Now)
		l.noteLimit(s, trouble)
		if owed {
			l.planRetry(s, trouble)
		}
	}
	return end
}

func (l *Lead) planRetry(s *step, trouble provider.Trouble) {
	r := &l.retry
	r.since = cmp.Or(r.since, s.Now)
	switch outwaits := s.Limits.Outwaits(trouble, r.since, s.Now); {
	case outwaits && trouble.Kind == provider.Limit: // the provider's limit holds it
	case outwaits:
		r.at = s.Now.Add(sessions.OutageBackoff(r.since, s.Now))
	case trouble.Kind == provider.BrokenReply && r.tries < s.Limits.Retries:
		r.tries++
		r.at = s.Now.Add(sessions.FirstBackoff)
	default:
		l.retry = retry{}
		s.emit(Note{Kind: sessions.EventWarning, Text: "could not act on its news, because the provider failed: " + sessions.Clip(trouble.Words, 300)})
		return
	}
	s.emit(Wake{AfterError: true})
}

// mayWake reports whether pimux may start a run of the lead now. If not, it says so in Waits.
func (l *Lead) mayWake(s *step) bool {
	name, until := providerOf(l.Model), l.retry.at
	if s.reached(until) {
		if s.Providers.admit(s.World, l.Agent, name) {
			return true
		}
		limit, _ := s.Providers.Limit(name)
		until = limit.Until
		s.reached(until)
	}
	l.Waits = fmt.Sprintf("holds news for this Pi until %s, when it tries %s again", graph.WaitEnd(until), name)
	return false
}

func (l *Lead) asks(w *World) string {
	wakes := l.Phase == Idle && l.Idle && l.Paused == "" && !w.Now.Before(l.retry.at) && sessions.Wakes(l.Inbox(w))
	if wakes || l.Phase.inRun() {
		return providerOf(l.Model)
	}
	return ""
}
