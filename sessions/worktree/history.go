package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// A history is the commits since a session's base that its branches, or the user's, still hold.
type history struct {
	base string
	// order has parents before their children.
	order   []string
	parents map[string][]string
	// commits says which tasks' changes are in which commit, from the oldest.
	commits []taskCommit
}

func (s *Set) history(ctx context.Context, head string, work []Work) (*history, error) {
	members, err := s.Members(ctx)
	if err != nil {
		return nil, err
	}
	h := &history{base: s.base, parents: map[string][]string{}}
	roots := []string{head, "^" + s.base}
	for _, member := range members {
		r, err := s.load(member)
		if err != nil {
			return nil, err
		}
		roots = append(roots, s.ref(member), s.keptRef(member), cmp.Or(r.Tip, head))
		h.commits = append(h.commits, r.Commits...)
	}
	g := s.repo
	g.stdin = strings.Join(roots, "\n") + "\n"
	out, err := g.run(ctx, "rev-list", "--ignore-missing", "--parents", "--topo-order", "--reverse", "--stdin", "--")
	if err != nil {
		return nil, err
	}
	position := map[string]int{}
	for line := range strings.Lines(out) {
		commits := strings.Fields(line)
		position[commits[0]] = len(h.order)
		h.order = append(h.order, commits[0])
		h.parents[commits[0]] = commits[1:]
	}
	if err := h.addUnrecorded(ctx, s.repo, work); err != nil {
		return nil, err
	}
	h.commits = slices.DeleteFunc(h.commits, func(c taskCommit) bool { return len(c.Files) == 0 || !h.has(c.Commit) })
	slices.SortStableFunc(h.commits, func(a, b taskCommit) int { return position[a.Commit] - position[b.Commit] })
	return h, nil
}

// addUnrecorded covers the tasks of which no record tells, as those that an earlier pimux ran.
// A commit is taken for the work of the first task that ended on it.
func (h *history) addUnrecorded(ctx context.Context, g git, work []Work) error {
	recorded, taken := map[string]bool{}, map[string]bool{}
	for _, c := range h.commits {
		recorded[c.Task] = true
	}
	for _, w := range work {
		if parents := h.parents[w.Commit]; len(parents) > 0 && !recorded[w.Task] && !taken[w.Commit] {
			// Of a merge, this lists the files that are as in none of its parents.
			files, err := g.list(ctx, "diff-tree", "-r", "-c", "--no-commit-id", "--name-only", "-z", w.Commit, "--")
			if err != nil {
				return err
			}
			h.commits = append(h.commits, taskCommit{w.Task, w.Commit, storable(files)})
		}
		taken[w.Commit] = true
	}
	return nil
}

func (h *history) has(commit string) bool {
	_, known := h.parents[commit]
	return known || commit == h.base
}

// reach returns the commits that the tips contain.
func (h *history) reach(tips ...string) map[string]bool {
	reached := map[string]bool{h.base: true}
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, h.parents[queue[0]]...)
		}
	}
	return reached
}

// choose returns the fewest commits that hold all the work that may land, and names the committed work that
// may not. The user's branch has the merged commits already.
//
// A commit holds all that its member did before, and all that was handed to it. So work that is left out
// keeps out whatever was built on any version of it, and that in turn keeps out more.
func (h *history) choose(work []Work, merged []string) (tips []string, left []LeftOut) {
	present := h.reach(merged...)
	// causes maps each task that is left out to the one that needs the user's approval.
	causes := map[string]string{}
	for _, w := range work {
		if w.Withheld != "" {
			causes[w.Task] = w.Task
		}
	}
	for settled := false; !settled; {
		blocked := h.blocked(causes, present)
		tips = nil
		for _, w := range work {
			if causes[w.Task] == "" && !w.Unverified && h.has(w.Commit) && !present[w.Commit] && blocked[w.Commit] == "" {
				tips = append(tips, w.Commit)
			}
		}
		landing := h.reach(tips...)
		settled = true
		for _, w := range work {
			if causes[w.Task] == "" && h.has(w.Commit) && !present[w.Commit] && !landing[w.Commit] {
				causes[w.Task] = cmp.Or(blocked[w.Commit], w.Task)
				settled = false
			}
		}
	}
	return h.independent(tips), h.describe(work, causes, present)
}

// blocked maps the commits that hold changes of a task that is left out to the cause.
func (h *history) blocked(causes map[string]string, present map[string]bool) map[string]string {
	blocked := map[string]string{}
	for _, c := range h.commits {
		if !present[c.Commit] {
			blocked[c.Commit] = cmp.Or(blocked[c.Commit], causes[c.Task])
		}
	}
	for _, commit := range h.order {
		for _, parent := range h.parents[commit] {
			blocked[commit] = cmp.Or(blocked[parent], blocked[commit])
		}
	}
	return blocked
}

// independent drops the commits that others in the list contain.
func (h *history) independent(commits []string) (tips []string) {
	var parents []string
	for _, commit := range commits {
		parents = append(parents, h.parents[commit]...)
	}
	contained := h.reach(parents...)
	for _, commit := range commits {
		if !contained[commit] {
			contained[commit] = true
			tips = append(tips, commit)
		}
	}
	return tips
}
