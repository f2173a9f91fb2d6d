package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/host"
	"pimux/sessions/job"
	"pimux/sessions/pi"
	"pimux/sessions/worktree"
)

// Workplace returns where a member works. What runs there is marked as the member's, so that it does
// not outlive a cancel or a crash.
func (tx *Tx) Workplace(a *agent.Agent) job.Workplace {
	sess, project := tx.SessionOf(a), tx.fleet.project
	w := job.Workplace{
		Host: host.Local, Root: project.Root, Member: a.Name, Conversation: cmp.Or(a.Join.Session, a.ID),
		Env:     append(slices.Clone(sess.Launcher.Env), project.Mark(sess.ID, a.Name)),
		Counted: []string{api.EnvParent + "=" + a.ID, api.EnvSocket + "=" + project.Socket()}, WrapperDir: sess.Launcher.WrapperDir(),
	}
	if sess.Isolated(a.Name) {
		options := tx.Settings().Worktree
		options.Env = w.Env
		w.Trees = worktree.Open(project.Root, sess.ID, sess.Base, options)
	}
	return w
}

func (r *runner) startJob(tx *Tx, a *agent.Agent, j agent.Job) Work {
	ctx, end := context.WithCancel(r.life)
	r.jobs[a] = end
	do := r.planJob(tx, a, j)
	return func(context.Context) func(*Tx) {
		var done agent.JobDone
		if ctx.Err() == nil {
			done = do(ctx)
		}
		return func(tx *Tx) {
			cancel(r.jobs, a)
			tx.Step(a, done)
		}
	}
}

// planJob takes from the fleet all that a job needs, since the job runs beside the loop.
func (r *runner) planJob(tx *Tx, a *agent.Agent, j agent.Job) func(context.Context) agent.JobDone {
	sess := tx.SessionOf(a)
	if j.Kind == agent.Sweep {
		mark := tx.fleet.project.Mark(sess.ID, a.Name)
		return func(context.Context) agent.JobDone {
			sweep(mark)
			return agent.JobDone{}
		}
	}
	if a.JobCancelled() {
		return nil // its context ends before it would start
	}
	place, t := tx.Workplace(a), sess.Graph.Get(j.Task)
	place.Keys = r.keys
	switch j.Kind {
	case agent.Prepare:
		start := job.Start{Task: t.ID, Commits: sess.UpstreamCommits(t), Before: sess.Rules.Before[t.ID], Trusted: tx.Settings().Trusted}
		return func(ctx context.Context) agent.JobDone { return place.Prepare(ctx, start) }
	case agent.Examine:
		result := job.Result{
			Job: j, Verify: sess.VerifyCommands(t), First: t.FirstToTouch() && t.Commit == "",
			Message: fmt.Sprintf("%s: %s", t.ID, sessions.Clip(sessions.OneLine(t.Progress.Report.Summary), 200)),
		}
		return func(ctx context.Context) agent.JobDone { return place.Examine(ctx, result) }
	case agent.FindModel:
		launcher, inherited := sess.Launcher, tx.MemberArgs(sess.Owner)
		return func(ctx context.Context) agent.JobDone {
			model, err := launcher.DefaultModel(ctx, place.Environ(), place.Root, inherited())
			if err != nil {
				return agent.JobDone{Error: r.keys.HideError(err.Error()), Locked: strings.Contains(err.Error(), pi.Locked)}
			}
			return agent.JobDone{Model: model}
		}
	}
	return place.MakeFolder
}

// sweep ends the processes that carry a mark.
func sweep(mark string) {
	if err := panes.Sweep(mark); err != nil {
		slog.Error("sweep", "mark", mark, "error", err)
	}
}
