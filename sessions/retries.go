package sessions

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pimux/teams/graph"
)

// This file holds what follows a provider's error.

// firstBackoff is the wait before a first retry. Pi has by then tried the request a few times itself.
const firstBackoff = 4 * time.Second

// stumble follows a provider's error: a passing one is retried, and then the next model is tried.
func (s *State) stumble(t *graph.Task, words string, limits Limits, now time.Time) {
	retry := passing(words)
	switch words = plainly(words); {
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

// plainly puts the message of a provider's JSON in the place of that JSON.
func plainly(words string) string {
	if i := strings.IndexByte(words, '{'); i >= 0 && gjson.Valid(words[i:]) {
		if message := cmp.Or(gjson.Get(words[i:], "error.message").Str, gjson.Get(words[i:], "message").Str); message != "" {
			return words[:i] + message
		}
	}
	return words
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
