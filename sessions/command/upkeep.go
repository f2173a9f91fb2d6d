package command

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
	"pimux/sessions/observe"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
	"pimux/teams/graph"
)

// upkeep finds what is stuck, and deletes what is old.
type upkeep struct {
	*closer
	project api.Project
	metrics *observe.Metrics
}

func (h *upkeep) route(r *server.Routes) {
	r.Handle(api.Health, h.health)
	r.Handle(api.Prune, h.prune)
}

func (h *upkeep) health(ctx context.Context, from server.Caller, _ api.None) (api.Findings, error) {
	var failure error
	fleet, err := h.loop.Get(func(tx *server.Tx) (api.Fleet, error) {
		failure = h.metrics.Failure()
		return tx.Fleet(), nil
	})
	if err != nil {
		return nil, err
	}
	found, err := health.Check(ctx, h.project, fleet.Sessions, func(v view.Session) bool { return from.MayUse(v.ID, v.Owner) == nil })
	for _, need := range fleet.Needs {
		found = append(found, api.Finding{Kind: "waiting", Detail: need.Who + " needs you", Next: need.Reason})
	}
	if failure != nil {
		found = append(found, api.Finding{Kind: "metrics", Detail: failure.Error(), Next: "Give each project its own port in metrics.listen, then run `pimux server stop`."})
	}
	return found, err
}

func (h *upkeep) prune(ctx context.Context, from server.Caller, args api.PruneArgs) (api.Pruning, error) {
	plan, err := h.planPruning(ctx, from, args)
	plan.DryRun = args.DryRun
	if err != nil || args.DryRun || len(plan.Deleted) == 0 {
		return plan, err
	}
	if !args.Yes {
		plan.DryRun = true
		return plan, api.Errorf(api.CodeConfirm, "%s", plan.Question())
	}
	done := api.Pruning{Deleted: []api.Pruned{}, Spared: plan.Spared}
	more := worktree.Sessions(h.root) // the sessions that are more than a folder
	marked, err := panes.Marked(h.project.Mark())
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
		if err := h.discard(ctx, from, p.ID, !slices.Contains(more, p.ID)); err != nil {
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
func (h *upkeep) discard(ctx context.Context, from server.Caller, id string, onlyFolder bool) error {
	if onlyFolder {
		if held, err := h.sessions.Delete(id); !held {
			return err
		}
	}
	_, err := h.close(ctx, from, api.CloseArgs{Session: id, Mode: api.ModeDelete, Yes: true, UnlessRunning: true})
	return err
}

func (h *upkeep) planPruning(ctx context.Context, from server.Caller, args api.PruneArgs) (api.Pruning, error) {
	plan := api.Pruning{Deleted: []api.Pruned{}, Spared: []api.Pruned{}}
	keep, err := strconv.Atoi(args.Keep)
	if args.Keep == "" && args.OlderThan == 0 {
		return plan, api.Errorf(api.CodeInput, "say what stays: --keep 20, --older-than 30d, or both")
	} else if args.Keep != "" && (err != nil || keep < 0) {
		return plan, api.Errorf(api.CodeInput, "--keep must be a whole number from 0 up, not %q", args.Keep)
	}
	views, err := h.sessions.Live()
	if err != nil {
		return plan, err
	}
	if views, err = h.sessions.Store.List(views); err != nil {
		return plan, err
	}
	views = slices.DeleteFunc(views, func(v view.Session) bool { return v.Foreign || v.Untrusted || v.Dir == "" })
	slices.SortStableFunc(views, func(a, b view.Session) int { return b.Updated.Compare(a.Updated) })
	for _, v := range views[min(keep, len(views)):] {
		if time.Since(v.Updated) < time.Duration(args.OlderThan) || args.Only != nil && !slices.Contains(args.Only, v.ID) {
			continue
		}
		p := api.Pruned{ID: v.ID, Status: string(v.Status), Goal: sessions.Clip(sessions.OneLine(v.Goal), 80)}
		p.Reason = h.worthKeeping(ctx, from, v, args.Unfinished)
		if p.Reason != "" {
			plan.Spared = append(plan.Spared, p)
		} else {
			plan.Deleted = append(plan.Deleted, p)
		}
	}
	return plan, nil
}

// worthKeeping says why a session must not be pruned, or returns "".
func (h *upkeep) worthKeeping(ctx context.Context, from server.Caller, v view.Session, unfinished bool) string {
	stopped := slices.ContainsFunc(v.Tasks, func(t view.Task) bool { return t.Status.Stopped() })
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
	states, err := h.list(ctx, from, api.SessionArgs{Session: v.ID})
	if err != nil {
		return "its worktrees cannot be examined: " + err.Error()
	}
	states = slices.DeleteFunc(states, worktree.State.Merged)
	if len(states) > 0 {
		return states.Under("it has unmerged work:")[1:]
	}
	return ""
}
