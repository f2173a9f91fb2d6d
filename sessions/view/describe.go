package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// This file holds how a session reads as text.

// namedWaits is how many of the tasks that one waits for are named.
const namedWaits = 20

// Headline is one line about the session.
func (v *Session) Headline() string {
	done := 0
	for _, t := range v.Tasks {
		if t.Status.Finished() {
			done++
		}
	}
	status := string(v.Status)
	if v.Imported != "" {
		status += ", imported"
	} else if v.Closed != "" {
		status += ", " + string(v.Closed)
	}
	line := fmt.Sprintf("Session %s (%s): %s · %d/%d tasks · %d tokens · %s",
		v.ID, v.Team, status, done, len(v.Tasks), v.Usage.Tokens, v.Usage.CostText())
	if v.Spent >= sessions.WarnShare && v.Status == graph.Running {
		line += fmt.Sprintf(" · %.0f%% of its budget", 100*v.Spent)
	}
	return line
}

// CostText is Usage.CostText for a task.
func (v *Session) CostText(t *Task) string {
	usage := sessions.Usage{Cost: t.Cost, Notional: t.Notional}
	if i := slices.IndexFunc(v.Members, func(m Member) bool { return m.Name == t.Member }); i >= 0 && t.Tokens > 0 {
		usage.Estimated = v.Members[i].Usage.Estimated
	}
	return usage.CostText()
}

// Doing says in a few words what a task does, waits for, or came to.
func (v *Session) Doing(t *Task) string {
	switch {
	case len(t.WaitsFor) > namedWaits:
		return fmt.Sprintf("waits for %s and %d more", strings.Join(t.WaitsFor[:namedWaits], ", "), len(t.WaitsFor)-namedWaits)
	case len(t.WaitsFor) > 0:
		return "waits for " + strings.Join(t.WaitsFor, ", ")
	case t.Status == graph.Waiting:
		return "waits for its turn"
	case t.Status == graph.NeedsInput:
		return t.Reason
	case t.Status == graph.Running && t.Progress.Limit.Provider != "" && time.Now().After(t.Progress.RetryAt):
		return fmt.Sprintf("waits while another member tries again, because %s", t.Progress.Limit)
	case t.Status == graph.Running && t.Progress.Limit.Provider != "":
		return t.Progress.Limit.Describe(t.Progress.RetryAt)
	case t.Status == graph.Running && !t.Progress.RetryAt.IsZero() && t.Reason != "":
		return fmt.Sprintf("retries at %s, because %s", t.Progress.RetryAt.Local().Format(time.TimeOnly), t.Reason)
	case t.Status == graph.Running:
		if i := slices.IndexFunc(v.Members, func(m Member) bool { return m.Name == t.Member }); i >= 0 {
			if m := v.Members[i]; m.Silent {
				return strings.TrimSpace(fmt.Sprintf("silent since %s %s", m.LastActive.Format("15:04"), m.Activity))
			}
			return v.Members[i].Activity
		}
	}
	return cmp.Or(t.Error, t.Summary)
}

// Progress is the headline and one line for each task.
func (v *Session) Progress() string {
	var b strings.Builder
	b.WriteString(v.Headline())
	for i := range v.Tasks {
		t := &v.Tasks[i]
		fmt.Fprintf(&b, "\n- %s: %s", t.ID, t.Status)
		if doing := sessions.OneLine(sessions.Clip(v.Doing(t), 300)); doing != "" {
			b.WriteString(" · " + doing)
		}
		if t.Warning != "" {
			b.WriteString("\n    warning: " + sessions.OneLine(sessions.Clip(t.Warning, 300)))
		}
		if path := v.artifact(t); path != "" {
			b.WriteString("\n    saved as " + path)
		}
		if len(t.Holds) > 0 && t.Status.Open() && t.Text != "" { // what a person would approve
			fmt.Fprintf(&b, "\n    %s: %s", t.Member, sessions.OneLine(sessions.Clip(t.Text, liveText)))
		}
		if next := v.Remedy(t); next != "" {
			b.WriteString("\n    " + next)
		}
	}
	return b.String()
}

// Remedy names the commands with which a person lets a task go on, if it waits for a decision.
func (v *Session) Remedy(t *Task) string {
	if t.Status == graph.Running && t.Progress.Limit.Provider != "" && time.Now().Before(t.Progress.RetryAt) {
		return fmt.Sprintf("it goes on by itself; `pimux resume %s` asks the provider now", v.ID)
	}
	switch t.Progress.Pause {
	case graph.PauseHold:
		return fmt.Sprintf("decide with `pimux approve %[1]s %[2]s` or `pimux reject %[1]s %[2]s`", v.ID, t.ID)
	case graph.PauseRounds:
		return fmt.Sprintf("`pimux approve %[1]s %[2]s` accepts it, `pimux reject %[1]s %[2]s` fails it, and `pimux steer %[1]s %[3]s TEXT` gives one more round",
			v.ID, t.ID, t.Member)
	case graph.PauseBudget:
		if v.Unattended {
			return fmt.Sprintf("say anything to the lead, or run `pimux raise %s`, and it goes on", v.ID)
		}
		return fmt.Sprintf("`pimux raise %s` doubles the budget", v.ID)
	default:
		return ""
	}
}

func (v *Session) artifact(t *Task) string {
	if t.Output == "" || v.Dir == "" || !t.Status.Finished() {
		return ""
	}
	return filepath.Join(v.Dir, sessions.ArtifactsDir, t.Output)
}

// noticeText bounds each text of a task in a Notice.
const noticeText = 4000

// Notice is the Report that tells the lead of the session's end.
func (v *Session) Notice() string {
	return v.Abridge(noticeText, fmt.Sprintf("team_result gives more, and `pimux result %s` in a shell everything.", v.ID), (*Session).Report)
}

// Report is the session's result in Markdown.
func (v *Session) Report() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\nGoal: %s\n", v.Headline(), sessions.Clip(v.Goal, liveText))
	if v.Problem != "" {
		fmt.Fprintf(&b, "Problem: %s\n", v.Problem)
	}
	if v.Unmerged && v.Closed == "" {
		fmt.Fprintf(&b, "Its work is not in the checkout yet. `pimux diff %s` shows it, and only a person can merge it, with `pimux merge %[1]s`.\n", v.ID)
	}
	for i := range v.Tasks {
		t := &v.Tasks[i]
		fmt.Fprintf(&b, "\n## %s: %s\n", t.ID, t.Status)
		if doing := v.Doing(t); doing != "" && doing != t.Summary {
			fmt.Fprintf(&b, "%s\n", doing)
		}
		if t.Summary != "" && !strings.HasSuffix(t.Error, t.Summary) {
			fmt.Fprintf(&b, "%s\n", t.Summary)
		}
		if t.Warning != "" {
			fmt.Fprintf(&b, "Warning: %s\n", t.Warning)
		}
		if len(t.Verified) > 0 {
			fmt.Fprintf(&b, "Verified by pimux: %s\n", sessions.Clip(strings.Join(t.Verified, "; "), liveText))
		}
		if path := v.artifact(t); path != "" {
			fmt.Fprintf(&b, "Saved as %s\n", path)
		}
		if t.Handoff != "" {
			fmt.Fprintf(&b, "\nHandoff: %s\n", t.Handoff)
		}
	}
	return b.String()
}
