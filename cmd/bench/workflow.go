package main

import (
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

const workflowRounds = 5

func workflow(r *run) {
	var whole, model []time.Duration
	for range workflowRounds {
		times := alone(r, defaultWorkflow)
		whole, model = append(whole, times[0]), append(model, times[1])
	}
	r.Logf("pimux run %s", spread(whole))
	r.report(row{what: "default workflow, median", unit: "ms", ours: ms(median(whole)), theirs: ms(median(model)), peer: "the model alone", atMost: 1.15})
}

// defaultWorkflow returns how long `pimux run` takes without a running server, and the model's share of that.
func defaultWorkflow(r *run) [2]time.Duration {
	p := rig.New(r)
	done := scripted.Finish("Done.")
	done.Delay = taskTime
	p.Model.On(scripted.AnyMember, scripted.Steps(done))
	p.Bin()
	start := time.Now()
	p.Run("run", "--team", "default", "Add a cache.").OK()
	whole := time.Since(start)
	requests := p.Model.Requests("")
	if len(requests) != 4 {
		r.Fatalf("the four steps made %d model requests", len(requests))
	}
	var model time.Duration
	for _, request := range requests {
		model += request.Ended.Sub(request.Arrived)
	}
	r.Logf("%.0f ms, of which %.0f before the first request and %.0f after the last reply",
		ms(whole), ms(requests[0].Arrived.Sub(start)), ms(start.Add(whole).Sub(requests[3].Ended)))
	return [2]time.Duration{whole, model}
}
