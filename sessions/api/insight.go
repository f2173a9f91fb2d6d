package api

import (
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// The commands that describe one session. They need no server.
var (
	Summary = define[SummaryArgs, Digest](Command{
		Name: "summary", Group: GroupSessions, Who: Anyone, Tool: "team:summary",
		Summary: "Sum up a session: each task's time, cost and outcome", Guide: "time, cost, outcomes",
	})
	Artifacts = define[ArtifactsArgs, Outputs](Command{
		Name: "artifacts", Group: GroupSessions, Who: Anyone, Tool: "team:artifacts",
		Summary: "List a session's artifacts and transcripts, or print one", Guide: "its files",
	})
	Graph = define[GraphArgs, Diagram](Command{
		Name: "graph", Group: GroupSessions, Who: Anyone, Tool: "team:graph",
		Summary: "Draw a session's tasks, in the terminal or as Mermaid", Guide: "Mermaid",
	})
	Explain = define[ExplainArgs, Explanations](Command{
		Name: "explain", Group: GroupSessions, Who: Anyone, Tool: "team:explain",
		Summary: "Say why each task is in its state, and what to do", Guide: "why, and what to do",
	})
)

// Named returns the id as it was given.
func (a SessionArgs) Named() string { return a.Session }

// SummaryArgs are the arguments of Summary.
type SummaryArgs struct{ SessionArgs }

// A Digest is a session that is described without its handoffs.
type Digest struct{ view.Session }

func (d Digest) String() string {
	end := d.Updated
	if d.Status == graph.Running {
		end = time.Now()
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s\nGoal: %s\nStarted %s, %s in all\n", d.Headline(), sessions.Clip(sessions.OneLine(d.Goal), 400),
		d.Created.Local().Format(time.DateTime), end.Sub(d.Created).Round(time.Second))
	if d.Problem != "" {
		fmt.Fprintf(&b, "Problem: %s\n", d.Problem)
	}
	for i := range d.Tasks {
		t := &d.Tasks[i]
		fmt.Fprintf(&b, "\n%s: %s · %s · %d tokens · %s", t.ID, t.Status, t.Elapsed(end).Round(time.Second), t.Tokens, d.CostText(t))
		for _, text := range []string{d.Doing(t), t.Warning} {
			if text != "" {
				b.WriteString("\n    " + sessions.Clip(sessions.OneLine(text), 600))
			}
		}
	}
	return b.String()
}

// ArtifactsArgs are the arguments of Artifacts.
type ArtifactsArgs struct {
	SessionArgs
	Name string `json:"name,omitempty" cli:"[NAME]"`
}

// Outputs are a session's files, or one of them with its text.
type Outputs []Output

// An Output is a file of a session.
type Output struct {
	view.File
	Text *string `json:"text,omitempty"`
}

func (all Outputs) String() string {
	var lines []string
	for _, o := range all {
		if o.Text != nil {
			return strings.TrimSuffix(*o.Text, "\n")
		}
		lines = append(lines, fmt.Sprintf("%9d  %s", o.Size, o.Name))
	}
	if len(all) == 0 {
		return "The session has no files."
	}
	return "In " + strings.TrimSuffix(all[0].Path, all[0].Name) + "\n" + strings.Join(lines, "\n")
}

// GraphArgs are the arguments of Graph.
type GraphArgs struct {
	SessionArgs
	Mermaid bool `json:"mermaid,omitempty" cli:"--mermaid" tool:"-" jsonschema:"print a Mermaid flowchart"`
}

// A Diagram is a session with its graph in Mermaid.
type Diagram struct {
	view.Session
	Mermaid string `json:"mermaid"`
}

func (d Diagram) String() string { return d.Mermaid }

// ExplainArgs are the arguments of Explain.
type ExplainArgs struct {
	SessionArgs
	Task string `json:"task,omitempty" cli:"[TASK]"`
}

// An Explanation says why a task is in its state. Next is empty if there is nothing to do.
type Explanation struct {
	Task   string       `json:"task"`
	Status graph.Status `json:"status"`
	Why    string       `json:"why"`
	Next   string       `json:"next,omitempty"`
}

// Explanations are the result of Explain.
type Explanations []Explanation

func (all Explanations) String() string {
	lines := make([]string, len(all))
	for i, e := range all {
		lines[i] = strings.TrimSpace(fmt.Sprintf("%s: %s\n    %s\n    %s", e.Task, e.Status, sessions.Clip(sessions.OneLine(e.Why), 600), e.Next))
	}
	return strings.Join(lines, "\n")
}
