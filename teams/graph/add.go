package graph

import (
	"fmt"
	"slices"
	"strings"
)

// MaxTasks bounds a graph.
const MaxTasks = 100_000

// Add adds waiting tasks, which may depend on each other and on earlier ones. It adds all or none.
func (g *Graph) Add(tasks []Task) error {
	if err := g.Check(tasks); err != nil {
		return err
	}
	tasks = slices.Clone(tasks)
	for i := range tasks {
		tasks[i].Status = Waiting
	}
	g.insert(tasks)
	return nil
}

// Check returns the error that Add would.
func (g *Graph) Check(tasks []Task) error {
	for _, t := range tasks {
		for _, id := range t.DependsOn {
			if dep := g.Get(id); dep != nil && dep.Status.Stopped() {
				return fmt.Errorf("%s depends on %s, which is %s: resume or retry that first", t.ID, id, dep.Status)
			}
		}
	}
	return g.check(tasks)
}

func (g *Graph) insert(tasks []Task) {
	first := len(g.nodes)
	for _, task := range tasks {
		n := &node{Task: task, index: len(g.nodes)}
		g.nodes, g.byID[n.ID], g.changed[n] = append(g.nodes, n), n, true
		g.lane(n.Member).all.add(n)
	}
	for _, n := range g.nodes[first:] {
		g.link(n, n.DependsOn)
		g.enter(n)
	}
}

// check looks for cycles among the new tasks alone, since no earlier task can depend on them.
func (g *Graph) check(tasks []Task) error {
	if len(g.nodes)+len(tasks) > MaxTasks {
		return fmt.Errorf("a session holds at most %d tasks", MaxTasks)
	}
	fresh := make(map[string]*Task, len(tasks))
	for i, t := range tasks {
		if fresh[t.ID] != nil || g.byID[t.ID] != nil {
			return fmt.Errorf("there are two tasks named %s", t.ID)
		}
		fresh[t.ID] = &tasks[i]
	}
	var path []string
	onPath := make(map[string]bool, len(tasks)) // false once a task is known to be sound
	var visit func(t *Task) error
	visit = func(t *Task) error {
		if open, seen := onPath[t.ID]; open {
			return fmt.Errorf("the dependencies form a cycle: %s → %s", strings.Join(path[slices.Index(path, t.ID):], " → "), t.ID)
		} else if seen {
			return nil
		}
		path, onPath[t.ID] = append(path, t.ID), true
		for _, id := range t.DependsOn {
			switch {
			case id == t.ID:
				return fmt.Errorf("%s depends on itself", id)
			case fresh[id] != nil:
				if err := visit(fresh[id]); err != nil {
					return err
				}
			case g.byID[id] == nil:
				return fmt.Errorf("%s depends on %q, which has no task", t.ID, id)
			}
		}
		path, onPath[t.ID] = path[:len(path)-1], false
		return nil
	}
	for i := range tasks {
		if err := visit(&tasks[i]); err != nil {
			return err
		}
	}
	return nil
}
