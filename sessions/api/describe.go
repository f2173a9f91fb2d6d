package api

import (
	"fmt"
	"strings"

	"pimux/sessions/view"
	"pimux/teams/graph"
)

// Describe puts a command's result into words, for a person. A result describes itself with
// a String method.
func Describe(result any) string {
	switch r := result.(type) {
	case view.Session:
		return r.Progress()
	case fmt.Stringer:
		return r.String()
	}
	return ""
}

func (r Reply) String() string { return r.Text }

func (o Outcome) String() string {
	words := o.Report
	if o.Status == graph.Running {
		words = o.Progress
	}
	return strings.TrimSpace(words() + "\n\n" + strings.Join(append([]string{o.Note}, o.Warnings...), "\n"))
}

func (l Listing) String() string {
	if len(l) == 0 {
		return "There are no team sessions."
	}
	parts := make([]string, len(l))
	for i, v := range l {
		parts[i] = v.Progress()
		if v.Problem != "" {
			parts[i] += "\nProblem: " + v.Problem
		}
		if reminder := v.Reminder(); reminder != "" {
			parts[i] += "\n" + reminder
		}
	}
	return strings.Join(parts, "\n\n")
}

func (r Receipt) String() string {
	var lines []string
	for _, m := range r.Messages {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("Message %s to %s: %s: %s", m.ID, m.To, m.State, m.Error), ": "))
	}
	return strings.TrimSpace(strings.Join(append(lines, r.Note), "\n"))
}

func (c Closing) String() string {
	return fmt.Sprintf("Session %s is %sed.", c.ID, strings.TrimSuffix(c.Mode, "e")) + c.Cleanup.String()
}

func (p Pane) String() string { return fmt.Sprintf("Pane %s runs %s.", p.Pane, p.Name) }

func (i ServerInfo) String() string {
	return fmt.Sprintf("pid       %d\nproject   %s\npanes     %d\nclients   %d\nsessions  %d running\nsocket    %s\nlog       %s",
		i.PID, i.Root, i.Panes, i.Clients, i.Sessions, i.Socket, i.Log)
}
