package sessions

import (
	"slices"
	"testing"
	"time"

	"pimux/teams/graph"
)

// failUntil answers each request of the task "a" with its model's error, until it ends or that long has passed.
func failUntil(w *world, limits Limits, long time.Duration, errors map[string]string) (tried []string) {
	start := w.now
	for a := w.Graph.Get("a"); a.Status == graph.Running && w.now.Sub(start) < long; w.commit() {
		if a.Progress.RetryAt.After(w.now) {
			w.now = a.Progress.RetryAt
		}
		model := w.Launch("writer").Model
		tried = append(tried, model)
		w.hear("writer", true)
		w.Settled("writer", Ending{Error: errors[model]}, limits, w.now)
	}
	return tried
}

func TestAnOutageIsOutlastedUpToTheBoundAndIsNoWork(t *testing.T) {
	limits := Limits{Concurrency: 1, Retries: 2, WaitForLimits: 12 * time.Hour, FallbackModels: []string{"keyless", "spare"}}
	errors := map[string]string{"own": "503 down", "keyless": "401 bad key", "spare": "Connection error."}
	w := newCrew(t, Rules{Budget: Budget{Seconds: 3600}}, limits, step("a", "writer"))
	tried := failUntil(w, limits, 11*time.Hour, errors)
	w.want("a=running")
	if want := []string{"own", "own", "own", "keyless", "spare", "spare", "spare", "own", "spare", "own"}; len(tried) > 300 || !slices.Equal(tried[:len(want)], want) {
		t.Errorf("%d requests: %v", len(tried), tried)
	}

	w.Answered("writer")
	failUntil(w, limits, 11*time.Hour, errors)
	w.want("a=running")
	failUntil(w, limits, 2*time.Hour, errors)
	w.want("a=failed")
	w.has(w.Graph.Get("a").Error, "outlasted team.wait_for_limits")
}

func TestWhatCannotPassIsNotWaitedFor(t *testing.T) {
	limits := Limits{Concurrency: 1, Retries: 2, WaitForLimits: time.Hour}
	for words, requests := range map[string]int{"401 bad key": 1, "429 insufficient_quota": 1, "429 resets in 3 days": 1, "stream ended early": 3} {
		w := newCrew(t, Rules{}, limits, step("a", "writer"))
		if tried := failUntil(w, limits, time.Minute, map[string]string{"own": words}); len(tried) != requests {
			t.Errorf("%s: %d requests", words, len(tried))
		}
		w.want("a=failed")
	}
}

func TestTheWaitForALimitIsBounded(t *testing.T) {
	limits := Limits{Concurrency: 1, WaitForLimits: time.Hour}
	w := newCrew(t, Rules{}, limits, step("a", "writer"))
	await := func() bool {
		limit := ProviderLimit{Provider: "p", Until: w.now.Add(time.Minute), Words: "slow down"}
		defer w.commit()
		return w.AwaitLimit("writer", limit, func(string) bool { return false }, limits, w.now)
	}
	if !await() || w.Due("writer", w.now) {
		t.Error("the task does not wait")
	}
	w.now = w.now.Add(time.Hour)
	await()
	w.want("a=failed")
}
