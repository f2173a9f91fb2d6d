package main

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"time"

	"pimux/sessions"
	"pimux/teams"
	"pimux/teams/graph"
)

const schedulerRounds = 7

// A shape gives the tasks that task i of n depends on.
type shape struct {
	name string
	deps func(i, n int) []int
}

func scheduler(r *run) {
	for _, s := range []shape{
		{"a chain", func(i, _ int) []int { return []int{i - 1} }},
		{"layers", func(i, _ int) []int { return []int{i - 50, i - 51, i - 52} }},
		{"a fan", func(i, n int) (deps []int) {
			if i < n-1 {
				return []int{min(i-1, 0)}
			}
			for dep := range i {
				deps = append(deps, dep)
			}
			return deps
		}},
	} {
		var small, large []time.Duration
		for range schedulerRounds {
			small, large = append(small, runGraph(r, s, 1000)), append(large, runGraph(r, s, 10_000))
		}
		r.report(row{what: "10,000 tasks in " + s.name, unit: "ms", ours: ms(median(large)), theirs: ms(median(small)), peer: "1,000 tasks", atMost: 12})
	}
}

func (s shape) batch(n int) sessions.Batch {
	batch := sessions.Batch{Steps: make([]teams.Step, n), Roles: []teams.Member{{Name: "executor"}}}
	for i := range batch.Steps {
		step := teams.Step{ID: fmt.Sprint("task-", i), Role: "executor", Task: "Do it."}
		for _, dep := range s.deps(i, n) {
			if dep >= 0 {
				step.DependsOn = append(step.DependsOn, batch.Steps[dep].ID)
			}
		}
		batch.Steps[i] = step
	}
	return batch
}

func runGraph(r *run, s shape, n int) time.Duration {
	batch, journal := s.batch(n), json.NewEncoder(io.Discard)
	state := sessions.New(sessions.Header{ID: "bench", Goal: "A goal.", Rules: &sessions.Rules{Verify: []string{"true"}, Budget: sessions.Budget{Cost: 20}}})
	runtime.GC()
	start := time.Now()
	r.must(state.AddSteps(batch))
	finishAll(r, state, func(record sessions.Record) error { return journal.Encode(record) }, func(string) graph.Report { return graph.Report{Summary: "Done."} })
	return time.Since(start)
}

// finishAll takes every task through a session's rules as the server does, without processes.
func finishAll(r *run, state *sessions.State, save func(sessions.Record) error, work func(member string) graph.Report) {
	limits, now := sessions.Limits{Concurrency: 8}, time.Now()
	commit := func() {
		state.Advance(limits, now)
		if record, changed := state.Changes(now); changed {
			r.must(save(record))
		}
		state.Graph.Upcoming(limits.Concurrency)
		state.NextDeadline(now)
	}
	commit()
	for range state.Graph.Len() {
		member := state.Graph.Actives()[0].Member
		state.Received(member, []string{state.Outbox(member, true, now)[0].ID})
		r.must(state.Finish(member, work(member)))
		commit()
		state.Settled(member, sessions.Ending{}, limits, now)
		state.Examined(member, sessions.Findings{}, limits, now)
		commit()
	}
	if status := state.Graph.Status(); status != graph.Completed {
		r.Fatalf("%d tasks end as %s", state.Graph.Len(), status)
	}
}
