package sessions

import (
	"cmp"
	"slices"
	"strings"

	"pimux/teams/graph"
)

// This file holds which work in worktrees is handed on, and which may be merged.

// Work is a task, and whether what it has changed may be merged.
type Work struct {
	Task, Member string
	// Commit is the task's latest, if it has one.
	Commit string
	// Withheld says why the work is not accepted. It is empty for work that is.
	Withheld string
	// Unverified work lands only as a part of later work, with which it was verified.
	Unverified bool
}

// Work lists the tasks that have started, in that order.
func (s *State) Work() []Work {
	objections := map[string]string{}
	var started []*graph.Task
	for _, t := range s.Graph.Tasks() {
		if len(t.Runs) > 0 {
			started = append(started, t)
		}
		switch {
		case t.Check != "" && !t.Status.Finished():
			objections[t.Subject] = "its check " + t.ID + " " + describeEnd(t)
		case t.Undecided != "" && t.Disputes != "":
			objections[t.Disputes] = t.ID + " wanted it revised, and " + describeEnd(t)
		}
	}
	slices.SortStableFunc(started, func(a, b *graph.Task) int { return a.Runs[0].Start.Compare(b.Runs[0].Start) })
	work := make([]Work, len(started))
	for i, t := range started {
		w := Work{Task: t.ID, Member: t.Member, Commit: t.Commit}
		switch {
		case t.Approved():
		case !t.Status.Finished():
			w.Withheld = "it " + describeEnd(t)
		case t.Check != "":
			w.Withheld = "it was to check " + t.Subject + ", and nobody has checked its own changes"
		default:
			w.Withheld, w.Unverified = objections[t.ID], t.Unverified
		}
		work[i] = w
	}
	return work
}

// describeEnd says what became of a task that has no result.
func describeEnd(t *graph.Task) string {
	what := "was " + string(t.Status)
	switch {
	case t.Status.Open():
		return "has not finished"
	case t.Status == graph.Failed:
		what = "failed"
	}
	return strings.TrimSuffix(what+": "+Clip(OneLine(t.Error), 160), ": ")
}

// TakesWorkApproval reports whether an approval of name, which may be empty, can be about work that is left
// out. Without a name, one for a session that was stopped more likely means what the session was waiting for.
func TakesWorkApproval(session graph.Status, name string) bool {
	return session != graph.Running && (name != "" || session == graph.Failed || session.Finished())
}

// ApproveWork takes a person's word that a task's work, which the commit holds, may be merged as it is.
// The task keeps its status.
func (s *State) ApproveWork(id, commit string) {
	s.Note(EventApproval, Person, "approved the work of "+id+" for merging")
	s.Graph.Edit(id, func(t *graph.Task) { t.Commit, t.ApprovedIn = cmp.Or(commit, t.Commit), t.Starts })
}

// UpstreamCommits lists the work of all that a task depends on. Its direct dependencies are not
// enough: one further up may have been revised since, or have been passed on by a task that never ran.
// A check hands nothing on, since its worktree holds all that it has seen, rejected work included.
func (s *State) UpstreamCommits(t *graph.Task) (commits []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(t.DependsOn); len(queue) > 0; queue = queue[1:] {
		dep := s.Graph.Get(queue[0])
		if seen[dep.ID] {
			continue
		}
		seen[dep.ID] = true
		queue = append(queue, dep.DependsOn...)
		if dep.Check == "" {
			commits = append(commits, dep.Commit)
		}
	}
	return commits
}

// NoteLoss tells the person that earlier work is gone from the worktree in which a member is about to work.
func (s *State) NoteLoss(member, what string) {
	if t := s.Graph.Current(member); t != nil && t.Status.Open() && what != "" && t.Warning != what {
		s.Note(EventWarning, member, what)
		s.Graph.Edit(t.ID, func(t *graph.Task) { t.Lost, t.Warning = what, what })
	}
}

// NoteLosses is NoteLoss for each member.
func (s *State) NoteLosses(lost map[string]string) {
	for _, m := range s.Members {
		s.NoteLoss(m.Name, lost[m.Name])
	}
}
