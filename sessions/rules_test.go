package sessions

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pimux/teams"
	"pimux/teams/graph"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var (
	names = []string{"a", "b", "c"}
	team  = &teams.Team{Name: "t", Members: []teams.Member{{Name: "a"}, {Name: "b", MaxTurns: 3}, {Name: "c"}}}
)

// A world is a session with a journal in memory, and with what its members have heard.
type world struct {
	*State
	t       rapid.TB
	limits  Limits
	now     time.Time
	journal []byte
	// states has the state after each record, by the journal's size then, unless it is nil.
	states map[int]string
	heard  map[string]Message
}

func newWorld(t rapid.TB, limits Limits, assignments ...teams.Assignment) *world {
	w := &world{State: New(Header{ID: "s", Team: "t"}), t: t, limits: limits, now: time.Unix(1, 0).UTC(), heard: map[string]Message{}}
	w.states = map[int]string{0: dump(t, New(Header{}))}
	must(t, w.Assign(team, Request{Goal: "the goal", Assignments: assignments}))
	w.commit()
	return w
}

func assign(member string, dependsOn ...string) teams.Assignment {
	return teams.Assignment{Member: member, Task: "the task of " + member, DependsOn: dependsOn}
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dump(t rapid.TB, s *State) string {
	data, err := json.Marshal([]any{s.Header, s.Members, s.Graph.Tasks(), s.messages, s.meters, s.Queue(Lead), s.Updated})
	must(t, err)
	return string(data)
}

func (w *world) commit() {
	w.now = w.now.Add(time.Second)
	w.Advance(w.limits, w.now)
	if record, changed := w.Changes(w.now); changed {
		line, err := json.Marshal(record)
		must(w.t, err)
		w.journal = append(append(w.journal, line...), '\n')
		if w.states != nil {
			w.states[len(w.journal)] = dump(w.t, w.State)
		}
	}
}

// working reports whether a member's task runs, and is not being examined.
func (w *world) working(member string) bool {
	t := w.Graph.Active(member)
	return t != nil && t.Status == graph.Running && !t.Progress.Closing
}

// hear delivers what is due to a member, and returns its text.
func (w *world) hear(member string, idle bool) (text string) {
	due, task := w.Outbox(member, idle, w.now), w.Graph.Active(member)
	if running := w.working(member); !running && len(due) > 0 || running && idle && !Wakes(due) {
		w.t.Fatalf("%s, with the task %+v, gets %+v", member, task, due)
	}
	w.commit()
	for _, m := range due {
		if _, twice := w.heard[m.ID]; twice || m.To != member {
			w.t.Fatalf("%s wrongly gets %+v", member, m)
		}
		w.heard[m.ID], text = m, text+m.Text
		w.Received(member, []string{m.ID})
	}
	w.commit()
	return text
}

func (w *world) finish(member string) {
	w.hear(member, true)
	must(w.t, w.Finish(member, graph.Report{Summary: "done"}))
	w.Settled(member, Ending{}, w.limits, w.now)
	w.Examined(member, Findings{}, w.limits, w.now)
	w.commit()
}

// play lets anything happen to a session. A refusal is as good an event as any.
func play(t *rapid.T) *world {
	limits := Limits{Concurrency: rapid.IntRange(1, 3).Draw(t, "concurrency"), Revisions: rapid.IntRange(0, 2).Draw(t, "revisions")}
	w := newWorld(t, limits, assign("a"), assign("b", "a"), assign("c", rapid.SampledFrom([]string{"a", "b"}).Draw(t, "dependency")))
	anyone := func(t *rapid.T) string { return rapid.SampledFrom(names).Draw(t, "member") }
	worker := func(t *rapid.T) string {
		at := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !w.working(name) })
		if len(at) == 0 {
			t.Skip()
		}
		return rapid.SampledFrom(at).Draw(t, "worker")
	}
	t.Repeat(map[string]func(*rapid.T){
		"hear":   func(t *rapid.T) { w.hear(anyone(t), rapid.Bool().Draw(t, "idle")) },
		"finish": func(t *rapid.T) { w.finish(worker(t)) },
		"turn":   func(t *rapid.T) { w.Turn(worker(t), true, w.now) },
		"settle": func(t *rapid.T) {
			member := worker(t)
			w.hear(member, true)
			if rapid.Bool().Draw(t, "reported") {
				must(t, w.Finish(member, graph.Report{Summary: "done"}))
			}
			w.Settled(member, rapid.SampledFrom([]Ending{{Text: "hm"}, {Aborted: true}, {Error: "401"}}).Draw(t, "ending"), limits, w.now)
		},
		"examine": func(t *rapid.T) {
			w.Examined(anyone(t), rapid.SampledFrom([]Findings{{}, {Feedback: "a test fails"}}).Draw(t, "findings"), limits, w.now)
		},
		"revise": func(t *rapid.T) { _, _ = w.Revise(worker(t), anyone(t), "feedback", limits, w.now) },
		"steer": func(t *rapid.T) {
			_, _, err := w.Steer(Steering{
				From: rapid.SampledFrom([]string{Person, Lead}).Draw(t, "from"), To: rapid.SampledFrom(append(names, All)).Draw(t, "to"),
				Text: "guidance", Later: rapid.Bool().Draw(t, "later"),
			}, w.now)
			must(t, err)
		},
		"continue": func(t *rapid.T) {
			_ = w.Assign(team, Request{Goal: "the goal", Assignments: []teams.Assignment{assign(anyone(t), anyone(t))}})
		},
		"resume": func(*rapid.T) { _ = w.Resume(w.now) },
		"retry": func(t *rapid.T) {
			if task, err := w.FindRetry(anyone(t)); err == nil {
				_ = w.Retry(task, "", w.now)
			}
		},
		"stop": func(t *rapid.T) {
			if rapid.Bool().Draw(t, "crash") {
				var err error
				w.State, _, err = Replay(bytes.NewReader(w.journal), nil)
				must(t, err)
				w.Recover(ServerLost)
			} else {
				w.Stop(graph.Cancelled, "cancelled", w.now)
			}
		},
		"": func(*rapid.T) { w.commit(); w.check() },
	})
	return w
}

