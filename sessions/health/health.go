// Package health looks over a project for what needs a person: stuck tasks, leftover processes and
// worktrees, and damaged state. It changes nothing.
package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pimux/panes"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// Check examines the sessions that mine accepts. live are those that a server holds, and nil if
// there is no server.
func Check(ctx context.Context, project api.Project, live []view.Session, mine func(view.Session) bool) (api.Findings, error) {
	stored := store.New(project.Root)
	heads, err := stored.Heads(live)
	if err != nil {
		return nil, err
	}
	byID, trees := map[string]view.Session{}, worktree.Sessions(project.Root)
	each := make([]api.Findings, len(heads))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, head := range heads {
		v := head.Session
		byID[v.ID] = v
		if !mine(v) || ctx.Err() != nil {
			continue
		}
		workers.Go(func() error {
			// A listing believes state.json, and a server what it has in memory. Only a replay shows damage.
			if !slices.ContainsFunc(live, func(held view.Session) bool { return held.ID == v.ID }) {
				v = stored.Read(v.ID, view.Brief)
			} else if v.Dir != "" && v.Problem == "" {
				v.Problem = stored.Read(v.ID, view.Brief).Problem
			}
			each[i] = examine(&v)
			if v.Status != graph.Running && slices.Contains(trees, v.ID) {
				next := fmt.Sprintf("`pimux merge %s` takes what is committed, and `pimux close %[1]s` removes what is merged.", v.ID)
				each[i] = append(each[i], leftWorktrees(ctx, project, v.ID, next)...)
			}
			return nil
		})
	}
	_ = workers.Wait() // what goes wrong is a finding
	found := append(api.Findings{}, slices.Concat(each...)...)
	for _, id := range trees {
		if _, exists := byID[id]; !exists {
			found = append(found, leftWorktrees(ctx, project, id, "Its session is deleted. Merge the branch with git, or drop it with `git worktree remove` and `git branch -D`.")...)
		}
	}
	marked, err := panes.Marked(project.Mark())
	for _, pid := range slices.Sorted(maps.Keys(marked)) {
		id, member, _ := strings.Cut(strings.TrimSuffix(marked[pid], "/"), "/")
		v := byID[id]
		alive := slices.ContainsFunc(v.Members, func(m view.Member) bool { return m.Name == member && (m.PID != 0 || m.Activity != "") })
		if live == nil || id != api.LeadPane && v.Status != graph.Running && !alive && mine(v) {
			found = append(found, api.Finding{
				Kind: "process", Session: v.ID, PID: pid, Detail: fmt.Sprintf("process %d has outlived %s", pid, strings.TrimSuffix(marked[pid], "/")),
				Next: fmt.Sprintf("`kill %d` ends it, and `pimux server stop` ends all that this project's agents started.", pid),
			})
		}
	}
	return found, errors.Join(err, ctx.Err())
}

func examine(v *view.Session) (found api.Findings) {
	add := func(kind, detail, next string) {
		found = append(found, api.Finding{Kind: kind, Session: v.ID, Detail: detail, Next: next})
	}
	if v.Problem != "" {
		add("damaged", v.Problem, fmt.Sprintf("`pimux export %s` saves what can be read, and `pimux close %[1]s --mode delete` removes it.", v.ID))
		return found
	}
	if v.Closed == "" && v.Interrupted() {
		add("interrupted", "it was cut short", fmt.Sprintf("`pimux resume %s` goes on, and `pimux close %[1]s` sets it aside.", v.ID))
	}
	explainer := v.Explainer()
	for _, m := range v.Members {
		if t := v.Task(m.Task); m.Silent && t != nil && t.Status == graph.Running {
			why, next := explainer.Explain(t)
			add("stuck", t.ID+": "+why, next)
		}
		if _, err := os.Stat(v.Transcript(m.Name)); err != nil && v.Dir != "" && !v.Foreign && m.Usage.Tokens > 0 {
			add("damaged", "the conversation of "+m.Name+" is lost: "+err.Error(), "Put the file back, if you have a copy.")
		}
	}
	for i := range v.Tasks {
		if t := &v.Tasks[i]; t.Status == graph.NeedsInput {
			why, next := explainer.Explain(t)
			add("waiting", t.ID+": "+why, next)
		}
	}
	return found
}

func leftWorktrees(ctx context.Context, project api.Project, id, next string) (found api.Findings) {
	states, err := worktree.Open(project.Root, id, "", worktree.Options{}).States(ctx)
	if err != nil {
		return api.Findings{{Kind: "worktree", Session: id, Detail: err.Error(), Next: "Check the repository with `git worktree list`."}}
	}
	for _, state := range states {
		if state.Path != "" || !state.Merged() {
			found = append(found, api.Finding{Kind: "worktree", Session: id, Detail: state.String(), Next: next})
		}
	}
	return found
}
