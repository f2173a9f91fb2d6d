package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pimux/teams/graph"
)

// Limits are the settings that the rules obey.
type Limits struct {
	// Concurrency is how many of a session's tasks may be active at once.
	Concurrency int
	// Revisions is how many rounds one task may use before a person decides.
	Revisions int
	// Messages is how many messages one task may send.
	Messages int
	// Retries is how often a task goes on after a passing error, on each model.
	Retries int
	// FallbackModels follow a member's own.
	FallbackModels []string
	// WaitForLimits is the longest wait for a provider that is at a limit or down.
	WaitForLimits time.Duration
}

// Advance starts what is ready, and tells the lead when the session has ended. It follows every
// other rule.
func (s *State) Advance(limits Limits, now time.Time) {
	if s.Graph.Len() == 0 {
		return // the outside session
	}
	s.adoptPlans(now)
	limit := s.Concurrency(limits)
	if s.IsScript(s.Graph.Active(ScriptID)) {
		limit++ // it is no agent
	}
	s.spread(limit)
	s.Graph.Start(limit, now)
	for _, t := range s.Graph.Actives() {
		if t.Progress.Prompt == "" && !s.IsScript(t) {
			m := s.post(Message{Kind: KindTask, From: Engine, To: t.Member, Text: s.TaskPrompt(t)}, now)
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Prompt, t.Reason = m.ID, "" })
		}
		if t.Undecided != "" {
			s.Pause(t.Member, graph.PauseRounds, t.Undecided)
		}
	}
	s.enforceBudgets(now)
	s.keepTime(now)
	s.tellTroubles(now)
	status := s.Graph.Status()
	switch {
	case status == graph.Running && s.Result != "":
		s.withdraw(Lead, "the session went on", func(m Message) bool { return m.ID == s.Result })
		s.Result, s.Closed = "", ""
	case status != graph.Running && s.Result == "":
		// Whoever stopped the work does not want the lead to take it up again.
		quiet := !s.Wake || status == graph.Cancelled || status == graph.Interrupted
		text := fmt.Sprintf("Session %s has ended: %s.", s.ID, status)
		s.Result = s.post(Message{Kind: KindResult, From: Engine, To: Lead, Text: text, Quiet: quiet}, now).ID
		s.Wake = s.Wake && !status.Finished()
	}
}

// Concurrency is how many of the session's tasks may be active at once.
func (s *State) Concurrency(limits Limits) int {
	return min(limits.Concurrency, cmp.Or(s.Rules.Concurrency, limits.Concurrency))
}

// spread gives ready tasks that queue behind one member to other members of their role, new ones
// if need be.
func (s *State) spread(limit int) {
	for _, t := range s.Graph.Crowded(limit) {
		i := slices.IndexFunc(s.Members, func(m Member) bool { return cmp.Or(m.Of, m.Name) == t.Role && s.Graph.Free(m.Name) })
		if i < 0 && len(s.Members) == MaxMembers {
			continue
		}
		if i < 0 {
			sibling := Member{Member: s.Member(t.Role).Member, Of: t.Role}
			for n := 2; s.Member(sibling.Name) != nil || s.roles[sibling.Name].Name != ""; n++ {
				sibling.Name, sibling.DisplayName = fmt.Sprintf("%.58s-%d", t.Role, n), ""
			}
			i = len(s.Members)
			s.putMember(sibling)
		}
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Member = s.Members[i].Name })
	}
}

// keepTime stops the clocks of what waits for a person or a provider, so that neither shows nor budgets count it.
func (s *State) keepTime(now time.Time) {
	working, scriptWaits := false, s.onlyProvidersAwaited()
	for _, t := range s.Graph.Actives() {
		running := t.Status == graph.Running && t.Progress.RetryAt.IsZero() && !scriptWaits
		working = working || running
		if running != t.Ticking() {
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Clock(running, now) })
		}
	}
	switch {
	case working && s.Since.IsZero():
		s.Since = now
	case !working && !s.Since.IsZero():
		s.Worked, s.Since = s.worked(now), time.Time{}
	}
}

func (s *State) worked(now time.Time) time.Duration {
	if s.Since.IsZero() {
		return s.Worked
	}
	return s.Worked + max(0, now.Sub(s.Since))
}

// NextDeadline is when Advance or Outbox would act although nothing has happened, or zero.
func (s *State) NextDeadline(now time.Time) (next time.Time) {
	consider := func(at time.Time) {
		if at.After(now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	limit := func(budget Budget, used time.Duration) {
		if total := budget.duration(); total > 0 {
			consider(now.Add(total - used))
			consider(now.Add(time.Duration(float64(total)*WarnShare) - used + time.Millisecond))
		}
	}
	for _, t := range s.Graph.Actives() {
		consider(t.Progress.RetryAt)
		if t.Ticking() {
			limit(s.Rules.Budget, s.worked(now))
			limit(s.taskBudget(t), t.Elapsed(now))
		}
	}
	return next
}
