package sessions

import (
	"fmt"
	"maps"
	"time"

	"pimux/sessions/provider"
	"pimux/teams/graph"
)

// This file holds the wait for a provider's limit. The outside session stores the limits, since they are the
// project's, and each task that waits notes the one that it waits for.

// A ProviderLimit holds everyone who uses a provider. It lasts until a request after Until is answered.
type ProviderLimit struct {
	Provider string    `json:"provider"`
	Until    time.Time `json:"until,omitzero"`
	Words    string    `json:"words,omitempty"`
	// Refusals counts the requests after an Until that were refused again.
	Refusals int `json:"refusals,omitempty"`
}

// ProviderLimits returns those that the outside session has recorded, by provider.
func (s *State) ProviderLimits() map[string]ProviderLimit { return maps.Clone(s.providerLimits) }

// RecordLimits adds changes to the outside session. A limit without an Until has ended.
func (s *State) RecordLimits(changes []ProviderLimit) {
	s.pending.Limits = append(s.pending.Limits, changes...)
	for _, limit := range changes {
		if s.providerLimits == nil {
			s.providerLimits = map[string]ProviderLimit{}
		}
		s.providerLimits[limit.Provider] = limit
		if limit.Until.IsZero() {
			delete(s.providerLimits, limit.Provider)
		}
	}
}

// Outwaits reports whether a provider's trouble is waited for, by one who has waited since then, or
// not at all if that is zero.
func (l Limits) Outwaits(trouble provider.Trouble, since, now time.Time) bool {
	deadline := l.WaitDeadline(since, now)
	switch {
	case trouble.Kind != provider.Limit && trouble.Kind != provider.Outage || !now.Before(deadline):
		return false
	case trouble.Until.IsZero():
		return l.Retries > 0 // with none, the user wants no request on the off chance
	}
	return !trouble.Until.After(deadline)
}

// WaitDeadline is when a wait is given up that began then, or begins now if that is zero.
func (l Limits) WaitDeadline(since, now time.Time) time.Time {
	if since.IsZero() {
		since = now
	}
	return since.Add(l.WaitForLimits)
}

// AwaitLimit is for a member whose provider is at a limit. Its task goes to the first model that is
// free, or else waits. It reports whether the task waits.
func (s *State) AwaitLimit(member string, limit ProviderLimit, free func(model string) bool, limits Limits, now time.Time) bool {
	t := s.Graph.Active(member)
	wait := graph.Limit{Provider: limit.Provider, Words: limit.Words}
	why := wait.String()
	for _, fallback := range s.otherModels(t, limits) {
		if free(s.modelWith(t, fallback)) {
			s.switchModel(t, fallback, why)
			return false
		}
	}
	if !now.Before(limits.WaitDeadline(t.Progress.WaitingSince, now)) {
		s.giveUpModel(t, why+waitedOut(limits), true, limits, now)
		return false
	}
	if t.Progress.Limit == wait && t.Progress.RetryAt.Equal(limit.Until) {
		return true
	}
	if t.Progress.Limit.Provider == "" {
		s.Note(EventRetry, member, wait.Describe(limit.Until))
	}
	s.beginWait(t, now)
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Limit, t.Progress.RetryAt = wait, limit.Until })
	return true
}

// PassLimit lets a member's task go on if it has waited for a limit.
func (s *State) PassLimit(member string) {
	if t := s.Graph.Active(member); t.Progress.Limit.Provider != "" {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Limit, t.Progress.RetryAt = graph.Limit{}, time.Time{} })
	}
}

// AwaitedProviders names those for whose limits the session's tasks wait.
func (s *State) AwaitedProviders() (names []string) {
	for _, t := range s.Graph.Actives() {
		if name := t.Progress.Limit.Provider; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// onlyProvidersAwaited reports whether tasks wait for a provider, and no other but a script is active.
func (s *State) onlyProvidersAwaited() (waiting bool) {
	for _, t := range s.Graph.Actives() {
		if s.IsScript(t) {
			continue
		}
		if t.Progress.RetryAt.IsZero() {
			return false
		}
		waiting = true
	}
	return waiting
}

func (s *State) beginWait(t *graph.Task, now time.Time) {
	if t.Progress.WaitingSince.IsZero() {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.WaitingSince = now.Round(0) })
	}
}

func waitedOut(limits Limits) string {
	return fmt.Sprintf(" (it has outlasted team.wait_for_limits, %s)", limits.WaitForLimits)
}

// WakeAfterError tells a lead that a provider's error has cut its run short. reader is its Pi session.
func (s *State) WakeAfterError(name, reader string, now time.Time) {
	const text = "Your last request failed at the model's provider. Continue where you stopped, and act on any news above that you have not yet acted on."
	s.post(Message{Kind: KindNotice, From: Engine, To: name, Reader: reader, Text: text}, now)
}
