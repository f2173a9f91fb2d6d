package graph

import (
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
	changed map[*node]bool // true if the text changed too
}

type node struct {
	Task
	index      int
	unmet      int // dependencies that are not finished
	dependents []*node
}

// A lane is one member's share of the graph.
type lane struct {
	all    []*node
	ready  []*node // waiting with nothing unmet, in order
	active *node
}

// New returns an empty graph.
func New() *Graph {
	return &Graph{byID: map[string]*node{}, members: map[string]*lane{}, counts: map[Status]int{}, changed: map[*node]bool{}}
}

func byIndex(a, b *node) int { return a.index - b.index }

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
	if l == nil || l.active != nil {
		return g.Active(member)
	}
	if i := slices.IndexFunc(l.all, func(n *node) bool { return n.Status == Waiting }); i >= 0 {
		return &l.all[i].Task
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

// Edit changes a task. Its id, member and dependencies must stay as they are.
func (g *Graph) Edit(id string, change func(*Task)) {
	n := g.byID[id]
	was, text := n.Status, n.Text
	g.leave(n)
	change(&n.Task)
	g.enter(n)
	g.changed[n] = g.changed[n] || n.Text != text
	if was.Finished() == n.Status.Finished() {
		return
	}
	step := 1
	if n.Status.Finished() {
		step = -1
	}
	for _, d := range n.dependents {
		g.leave(d)
		d.unmet += step
		g.enter(d)
	}
}

// leave takes a node out of the indexes before a change, and enter puts it back.
func (g *Graph) leave(n *node) {
	g.counts[n.Status]--
	l := g.members[n.Member]
	if l.active == n {
		l.active = nil
	}
	if i, found := slices.BinarySearchFunc(l.ready, n, byIndex); found && i == 0 {
		l.ready = l.ready[1:]
	} else if found {
		l.ready = slices.Delete(l.ready, i, i+1)
	}
}

func (g *Graph) enter(n *node) {
	g.counts[n.Status]++
	l := g.members[n.Member]
	if n.Status.Active() {
		l.active = n
	}
	if n.Status == Waiting && n.unmet == 0 {
		i, _ := slices.BinarySearchFunc(l.ready, n, byIndex)
		l.ready = slices.Insert(l.ready, i, n)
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
	var added []Task
	for _, task := range changes {
		if g.byID[task.ID] == nil {
			added = append(added, task)
			continue
		}
		g.Edit(task.ID, func(t *Task) {
			if task.Text == "" {
				task.Text = t.Text
			}
			task.Member, task.DependsOn = t.Member, t.DependsOn
			*t = task
		})
	}
	err := g.insert(added)
	g.changed = map[*node]bool{}
	return err
}
