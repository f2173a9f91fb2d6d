package sessions

import (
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
	spent := limit > 0 && t.Progress.Turns >= limit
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

// unheard reports whether somebody's words to a member are still queued.
func (s *State) unheard(member string) bool {
	return slices.ContainsFunc(s.queues[member], func(m *Message) bool { return m.From != Engine && !m.Quiet })
}

func (s *State) conclude(t *graph.Task, report graph.Report, status graph.Status, why string, now time.Time) {
	s.Graph.Edit(t.ID, func(t *graph.Task) { t.Summary, t.Handoff = report.Summary, report.Handoff })
	s.end(t, status, why, now)
}

func (s *State) end(t *graph.Task, status graph.Status, why string, now time.Time) {
	s.dropNotices(t.Member)
	s.Graph.End(t.ID, status, why, now)
}

// firstBackoff is the wait before a first retry. Pi has by then tried the request a few times itself.
const firstBackoff = 4 * time.Second

// stumble follows a provider's error: a passing one is retried, and then the next model is tried.
func (s *State) stumble(t *graph.Task, words string, limits Limits, now time.Time) {
	def := s.Launch(t.Member)
	models := slices.Concat(def.FallbackModels, limits.FallbackModels)
	models = models[lastIndex(models, def.Model)+1:]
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
	case len(models) > 0:
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tries, t.Model, t.Progress.Report, t.Reason = 0, models[0], nil, "the provider failed: "+words
		})
		s.Note(EventRetry, t.Member, fmt.Sprintf("falls back to %s: %s", models[0], words))
	default:
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Exhausted = retry || len(def.FallbackModels)+len(limits.FallbackModels) > 0 })
		s.end(t, graph.Failed, words, now)
	}
}

func lastIndex(list []string, item string) int {
	for i, other := range slices.Backward(list) {
		if other == item {
			return i
		}
	}
	return -1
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

// Launch is the definition that a member's Pi needs for its present or next task.
func (s *State) Launch(member string) teams.Member {
	def := s.Member(member).Member
	if t := s.Graph.Current(member); t != nil {
		def.Plans = t.Plans
		if t.Model != "" {
			def.Model = t.Model
		}
	}
	return def
}
