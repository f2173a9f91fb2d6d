package graph

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Start starts the ready tasks, earliest first, while fewer than limit are active. A member does
// one task at a time.
func (g *Graph) Start(limit int, now time.Time) []*Task {
	free := limit - g.counts[Running] - g.counts[NeedsInput]
	if free <= 0 {
		return nil
	}
	next := g.ready()
	next = next[:min(free, len(next))]
	for _, n := range next {
		g.Edit(n.ID, func(t *Task) {
			t.Status = Running
			t.Starts++
			t.Clock(true, now)
		})
	}
	return tasksOf(next)
}

// ready returns the first ready task of every member that is free.
func (g *Graph) ready() []*node {
	var next []*node
	for _, l := range g.members {
		if l.active == nil && len(l.ready) > 0 {
			next = append(next, l.ready[0])
		}
	}
	slices.SortFunc(next, byIndex)
	return next
}

// Upcoming names at most limit free members whose next task waits only for a slot or for tasks
// that are active now.
func (g *Graph) Upcoming(limit int) []string {
	soon := g.ready()
	activeDeps := map[*node]int{}
	for _, l := range g.members {
		if l.active != nil {
			for _, d := range l.active.dependents {
				activeDeps[d]++
			}
		}
	}
	for _, n := range slices.SortedFunc(maps.Keys(activeDeps), byIndex) {
		if n.Status == Waiting && n.unmet == activeDeps[n] && len(n.Holds) == 0 && g.members[n.Member].active == nil {
			soon = append(soon, n)
		}
	}
	var members []string
	for _, n := range soon {
		if len(members) < limit && !slices.Contains(members, n.Member) {
			members = append(members, n.Member)
		}
	}
	return members
}

// End gives an open task its final status. Unless that is a finished one, what waits for the task
// is skipped.
func (g *Graph) End(id string, status Status, why string, now time.Time) {
	g.close(g.byID[id], status, why, now)
	if !status.Finished() {
		g.skipAfter(g.byID[id], now)
	}
}

// EndAll gives every open task the same status.
func (g *Graph) EndAll(status Status, why string, now time.Time) {
	for _, n := range g.nodes {
		if n.Status.Open() {
			g.close(n, status, why, now)
		}
	}
}

func (g *Graph) close(n *node, status Status, why string, now time.Time) {
	g.Edit(n.ID, func(t *Task) {
		t.Clock(false, now)
		// Why a task was reopened is kept until its member has been told.
		if status != Waiting && (t.Status.Active() || t.Progress.Prompt != "") {
			t.Reason = ""
		}
		t.Status, t.Error = status, why
		t.ReplacedBy = ""
		t.Progress = Progress{Prompt: t.Progress.Prompt}
	})
}

func (g *Graph) skipAfter(cause *node, now time.Time) {
	why := fmt.Sprintf("depends on %s, which is %s", cause.ID, cause.Status)
	if cause.Status == Failed {
		why = fmt.Sprintf("depends on %s, which failed", cause.ID)
	}
	for _, n := range g.downstream(cause) {
		if n.Status == Waiting {
			g.close(n, Skipped, why, now)
		}
	}
}

// Downstream returns everything that depends on a task, directly or not, in order.
func (g *Graph) Downstream(id string) []*Task { return tasksOf(g.downstream(g.byID[id])) }

func (g *Graph) downstream(from *node) []*node {
	seen := map[*node]bool{}
	for queue := []*node{from}; len(queue) > 0; queue = queue[1:] {
		for _, d := range queue[0].dependents {
			if !seen[d] {
				seen[d], queue = true, append(queue, d)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(seen), byIndex)
}

// Reopen makes tasks wait again. The set must include everything downstream of it. Those that
// also need a stopped task outside the set end up skipped.
func (g *Graph) Reopen(tasks []*Task, now time.Time) {
	for _, t := range tasks {
		g.close(g.byID[t.ID], Waiting, "", now)
		g.Edit(t.ID, func(t *Task) {
			if t.Undecided == "" { // else the decision is about this result
				t.Summary, t.Handoff, t.Warning, t.Verified = "", "", "", nil
			}
			t.Tries, t.Fallback, t.Exhausted = 0, "", false
		})
	}
	for _, t := range tasks {
		for _, id := range t.DependsOn {
			if dep := g.byID[id]; t.Status == Waiting && dep.Status.Stopped() {
				g.skipAfter(dep, now)
			}
		}
	}
}
