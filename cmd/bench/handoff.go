package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

const (
	handoffRounds = 3
	taskTime      = 2 * time.Second
)

var chain = []string{"one", "two", "three", "four", "five"}

func handoff(r *run) {
	var ours, background, foreground []time.Duration
	for round := range handoffRounds {
		r.Logf("round %d of %d", round+1, handoffRounds)
		ours = append(ours, alone(r, pimuxChain)...)
		background = append(background, alone(r, subagentsChain(scripted.Args{}))...)
		foreground = append(foreground, alone(r, subagentsChain(scripted.Args{"async": false}))...)
	}
	r.Logf("pimux %s; pi-subagents %s, and %s with async: false", spread(ours), spread(background), spread(foreground))
	gap := row{what: "hand-off, median", unit: "ms", ours: ms(median(ours))}
	gap.peer, gap.theirs, gap.atMost = "pi-subagents", ms(median(background)), 0.1
	r.report(gap)
	gap.peer, gap.theirs, gap.atMost = "pi-subagents, async: false", ms(median(foreground)), 0
	r.report(gap)
	r.report(row{what: "append and sync on this disk, median", unit: "ms", ours: ms(alone(r, syncTime))})
}

func spread(gaps []time.Duration) string {
	return fmt.Sprintf("%.0f to %.0f ms", ms(slices.Min(gaps)), ms(slices.Max(gaps)))
}

// pimuxChain and subagentsChain both have a lead in a terminal start the chain.
func pimuxChain(r *run) []time.Duration {
	p := rig.New(r)
	p.Team("chain", chain...)
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Call("team_start", rig.StartArgs("chain", rig.Chain(chain...)...)), scripted.Say("Started.")))
	done := scripted.Finish("Done.")
	done.Delay = taskTime
	p.Model.On(scripted.AnyMember, scripted.Steps(done))
	p.Attach("--", "Run the chain.")
	return gaps(r, p)
}

func subagentsChain(options scripted.Args) func(*run) []time.Duration {
	return func(r *run) []time.Duration {
		checkout, err := rig.Checkout()
		r.must(err)
		p := rig.New(r)
		p.Setenv("PI_SUBAGENTS_TEMP_ROOT", filepath.Join(p.Root, "subagents"))
		var script strings.Builder
		script.WriteString("let last = { output: '' };\n")
		for _, name := range chain {
			p.Write(filepath.Join(p.PiDir, "agents", name+".md"),
				fmt.Sprintf("---\nname: %s\ndescription: A link of the chain\n---\nYou are the team member %q.\n", name, name))
			fmt.Fprintf(&script, "last = await runs.run(%q, { agent: %[1]q, task: 'The task of %[1]s. ' + last.output });\n", name)
		}
		p.Write("chain.js", script.String()+"return last.output;\n")
		options["workflow"] = "./chain.js"
		p.Model.On(scripted.Lead, scripted.Steps(scripted.Call("subagent", options), scripted.Say("Started.")))
		p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Reply{Text: "Done.", Delay: taskTime}))
		p.Terminal(120, 36, "pi", "--extension", filepath.Join(checkout, ".tools", "peers", "node_modules", "pi-subagents"), "Run the chain.")
		return gaps(r, p)
	}
}

// gaps waits for the chain to end and reads its hand-offs off the model's clock.
func gaps(r *run, p *rig.Project) (gaps []time.Duration) {
	for i, name := range chain {
		next := p.WaitRequest(name, 1)
		if i == 0 {
			continue
		}
		before := p.Model.Requests(chain[i-1])
		if len(before) != 1 || before[0].Ended.IsZero() || next.Count("Done.") == 0 {
			r.Fatalf("%s did not take over the one reply of %s", name, chain[i-1])
		}
		gaps = append(gaps, next.Arrived.Sub(before[0].Ended))
	}
	p.WaitFor("the lead to get the result", func() bool {
		return slices.ContainsFunc(p.Model.Requests(scripted.Lead), func(lead scripted.Request) bool { return lead.Count("Done.") > 0 })
	})
	return gaps
}

// syncTime is the price of one durable journal entry on the disk that the chains ran on.
func syncTime(r *run) time.Duration {
	file, err := os.Create(rig.New(r).Path("journal"))
	r.must(err)
	defer file.Close()
	times := make([]time.Duration, 50)
	for i := range times {
		times[i] = appendAndSync(r, file)
	}
	return median(times)
}

func appendAndSync(r *run, file *os.File) time.Duration {
	start := time.Now()
	_, err := file.Write(make([]byte, 256))
	r.must(err)
	r.must(file.Sync())
	return time.Since(start)
}
