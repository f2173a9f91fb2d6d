package server

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/health"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

func (s *Server) health(ctx context.Context, from caller, _ api.None) (api.Findings, error) {
	var live []sessions.View
	var failure error
	var needs []api.Need
	err := s.do(func() error {
		live = s.views(sessions.Brief)
		failure = s.metrics.failure
		needs = s.needs()
		return nil
	})
	if err != nil {
		return nil, err
	}
	found, err := health.Check(ctx, s.project, live, func(v sessions.View) bool { return from.mayUse(v.ID, v.Owner) == nil })
	for _, need := range needs {
		found = append(found, api.Finding{Kind: "waiting", Detail: need.Who + " needs you", Next: need.Reason})
	}
	if failure != nil {
		found = append(found, api.Finding{Kind: "metrics", Detail: failure.Error(), Next: "Give each project its own port in metrics.listen, then run `pimux server stop`."})
	}
	return found, err
}

func (s *Server) prune(ctx context.Context, from caller, args api.PruneArgs) (api.Pruning, error) {
	plan, err := s.planPruning(ctx, from, args)
	if plan.DryRun = args.DryRun; err != nil || args.DryRun || len(plan.Deleted) == 0 {
		return plan, err
	}
	if !args.Yes {
		plan.DryRun = true
		return plan, api.Errorf(api.CodeConfirm, "%s", plan.Question())
	}
	done := api.Pruning{Deleted: []api.Pruned{}, Spared: plan.Spared}
	more := worktree.Sessions(s.project.Root) // the sessions that are more than a folder
	marked, err := panes.Marked(s.project.Mark())
	if err != nil {
		return done, err
	}
	for _, scope := range marked {
		id, _, _ := strings.Cut(scope, "/")
		more = append(more, id)
	}
	for _, p := range plan.Deleted {
		if ctx.Err() != nil {
			return done, ctx.Err()
		}
		if err := s.discard(ctx, from, p.ID, !slices.Contains(more, p.ID)); err != nil {
			p.Reason, p.Failed = err.Error(), true
			done.Spared = append(done.Spared, p)
		} else {
			done.Deleted = append(done.Deleted, p)
		}
	}
	return done, nil
}

// discard deletes a session. Closing one takes git, a sync and a search for processes, none of which
// is needed for one that the server does not hold and that is only its folder.
func (s *Server) discard(ctx context.Context, from caller, id string, onlyFolder bool) error {
	err := s.do(func() error {
		if onlyFolder = onlyFolder && s.held(id) == nil; onlyFolder {
			return s.store.Delete(id)
		}
		return nil
	})
	if err == nil && !onlyFolder {
		_, err = s.closeSession(ctx, from, api.CloseArgs{Session: id, Mode: api.ModeDelete, Yes: true, UnlessRunning: true})
	}
	return err
}

func (s *Server) planPruning(ctx context.Context, from caller, args api.PruneArgs) (api.Pruning, error) {
	plan := api.Pruning{Deleted: []api.Pruned{}, Spared: []api.Pruned{}}
	keep, err := strconv.Atoi(args.Keep)
	if args.Keep == "" && args.OlderThan == 0 {
		return plan, api.Errorf(api.CodeInput, "say what stays: --keep 20, --older-than 30d, or both")
	} else if args.Keep != "" && (err != nil || keep < 0) {
		return plan, api.Errorf(api.CodeInput, "--keep must be a whole number from 0 up, not %q", args.Keep)
	}
	var views []sessions.View
	if err := s.do(func() error { views = s.views(sessions.Brief); return nil }); err != nil {
		return plan, err
	}
	if views, err = s.store.List(views); err != nil {
		return plan, err
	}
	views = slices.DeleteFunc(views, func(v sessions.View) bool { return v.Foreign || v.Untrusted || v.Dir == "" })
	slices.SortStableFunc(views, func(a, b sessions.View) int { return b.Updated.Compare(a.Updated) })
	for _, v := range views[min(keep, len(views)):] {
		if time.Since(v.Updated) < time.Duration(args.OlderThan) || args.Only != nil && !slices.Contains(args.Only, v.ID) {
			continue
		}
		p := api.Pruned{ID: v.ID, Status: string(v.Status), Goal: sessions.Clip(sessions.OneLine(v.Goal), 80)}
		if p.Reason = s.worthKeeping(ctx, from, v, args.Unfinished); p.Reason != "" {
			plan.Spared = append(plan.Spared, p)
		} else {
			plan.Deleted = append(plan.Deleted, p)
		}
	}
	return plan, nil
}

// worthKeeping says why a session must not be pruned, or returns "".
func (s *Server) worthKeeping(ctx context.Context, from caller, v sessions.View, unfinished bool) string {
	stopped := slices.ContainsFunc(v.Tasks, func(t sessions.TaskView) bool { return t.Status.Stopped() })
	switch {
	case v.Status == graph.Running:
		return "it is running"
	case v.Problem != "":
		return "it is damaged; `pimux health` says how"
	case stopped && v.Closed != sessions.Archived && !unfinished:
		return fmt.Sprintf("it is %s and can be resumed; --unfinished deletes it too", v.Status)
	case v.Base == "":
		return ""
	}
	states, err := s.listWorktrees(ctx, from, api.SessionArgs{Session: v.ID})
	if err != nil {
		return "its worktrees cannot be examined: " + err.Error()
	}
	if states = slices.DeleteFunc(states, worktree.State.Merged); len(states) > 0 {
		return states.Under("it has unmerged work:")[1:]
	}
	return ""
}

func (s *Server) exhausted(_ context.Context, from caller, _ api.None) (api.DeadLetters, error) {
	var live []sessions.View
	if err := s.do(func() error { live = s.views(sessions.Brief); return nil }); err != nil {
		return nil, err
	}
	views, err := s.store.List(live)
	letters := api.DeadLetters{}
	for _, v := range views {
		for _, t := range v.Tasks {
			if t.Exhausted && from.mayUse(v.ID, v.Owner) == nil {
				letters = append(letters, api.DeadLetter{Session: v.ID, Task: t.ID, Error: t.Error})
			}
		}
	}
	return letters, err
}
