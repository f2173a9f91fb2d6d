package api

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/store"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// The commands that describe one session. Their arguments are OnView.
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

// OnView are arguments whose command needs only a session's full view. The CLI runs it without
// starting a server, and the server runs it for the palette and the lead.
type OnView[R any] interface {
	Named() string
	Read(v *view.Session) (R, error)
}

// Named returns the id as it was given.
func (a SessionArgs) Named() string { return a.Session }

// SummaryArgs are the arguments of Summary.
type SummaryArgs struct{ SessionArgs }

// Read implements OnView.
func (SummaryArgs) Read(v *view.Session) (Digest, error) { return Digest{*v}, nil }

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
		fmt.Fprintf(&b, "\n%s: %s · %s · %d tokens · $%.2f%s", t.ID, t.Status, t.Elapsed(end).Round(time.Second), t.Tokens, t.Cost, d.EstimateMark(t))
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
	store.File
	Text *string `json:"text,omitempty"`
}

// Read implements OnView.
func (a ArtifactsArgs) Read(v *view.Session) (Outputs, error) {
	files, err := store.Files(v)
	all := Outputs{}
	for _, file := range files {
		all = append(all, Output{File: file})
	}
	if err != nil || a.Name == "" {
		return all, err
	}
	i := slices.IndexFunc(all, func(o Output) bool { return o.Name == a.Name || o.Name == sessions.ArtifactsDir+"/"+a.Name })
	if i < 0 {
		return nil, Errorf(CodeInput, "session %s has no file %q; `pimux artifacts %[1]s` lists them", v.ID, a.Name)
	}
	if all[i].Size > sessions.MaxText+1 {
		return nil, fmt.Errorf("%s is larger than %d KiB; read it from there", all[i].Path, sessions.MaxText>>10)
	}
	data, err := os.ReadFile(all[i].Path)
	return Outputs{{all[i].File, new(string(data))}}, err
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

// Read implements OnView. Nodes are numbered, since a task may be named like a keyword, such as "end".
func (GraphArgs) Read(v *view.Session) (Diagram, error) {
	label := func(text string) string {
		var b strings.Builder
		for _, r := range sessions.OneLine(text) {
			if strings.ContainsRune("\"#&<>`%\\$", r) {
				fmt.Fprintf(&b, "#%d;", r)
			} else {
				b.WriteRune(r)
			}
		}
		return b.String()
	}
	lines, numbers := []string{"flowchart LR"}, map[string]int{}
	for i, t := range v.Tasks {
		numbers[t.ID] = i + 1
		lines = append(lines, fmt.Sprintf(`  t%d["%s<br>%s"]`, i+1, label(t.ID), label(string(t.Status))))
	}
	for i, t := range v.Tasks {
		for _, id := range t.DependsOn {
			if numbers[id] > 0 {
				lines = append(lines, fmt.Sprintf("  t%d --> t%d", numbers[id], i+1))
			}
		}
	}
	return Diagram{*v, strings.Join(lines, "\n")}, nil
}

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

// Read implements OnView. A member's name stands for all its tasks.
func (a ExplainArgs) Read(v *view.Session) (Explanations, error) {
	if v.Status == sessions.Unknown {
		return nil, fmt.Errorf("session %s has no tasks to explain: %s", v.ID, cmp.Or(v.Problem, sessions.ErrForeign.Error()))
	}
	all, ids, explainer := Explanations{}, []string{}, v.Explainer()
	for i := range v.Tasks {
		t := &v.Tasks[i]
		if ids = append(ids, t.ID); a.Task == "" || strings.EqualFold(t.ID, a.Task) || strings.EqualFold(t.Member, a.Task) {
			why, next := explainer.Explain(t)
			all = append(all, Explanation{t.ID, t.Status, why, next})
		}
	}
	if len(all) == 0 && a.Task != "" {
		return nil, Errorf(CodeInput, "session %s has no task %q; it has %s", v.ID, a.Task, sessions.Clip(strings.Join(ids, ", "), 400))
	}
	return all, nil
}

func (all Explanations) String() string {
	lines := make([]string, len(all))
	for i, e := range all {
		lines[i] = strings.TrimSpace(fmt.Sprintf("%s: %s\n    %s\n    %s", e.Task, e.Status, sessions.Clip(sessions.OneLine(e.Why), 600), e.Next))
	}
	return strings.Join(lines, "\n")
}
