package graph

import (
	"fmt"
	"slices"
)

// Rewire replaces the dependencies of a task that is not active.
func (g *Graph) Rewire(id string, deps []string) error {
	n := g.byID[id]
	after := sequence(g.downstream(n))
	for _, dep := range deps {
		switch d := g.byID[dep]; {
		case d == nil:
			return fmt.Errorf("%s cannot depend on %q, which is no task", id, dep)
		case d == n:
			return fmt.Errorf("%s cannot depend on itself", id)
		case after.has(d):
			return fmt.Errorf("%s cannot depend on %s, which depends on it", id, dep)
		case n.Status == Waiting && d.Status.Stopped():
			return fmt.Errorf("%s cannot depend on %s, which is %s", id, dep, d.Status)
		}
	}
	g.relink(n, deps)
	g.Edit(id, func(*Task) {})
	return nil
}

func (g *Graph) relink(n *node, deps []string) {
	for _, id := range n.DependsOn {
		dep := g.byID[id]
		dep.dependents = slices.DeleteFunc(dep.dependents, func(d *node) bool { return d == n })
	}
	g.link(n, deps)
	g.rank(n)
}

func (g *Graph) link(n *node, deps []string) {
	n.DependsOn, n.unmet = []string{}, 0 // never null in JSON
	seen := make(map[string]bool, len(deps))
	for _, id := range deps {
		if seen[id] {
			continue
		}
		dep := g.byID[id]
		seen[id], n.DependsOn, dep.dependents = true, append(n.DependsOn, id), append(dep.dependents, n)
		if !dep.Status.Finished() {
			n.unmet++
		}
	}
}

// Dependents returns the tasks that depend on a task directly.
func (g *Graph) Dependents(id string) []*Task { return tasksOf(g.byID[id].dependents) }

// Leads reports whether something that depends on a task, directly or not, matches. It looks no
// further than the first match.
func (g *Graph) Leads(id string, match func(*Task) bool) bool {
	seen := map[*node]bool{}
	for queue := []*node{g.byID[id]}; len(queue) > 0; queue = queue[1:] {
		for _, d := range queue[0].dependents {
			if seen[d] {
				continue
			}
			if match(&d.Task) {
				return true
			}
			seen[d], queue = true, append(queue, d)
		}
	}
	return false
}
