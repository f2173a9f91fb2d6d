package sessions

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"pimux/sessions/provider"
	"pimux/teams/graph"
)

// This file holds what follows a provider's error: tries, fallback models and the wait for an outage.

// The waits before a request that no provider has named a time for. Pi has tried it a few times itself by the first.
const (
	FirstBackoff   = 4 * time.Second
	LongestBackoff = 5 * time.Minute
)

// OutageBackoff is the wait before the next request to a provider that has been down since then.
func OutageBackoff(since, now time.Time) time.Duration {
	return min(max(FirstBackoff, now.Sub(since)/2), LongestBackoff)
}

// Trouble reads the error that a run has ended with.
func (e Ending) Trouble(now time.Time) provider.Trouble {
	return provider.Classify(e.Error, e.Response, now)
}

// retryOrFail follows a provider's error. The wait for a limit is left to AwaitLimit, since it is everyone's.
func (s *State) retryOrFail(t *graph.Task, trouble provider.Trouble, limits Limits, now time.Time) {
	words, since := trouble.Words, t.Progress.WaitingSince
	outwaits := limits.Outwaits(trouble, since, now)
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Report, t.Reason = nil, providerFailed(words) })
	switch {
	case trouble.Kind == provider.Limit && outwaits:
	case t.Tries < limits.Retries && (trouble.Kind == provider.BrokenReply || trouble.Kind == provider.Outage && since.IsZero()):
		wait := s.jitter(t, FirstBackoff<<min(t.Tries, 6), now)
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tries++
			t.Progress.RetryAt = now.Add(wait)
		})
		s.Note(EventRetry, t.Member, fmt.Sprintf("try %d of %d in %s: %s", t.Tries, limits.Retries, wait.Round(time.Second), words))
	case outwaits:
		s.outlast(t, words, limits, now)
	case !trouble.Until.IsZero():
		ends := trouble.Until.Local().Format(time.DateTime)
		s.giveUpModel(t, fmt.Sprintf("%s (the limit lasts until %s, which team.wait_for_limits does not reach)", words, ends), true, limits, now)
	case !since.IsZero() && !now.Before(limits.WaitDeadline(since, now)):
		s.giveUpModel(t, words+waitedOut(limits), true, limits, now)
	default:
		s.giveUpModel(t, words, trouble.Kind != provider.Final, limits, now)
	}
}

func providerFailed(words string) string { return "the provider failed: " + Clip(words, 500) }

// jitter keeps members that failed together from coming back together.
func (s *State) jitter(t *graph.Task, wait time.Duration, now time.Time) time.Duration {
	hash := fnv.New32a()
	fmt.Fprint(hash, s.ID, t.ID, now.UnixNano())
	return wait + time.Duration(hash.Sum32()%1000)*wait/2000
}

// outlast takes a task round its models for as long as they are down, with a wait after each round.
func (s *State) outlast(t *graph.Task, words string, limits Limits, now time.Time) {
	if others := s.otherModels(t, limits); len(others) > 0 {
		all := s.models(t, limits)
		roundEnds := slices.Index(all, others[0]) < slices.Index(all, t.Fallback)
		s.switchModel(t, others[0], words)
		if !roundEnds {
			return
		}
	}
	if t.Progress.WaitingSince.IsZero() {
		s.Note(EventRetry, t.Member, fmt.Sprintf("keeps trying for up to %s: %s", limits.WaitForLimits, words))
	}
	s.beginWait(t, now)
	since := t.Progress.WaitingSince
	wait := min(s.jitter(t, OutageBackoff(since, now), now), limits.WaitDeadline(since, now).Sub(now))
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.RetryAt = now.Add(wait) })
}

// Answered notes that a member's model has replied. Any trouble before that is over, and the next starts its count afresh.
func (s *State) Answered(member string) {
	t := s.Graph.Active(member)
	if t == nil || t.Tries == 0 && t.Progress.WaitingSince.IsZero() {
		return
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Tries = 0
		t.Progress.WaitingSince, t.Progress.RetryAt = time.Time{}, time.Time{}
	})
}

// giveUpModel fails a task whose model is of no use, unless there is another. passing says that the cause may go away.
func (s *State) giveUpModel(t *graph.Task, why string, passing bool, limits Limits, now time.Time) {
	if !s.FallBack(t.Member, why, limits) {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Exhausted = t.Exhausted || passing })
		s.end(t, graph.Failed, why, now)
	}
}

// FallBack gives up the model of a member's active task, and reports whether there is another. If
// not, the caller fails the task.
func (s *State) FallBack(member, why string, limits Limits) bool {
	t := s.Graph.Active(member)
	if t == nil {
		return false
	}
	others := s.otherModels(t, limits)
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Progress.GivenUp = append(slices.Clip(t.Progress.GivenUp), t.Fallback)
		t.Exhausted = len(others) == 0 && len(t.Progress.GivenUp) > 1
	})
	if len(others) > 0 {
		s.switchModel(t, others[0], why)
	}
	return len(others) > 0
}

// models returns the values that a task's Fallback can have, in order. The first is "", for its own model.
func (s *State) models(t *graph.Task, limits Limits) []string {
	models, own := []string{""}, cmp.Or(s.modelWith(t, ""), s.DefaultModel)
	for _, model := range slices.Concat(s.Member(t.Member).FallbackModels, limits.FallbackModels) {
		if model != own && !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return models
}

// otherModels returns the models that a task has not given up: those after its present one, and then those before.
func (s *State) otherModels(t *graph.Task, limits Limits) []string {
	models := s.models(t, limits)
	at := slices.Index(models, t.Fallback)
	others := slices.Concat(models[at+1:], models[:max(0, at)])
	return slices.DeleteFunc(others, func(model string) bool { return slices.Contains(t.Progress.GivenUp, model) })
}

// modelWith returns the model that a task has with this Fallback, or "" for Pi's default.
func (s *State) modelWith(t *graph.Task, fallback string) string {
	return cmp.Or(fallback, t.Model, s.Member(t.Member).Model)
}

func (s *State) switchModel(t *graph.Task, fallback, why string) {
	s.PassLimit(t.Member)
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Tries, t.Fallback = 0, fallback
		t.Progress.Report = nil
		t.Reason = providerFailed(why)
	})
	if fallback == "" {
		s.Note(EventRetry, t.Member, "goes back to its own model: "+why)
		return
	}
	s.Note(EventRetry, t.Member, fmt.Sprintf("falls back to %s: %s", fallback, why))
}
