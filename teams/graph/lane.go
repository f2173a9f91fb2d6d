package graph

import "slices"

// A lane is one member's share of the graph.
type lane struct {
	all     sequence
	waiting sequence
	ready   sequence // waiting, with nothing unmet and no hold
	active  *node
}

// A sequence is a set of nodes in the graph's order. Work leaves near its front and joins near its
// back, and both cost little.
type sequence []*node

func byIndex(a, b *node) int { return a.index - b.index }

func (s *sequence) has(n *node) bool {
	_, found := slices.BinarySearchFunc(*s, n, byIndex)
	return found
}

func (s *sequence) add(n *node) {
	i, _ := slices.BinarySearchFunc(*s, n, byIndex)
	*s = slices.Insert(*s, i, n)
}

func (s *sequence) remove(n *node) {
	switch i, found := slices.BinarySearchFunc(*s, n, byIndex); {
	case !found:
	case i < len(*s)/2:
		copy((*s)[1:], (*s)[:i])
		*s = (*s)[1:]
	default:
		*s = slices.Delete(*s, i, i+1)
	}
}

func (g *Graph) lane(member string) *lane {
	if g.members[member] == nil {
		g.members[member] = &lane{}
	}
	return g.members[member]
}

// leave takes a node out of the indexes before a change, and enter puts it back.
func (g *Graph) leave(n *node) {
	if n.ReplacedBy == "" {
		g.counts[n.Status]--
	}
	l := g.lane(n.Member)
	if l.active == n {
		l.active = nil
	}
	l.waiting.remove(n)
	l.ready.remove(n)
	g.held.remove(n)
}

func (g *Graph) enter(n *node) {
	if n.ReplacedBy == "" {
		g.counts[n.Status]++
	}
	l := g.lane(n.Member)
	if n.Status.Active() {
		l.active = n
	}
	if n.Status == Waiting {
		l.waiting.add(n)
	}
	g.rank(n)
}

// rank keeps a node among the ready or the held ones exactly if it is one.
func (g *Graph) rank(n *node) {
	l := g.lane(n.Member)
	l.ready.remove(n)
	g.held.remove(n)
	switch {
	case n.Status != Waiting || n.unmet > 0:
	case len(n.Holds) > 0:
		g.held.add(n)
	default:
		l.ready.add(n)
	}
}

// Held returns the tasks that would be ready but for a hold, in order.
func (g *Graph) Held() []*Task { return tasksOf(g.held) }

// Free reports whether a member has neither an active task nor a ready one.
func (g *Graph) Free(member string) bool {
	l := g.members[member]
	return l == nil || l.active == nil && len(l.ready) == 0
}

// Crowded returns the ready tasks that wait only for their member and that any member of their role
// may take, as many as could start under limit.
func (g *Graph) Crowded(limit int) []*Task {
	free := limit - g.counts[Running] - g.counts[NeedsInput] - len(g.ready())
	var crowded []*node
	for _, l := range g.members {
		behind := l.ready
		if l.active == nil && len(behind) > 0 {
			behind = behind[1:]
		}
		for _, n := range behind[:max(0, min(len(behind), limit))] {
			if n.Role != "" && n.Starts == 0 {
				crowded = append(crowded, n)
			}
		}
	}
	slices.SortFunc(crowded, byIndex)
	return tasksOf(crowded[:max(0, min(len(crowded), free))])
}

// Actives returns the active tasks in order.
func (g *Graph) Actives() []*Task {
	var active []*node
	for _, l := range g.members {
		if l.active != nil {
			active = append(active, l.active)
		}
	}
	slices.SortFunc(active, byIndex)
	return tasksOf(active)
}
