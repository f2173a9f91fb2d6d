package graph

// OnlyHeld reports whether a hold is all that keeps a task from being ready.
func (g *Graph) OnlyHeld(t *Task) bool {
	return t.Status == Waiting && len(t.Holds) > 0 && len(g.Unmet(t)) == 0
}
