package pane

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// cardText stands where there is no pane to show: for a guest, a schedule, a team, and a member that is not at work.
func cardText(env *base.Env, e *fleet.Entry) vlist.Text {
	switch {
	case e.Guest != nil:
		return vlist.Plain(env, e.Name+" is a Pi in another terminal. You can write to it, and read its chat and its conversation.", env.Theme.Dim)
	case e.Schedule != nil:
		resume := vlist.One(func(width int) []cells.Line {
			return offer(env, cells.S("Paused", env.Theme.Attention), "retry", "resume the schedule", width)
		})
		return vlist.Join(resume, vlist.Gap(), vlist.Plain(env, e.Need(), env.Theme.Text))
	case e.IsTeam():
		return vlist.Join(vlist.One(func(width int) []cells.Line { return nextSteps(env, e, width) }), describe.Report(env, e.Session))
	case e.Task.ID == "":
		return vlist.Plain(env, e.Name+" has no task.", env.Theme.Dim)
	}
	return vlist.One(func(width int) []cells.Line {
		full, _ := e.Source.WithTexts(e.Session, e.Task)
		lines := describe.Task(env, &full, width)
		if keys := describe.Remedies(env, env.Mode, e.Session, e.Task); len(keys) > 0 {
			lines = slices.Insert(lines, 0, keys, nil)
		}
		return lines
	})
}

// offer is a text with the key of an action, or nothing if that has no key.
func offer(env *base.Env, text cells.Span, action, label string, width int) []cells.Line {
	key := env.KeyFor(action)
	if key == "" {
		return nil
	}
	text.Text += "  "
	return cells.Line{text, cells.S(key, env.Theme.Key), cells.S(" "+label, env.Theme.Dim)}.Wrap(width)
}

// nextSteps are what a team needs or has ready, each with its key.
func nextSteps(env *base.Env, team *fleet.Entry, width int) (lines []cells.Line) {
	th, s := env.Theme, team.Session
	add := func(text string, style tcell.Style, action, label string) {
		lines = append(lines, offer(env, cells.S(text, style), action, label, width)...)
	}
	if t := fleet.FirstTask(s, fleet.AwaitsDecision); t != nil {
		add(t.ID+" "+sessions.Clip(t.Reason, 100), th.Attention, "decide", "approve or reject")
	}
	if fleet.RunsLow(s) {
		add(fleet.BudgetUsed(s), th.Warning, "raise", "double it")
	}
	if fleet.AwaitsResume(s) {
		add("Interrupted", th.Attention, "retry", "resume the team")
	}
	if s.Base != "" && s.Status != graph.Running {
		switch work := team.Source.Work(s.ID); {
		case work.Unmerged:
			add("Work in worktrees", th.Text, "merge", "merge into your branch")
		case work.Dirty:
			add("Only uncommitted files are left in the worktrees", th.Warning, "diff", "diff")
		case work.Known:
			lines = append(lines, cells.Line{cells.S("✓ Nothing is left to merge", th.Success)})
		}
	}
	if len(lines) > 0 {
		lines = append(lines, nil)
	}
	return lines
}
