package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Graph holds tasks in the order in which they were added. It keeps readiness up to date as
// tasks change, so that a change costs its own edges and not the size of the graph.
// Tasks that it returns are for reading; Edit changes one.
type Graph struct {
	nodes   []*node
	byID    map[string]*node
	members map[string]*lane
	counts  map[Status]int
	held    sequence       // waiting for nothing but a hold
	changed map[*node]bool // true if the text changed too
}

type node struct {
	Task
	index      int
	unmet      int // dependencies that are not finished
	dependents []*node
}

// New returns an empty graph.
func New() *Graph {
	return &Graph{byID: map[string]*node{}, members: map[string]*lane{}, counts: map[Status]int{}, changed: map[*node]bool{}}
}

// Get returns the task with this id, or nil.
func (g *Graph) Get(id string) *Task {
	if n := g.byID[id]; n != nil {
		return &n.Task
	}
	return nil
}

// Len is the number of tasks.
func (g *Graph) Len() int { return len(g.nodes) }

// Tasks returns every task in order.
func (g *Graph) Tasks() []*Task { return tasksOf(g.nodes) }

func tasksOf(nodes []*node) []*Task {
	tasks := make([]*Task, len(nodes))
	for i, n := range nodes {
		tasks[i] = &n.Task
	}
	return tasks
}

// Of returns a member's tasks in order.
func (g *Graph) Of(member string) []*Task {
	if l := g.members[member]; l != nil {
		return tasksOf(l.all)
	}
	return nil
}

// Active returns the task that a member is on, or nil.
func (g *Graph) Active(member string) *Task {
	if l := g.members[member]; l != nil && l.active != nil {
		return &l.active.Task
	}
	return nil
}

// Current returns a member's active task, else its next one, else its last one, else nil.
func (g *Graph) Current(member string) *Task {
	l := g.members[member]
	switch {
	case l == nil || l.active != nil || len(l.all) == 0:
		return g.Active(member)
	case len(l.ready) > 0:
		return &l.ready[0].Task
	case len(l.waiting) > 0:
		return &l.waiting[0].Task
	}
	return &l.all[len(l.all)-1].Task
}

// Status is the status of the graph as a whole.
func (g *Graph) Status() Status {
	if g.counts[Waiting]+g.counts[Running]+g.counts[NeedsInput] > 0 {
		return Running
	}
	for _, status := range []Status{Cancelled, Interrupted, Failed, NeedsAttention} {
		if g.counts[status] > 0 {
			return status
		}
	}
	if g.counts[Skipped] > 0 {
		return Failed
	}
	return Completed
}

// Unmet lists the dependencies of a task that are not finished.
func (g *Graph) Unmet(t *Task) []string {
	var ids []string
	for _, id := range t.DependsOn {
		if !g.byID[id].Status.Finished() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Edit changes a task. Its id and dependencies must stay as they are.
func (g *Graph) Edit(id string, change func(*Task)) {
	n := g.byID[id]
	was, text, member := n.Status, n.Text, n.Member
	g.leave(n)
	change(&n.Task)
	g.enter(n)
	if n.Member != member {
		g.lane(member).all.remove(n)
		g.lane(n.Member).all.add(n)
	}
	g.changed[n] = g.changed[n] || n.Text != text
	if was.Finished() == n.Status.Finished() {
		return
	}
	step := 1
	if n.Status.Finished() {
		step = -1
	}
	for _, d := range n.dependents {
		d.unmet += step
		g.rank(d)
	}
}

// Changes returns copies of the tasks changed since the last call, for Restore. A text that has
// not changed is left out.
func (g *Graph) Changes() []Task {
	var tasks []Task
	for _, n := range slices.SortedFunc(maps.Keys(g.changed), byIndex) {
		task := n.Task
		if !g.changed[n] {
			task.Text = ""
		}
		tasks = append(tasks, task)
	}
	g.changed = map[*node]bool{}
	return tasks
}

// Restore repeats what Changes returned.
func (g *Graph) Restore(changes []Task) error {
	defer func() { g.changed = map[*node]bool{} }()
	var added, known []Task
	for _, task := range changes {
		if g.byID[task.ID] == nil {
			added = append(added, task)
		} else {
			known = append(known, task)
		}
	}
	if err := g.check(added); err != nil {
		return err
	}
	g.insert(added)
	for _, task := range known {
		deps := task.DependsOn
		g.Edit(task.ID, func(t *Task) {
			task.Text, task.DependsOn = cmp.Or(task.Text, t.Text), t.DependsOn
			*t = task
		})
		if slices.Equal(deps, task.DependsOn) {
			continue
		}
		if i := slices.IndexFunc(deps, func(id string) bool { return g.byID[id] == nil }); i >= 0 {
			return fmt.Errorf("%s depends on %q, which has no task", task.ID, deps[i])
		}
		g.relink(g.byID[task.ID], deps)
	}
	// Halfway through a record, a member can seem to have two active tasks.
	for _, task := range changes {
		if n := g.byID[task.ID]; n.Status.Active() {
			g.lane(n.Member).active = n
		}
	}
	return nil
}

// Changed reports whether Changes would return anything.
func (g *Graph) Changed() bool { return len(g.changed) > 0 }

// Edited returns the tasks that Changes would, in order.
func (g *Graph) Edited() []*Task { return tasksOf(slices.SortedFunc(maps.Keys(g.changed), byIndex)) }
