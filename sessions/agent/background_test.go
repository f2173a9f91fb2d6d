package agent

import (
	"testing"
	"time"

	"pimux/sessions"
	"pimux/teams"
	"pimux/teams/graph"
)

func TestAProcessThatNeverEndsHoldsItsTaskForAnHour(t *testing.T) {
	w := &World{Now: time.Unix(1e9, 0), Accounts: OpenAccounts(nil), Providers: OpenProviders(nil), MaxStarting: 1, Limits: sessions.Limits{Concurrency: 1}}
	sess := NewSession(sessions.New(sessions.Header{ID: "s", Created: w.Now, Rules: &sessions.Rules{}}))
	if err := sess.AddSteps(sessions.Batch{Roles: []teams.Member{{Name: "a"}}, Steps: []teams.Step{{ID: "a", Role: "a", Task: "work"}}}); err != nil {
		t.Fatal(err)
	}
	sess.Advance(w)
	a := sess.Agent("a")
	a.Step(w, Look{})
	a.Step(w, Joined{Session: "pi"})
	var received []string
	for i, at := range []Moment{AtReady, AtSettled, AtSettled} { // the task, the reminder, and then no more
		report := Report{Seq: i + 1, At: at, Idle: true, Background: "npm run dev", Received: received}
		for _, effect := range a.Step(w, Reported{Report: report, Saved: true}) {
			if deliver, ok := effect.(Deliver); ok {
				received = append(received, deliver.Messages[0].ID)
			}
		}
	}
	if len(received) != 2 || a.Activity != "waits for npm run dev" || !a.WakeAt.Equal(w.Now.Add(time.Hour)) {
		t.Fatalf("after %d messages the member has %+v, until %v", len(received), a.Status, a.WakeAt)
	}
	w.Now = a.WakeAt
	a.Step(w, Look{})
	a.Step(w, Look{}) // the server looks again after each change
	if status := sess.Graph.Get("a").Status; status != graph.NeedsAttention {
		t.Errorf("the task is %s", status)
	}
}
