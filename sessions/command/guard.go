package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/reserve"
	"pimux/sessions/server"
	"pimux/sessions/worktree"
)

// A guard decides about the tools that change files, and takes reservations.
type guard struct {
	loop    *server.Loop
	auditor *reserve.Auditor[*agent.Agent] // the loop's
}

func newGuard(loop *server.Loop) *guard {
	return &guard{loop, reserve.NewAuditor(func(a *agent.Agent) bool { return a.Running })}
}

func (g *guard) route(r *server.Routes) {
	r.Handle(api.BridgeGuard, g.check)
	r.Transact(api.Reserve, reservePaths)
}

// check decides about an action that an agent is about to take.
func (g *guard) check(ctx context.Context, from server.Caller, action agent.Action) (verdict api.Verdict, err error) {
	var audit reserve.Audit[*agent.Agent]
	var fingerprint func(context.Context)
	err = g.loop.Update(func(tx *server.Tx) error {
		a, err := tx.Linked(from)
		if err != nil {
			return err
		}
		g.auditor.Act(a)
		if action.Path != "" {
			verdict.Block = checkEdit(tx, a, action.Path)
			return nil
		}
		audit = g.auditor.Begin(a, tx.Reservations())
		if m := a.Member(); m != nil {
			fingerprint = g.beforeShell(tx, m)
		}
		return nil
	})
	audit.Survey()
	if fingerprint != nil {
		fingerprint(ctx)
	}
	return verdict, err
}

// checkEdit says why an agent must not change a file, or returns "".
func checkEdit(tx *server.Tx, a *agent.Agent, path string) string {
	file := tx.Place(a).File(path)
	r := tx.Reservations().Over(file)
	if r != nil && r.Holder != a {
		return server.DescribeClash(r, a) + ". Do not change it by other means. Work on something else, ask the holder with team_message, or say that you are blocked."
	}
	m := a.Member()
	if m == nil {
		return ""
	}
	if err := mayWork(m); err != nil {
		return err.Error()
	}
	isolated := m.Session.Isolated(m.Name)
	if rel, err := filepath.Rel(tx.Project().Root, file.Path); isolated && filepath.IsAbs(file.Text) && err == nil && filepath.IsLocal(rel) {
		return fmt.Sprintf("%s is in the user's checkout. Your copy is %s.", file.Path, filepath.Join(tx.Workplace(a).Dir(), rel))
	}
	m.Session.Touch(m.Name)
	if r == nil && !isolated { // in a worktree nobody else's work is at stake
		if err := tx.Reserve(a, "editing it", file); err != nil {
			return err.Error()
		}
	}
	return ""
}

// beforeShell returns the slow work that is due before a member's shell command, if any. In a shared
// checkout the first one of a task notes how the tree was, to tell later whether anything changed.
func (g *guard) beforeShell(tx *server.Tx, m *agent.Member) func(context.Context) {
	sess, run, root := m.Session, m.ActiveRun(), tx.Project().Root
	sess.Touch(m.Name)
	t := sess.Graph.Active(m.Name)
	if t == nil || sess.Isolated(m.Name) || m.Work.Edited || m.Work.Shelled || !sess.Writes(t) {
		return nil
	}
	m.Work.Shelled = true
	return func(ctx context.Context) {
		before, _ := worktree.Fingerprint(ctx, root) // outside git there is none, and nothing is flagged
		g.loop.Post(func(*server.Tx) {
			if m.ActiveRun() == run {
				m.Work.Fingerprint = before
			}
		})
	}
}

// reported puts an agent's edits, commits and test runs into the feed, and ends its audit with its turn.
func (g *guard) reported(tx *server.Tx, a *agent.Agent, report agent.Report) {
	for _, action := range report.Actions {
		noteAction(tx, a, action)
	}
	if report.At != agent.AtTurn && report.At != agent.AtSettled {
		return
	}
	audit := g.auditor.End(a, tx.Reservations())
	if len(audit) == 0 {
		return
	}
	tx.Go(func(context.Context) func(*server.Tx) {
		audit.Compare()
		return func(tx *server.Tx) {
			for holder, changed := range g.auditor.Findings(audit) {
				flag(tx, holder, changed, a)
			}
		}
	})
}

// flaggedFiles bounds the files that one warning names.
const flaggedFiles = 5

func flag(tx *server.Tx, holder *agent.Agent, changed []string, by *agent.Agent) {
	if holder.Lead() == nil && tx.SessionOf(holder) == nil {
		return
	}
	var names []string
	for _, path := range changed[:min(len(changed), flaggedFiles)] {
		names = append(names, tx.Place(holder).File(path).Text)
	}
	if more := len(changed) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	tx.Note(holder, sessions.EventWarning, fmt.Sprintf("reserved, and changed while %s ran a command: %s", by.ID, strings.Join(names, ", ")))
}

func reservePaths(tx *server.Tx, from server.Caller, args api.ReserveArgs) (api.Reply, error) {
	a, err := tx.Linked(from)
	if err != nil {
		return api.Reply{}, err
	}
	if args.Release {
		patterns, err := tx.Place(a).ParseAll(args.Paths)
		if err != nil {
			return api.Reply{}, err
		}
		return api.Reply{Text: fmt.Sprintf("Released [%s].", strings.Join(tx.Unreserve(a, patterns...), ", "))}, nil
	}
	if len(args.Paths) == 0 {
		return api.Reply{}, api.Errorf(api.CodeInput, "name the paths to reserve")
	}
	if err := tx.ReservePaths(a, args.Reason, args.Paths...); err != nil {
		return api.Reply{}, fmt.Errorf("nothing was reserved: %w", err)
	}
	return api.Reply{Text: "Reserved."}, nil
}

// reclaim gives a guest the reservations that it had before a /reload, or from a server that has gone.
func reclaim(tx *server.Tx, a *agent.Agent, held []agent.Claim) (lost string) {
	var errs []error
	for _, c := range held {
		errs = append(errs, tx.ReservePaths(a, c.Reason, c.Path))
	}
	if err := errors.Join(errs...); err != nil {
		return "pimux could not renew a reservation: " + err.Error()
	}
	return ""
}

func claimsOf(tx *server.Tx, a *agent.Agent) (held []agent.Claim) {
	for _, r := range tx.Reservations().Of(a) {
		path := r.Text
		if !filepath.IsAbs(path) {
			path = tx.Project().Root + "/" + path
		}
		held = append(held, agent.Claim{Path: path, Reason: r.Reason})
	}
	return held
}
