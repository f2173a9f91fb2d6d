package sessions

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds the rules for the end of a run.

// An Ending is how a run of a member's Pi settled.
type Ending struct {
	// Aborted means Esc, or an abort that pimux asked for.
	Aborted bool `json:"aborted,omitempty"`
	// Error holds the provider's words.
	Error string `json:"error,omitempty"`
	// Text is the last text that the model wrote.
	Text string `json:"text,omitempty"`
}

// Settled ends a member's task, or arranges for it to go on. A task that has a result is left
// Closing, for Examined to end.
func (s *State) Settled(member string, end Ending, limits Limits, now time.Time) {
	t := s.Graph.Active(member)
	if t == nil {
		return
	}
	s.Unpause(member, graph.PauseDialog, graph.PauseBudget)
	limit, report := s.Member(member).MaxTurns, t.Progress.Report
	spent := s.outOfReplies(t) || report != nil && s.overBudget(t, now) != ""
	switch {
	case end.Aborted && !spent:
		s.Pause(member, graph.PauseEscape, "stopped with Esc; steer it or type in its pane to go on")
	case end.Error != "" && !end.Aborted:
		s.stumble(t, end.Error, limits, now)
	case !spent && s.unheard(member):
		s.Heard(member)
	case report != nil && report.Blocked:
		s.conclude(t, *report, graph.Failed, "blocked: "+report.Summary, now)
	case report != nil:
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Closing = true })
	case spent:
		s.conclude(t, graph.Report{Summary: end.Text}, graph.Failed, fmt.Sprintf("reached max_turns (%d) without calling team_finish", limit), now)
	case !t.Progress.Reminded:
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Progress.Reminded = true })
		s.notify(member, reminderPrompt, now)
	default:
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Progress.Report, t.Progress.Closing = &graph.Report{Summary: Clip(end.Text, MaxText), Unconfirmed: true}, true
		})
	}
}

func (s *State) outOfReplies(t *graph.Task) bool {
	limit := s.Member(t.Member).MaxTurns
	return limit > 0 && t.Progress.Turns >= limit
}

// unheard reports whether somebody's words to a member are still queued.
func (s *State) unheard(member string) bool {
	return slices.ContainsFunc(s.queues[member], func(m *Message) bool { return m.From != Engine && !m.Quiet })
}

func (s *State) conclude(t *graph.Task, report graph.Report, status graph.Status, why string, now time.Time) {
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Summary, t.Handoff = report.Summary, report.Handoff })
	s.end(t, status, why, now)
}

func (s *State) end(t *graph.Task, status graph.Status, why string, now time.Time) {
	if t.Status.Active() { // else the notices are those of another task of its member
		s.dropNotices(t.Member)
	}
	s.Graph.End(t.ID, status, why, now)
}

// firstBackoff is the wait before a first retry. Pi has by then tried the request a few times itself.
const firstBackoff = 4 * time.Second

// stumble follows a provider's error: a passing one is retried, and then the next model is tried.
func (s *State) stumble(t *graph.Task, words string, limits Limits, now time.Time) {
	switch retry := passing(words); {
	case retry && t.Tries < limits.Retries:
		// The jitter keeps members that failed together from coming back together.
		hash := fnv.New32a()
		fmt.Fprint(hash, s.ID, t.ID, t.Tries)
		wait := firstBackoff << min(t.Tries, 6)
		wait += time.Duration(hash.Sum32()%1000) * wait / 2000
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tries++
			t.Progress.RetryAt, t.Progress.Report, t.Reason = now.Add(wait), nil, "the provider failed: "+words
		})
		s.Note(EventRetry, t.Member, fmt.Sprintf("try %d of %d in %s: %s", t.Tries, limits.Retries, wait.Round(time.Second), words))
	case s.FallBack(t.Member, words, limits):
	default:
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Exhausted = retry || t.Exhausted })
		s.end(t, graph.Failed, words, now)
	}
}

// FallBack moves a member's active task to the next model, and reports whether there was one. If
// not, the caller fails the task.
func (s *State) FallBack(member, why string, limits Limits) bool {
	t, def := s.Graph.Active(member), s.Member(member)
	if t == nil {
		return false
	}
	models := []string{cmp.Or(t.Model, def.Model, s.DefaultModel)}
	for _, model := range slices.Concat(def.FallbackModels, limits.FallbackModels) {
		if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	next := max(0, slices.Index(models, t.Fallback)) + 1
	if next == len(models) {
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Exhausted = t.Fallback != "" })
		return false
	}
	s.Graph.Edit(t.ID, func(t *graph.Task) {
		t.Tries, t.Fallback, t.Progress.Report, t.Reason = 0, models[next], nil, "the provider failed: "+why
	})
	s.Note(EventRetry, member, fmt.Sprintf("falls back to %s: %s", models[next], why))
	return true
}

// passing reports whether a provider's error may go away by itself.
func passing(words string) bool {
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(strings.ToLower(words), sign) })
	}
	if has("quota", "billing", "credit", "usage limit") {
		return false
	}
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return strings.ContainsRune(" :,()[]{}\"\n", r) }) {
		if len(word) == 3 && word >= "400" && word <= "599" && strings.Trim(word, "0123456789") == "" {
			return word == "408" || word == "429" || word[0] == '5'
		}
	}
	return has("rate limit", "rate_limit", "too many requests", "overloaded", "unavailable", "server error", "timed out", "timeout",
		"connection", "network", "socket", "econn", "fetch failed", "terminated")
}

// Launch is the definition that a member's Pi needs for its present or next task. A task that plans
// or checks is neither held, reviewed nor verified as writing is, so it cannot write.
func (s *State) Launch(member string) teams.Member {
	def, t := s.Member(member).Member, s.Graph.Current(member)
	if t == nil {
		return def
	}
	if !works(t) {
		def = def.ReadOnly()
	}
	if def.Plans, def.Model = t.Plans, cmp.Or(t.Fallback, t.Model, def.Model); teams.NamesThinking(def.Model) {
		def.Thinking = ""
	}
	return def
}

// WayBack is the model for a Pi that is launched without one, if it needs any. Pi would keep the last
// model of the conversation, which may have been one task's own or a fallback.
func (s *State) WayBack(member string) string {
	if last := s.meters[member].Model; last == "" || last == s.DefaultModel {
		return ""
	}
	return s.DefaultModel
}