func (w *world) check() {
	active := slices.DeleteFunc(w.Graph.Tasks(), func(t *graph.Task) bool { return !t.Status.Active() })
	if len(active) > w.limits.Concurrency || w.Running() != (len(active) > 0) {
		w.t.Fatalf("the session is %s with %d active tasks", w.Graph.Status(), len(active))
	}
	results := len(slices.DeleteFunc(w.Queue(Lead), func(m Message) bool { return m.Kind == KindNotice && w.Running() }))
	if w.Running() && results != 0 || !w.Running() && results != 1 {
		w.t.Fatalf("the session is %s, and %d results wait for the lead", w.Graph.Status(), results)
	}
	for _, t := range w.Graph.Tasks() {
		if (t.Status.Active() || t.Status.Finished()) && len(w.Graph.Unmet(t)) > 0 || t.Revisions > w.limits.Revisions {
			w.t.Fatalf("this task breaks a rule: %+v", t)
		}
		if _, given := w.heard[t.Progress.Prompt]; t.Status == graph.Completed && !given {
			w.t.Fatalf("%s is completed, and was never given", t.ID)
		}
	}
	for _, m := range w.messages {
		if _, heard := w.heard[m.ID]; heard != (m.State == Delivered) || m.Kind == KindSteer && m.State == Undeliverable {
			w.t.Fatalf("this message has the wrong state: %+v", m)
		}
	}
}

func TestAnySessionCanBeFinishedAndLosesNoSteer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := play(t)
		_ = w.Resume(w.now)
		must(t, w.Assign(team, Request{Goal: "the goal", Assignments: []teams.Assignment{assign("a"), assign("b"), assign("c")}}))
		for range 2 * w.Graph.Len() {
			for _, name := range names {
				w.Unpause(name, graph.PauseEscape, graph.PauseRounds)
				w.Examined(name, Findings{}, w.limits, w.now)
				for w.commit(); w.working(name); w.check() {
					w.finish(name)
				}
			}
		}
		if !w.Graph.Status().Finished() {
			t.Fatalf("the session ends as %s", w.Graph.Status())
		}
		for _, m := range w.messages {
			if m.To != Lead && m.State == Queued {
				t.Fatalf("this message never arrives: %+v", m)
			}
		}
	})
}

func TestRevisionFeedbackOutlastsAStop(t *testing.T) {
	w := newWorld(t, Limits{Concurrency: 2, Revisions: 1}, assign("a"), assign("b", "a"))
	w.finish("a")
	must(t, w.Assign(team, Request{Goal: "the goal", Assignments: []teams.Assignment{assign("a")}}))
	w.hear("b", true)
	_, err := w.Revise("b", "a", "mind the gap", w.limits, w.now)
	must(t, err)
	w.commit() // the revision waits, since a is on its second task
	w.Recover(ServerLost)
	must(t, w.Resume(w.now))
	w.commit()
	if prompt := w.hear("a", true); !strings.Contains(prompt, "mind the gap") {
		t.Errorf("the feedback is not in the prompt:\n%s", prompt)
	}
}
