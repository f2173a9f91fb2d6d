package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/view"
)

// readings answers the commands that need only a session's full view.
type readings struct{ sessions Sessions }

func (h readings) route(r *server.Routes) {
	h.handle(r, api.Summary, summarize)
	h.handle(r, api.Artifacts, listArtifacts)
	h.handle(r, api.Graph, drawGraph)
	h.handle(r, api.Explain, explain)
}

func (h readings) handle[A interface{ Named() string }, R any](r *server.Routes, m api.Method[A, R], read func(*view.Session, A) (R, error)) {
	r.Handle(m, func(ctx context.Context, from server.Caller, args A) (none R, _ error) {
		v, err := h.sessions.Read(ctx, from, args.Named())
		if err != nil {
			return none, err
		}
		return read(&v, args)
	})
}

func summarize(v *view.Session, _ api.SummaryArgs) (api.Digest, error) {
	return api.Digest{Session: *v}, nil
}

func listArtifacts(v *view.Session, a api.ArtifactsArgs) (api.Outputs, error) {
	files, err := store.Files(v)
	all := api.Outputs{}
	for _, file := range files {
		all = append(all, api.Output{File: file})
	}
	if err != nil || a.Name == "" {
		return all, err
	}
	i := slices.IndexFunc(all, func(o api.Output) bool { return o.Name == a.Name || o.Name == sessions.ArtifactsDir+"/"+a.Name })
	if i < 0 {
		return nil, api.Errorf(api.CodeInput, "session %s has no file %q; `pimux artifacts %[1]s` lists them", v.ID, a.Name)
	}
	if all[i].Size > sessions.MaxText+1 {
		return nil, fmt.Errorf("%s is larger than %d KiB; read it from there", all[i].Path, sessions.MaxText>>10)
	}
	data, err := os.ReadFile(all[i].Path)
	return api.Outputs{{File: all[i].File, Text: new(string(data))}}, err
}

// drawGraph numbers the nodes, since a task may be named like a keyword, such as "end".
func drawGraph(v *view.Session, _ api.GraphArgs) (api.Diagram, error) {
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
	return api.Diagram{Session: *v, Mermaid: strings.Join(lines, "\n")}, nil
}

// explain takes a member's name for all its tasks.
func explain(v *view.Session, a api.ExplainArgs) (api.Explanations, error) {
	if v.Status == sessions.Unknown {
		return nil, fmt.Errorf("session %s has no tasks to explain: %s", v.ID, cmp.Or(v.Problem, sessions.ErrForeign.Error()))
	}
	all, ids, explainer := api.Explanations{}, []string{}, v.Explainer()
	for i := range v.Tasks {
		t := &v.Tasks[i]
		ids = append(ids, t.ID)
		if a.Task == "" || strings.EqualFold(t.ID, a.Task) || strings.EqualFold(t.Member, a.Task) {
			why, next := explainer.Explain(t)
			all = append(all, api.Explanation{Task: t.ID, Status: t.Status, Why: why, Next: next})
		}
	}
	if len(all) == 0 && a.Task != "" {
		return nil, api.Errorf(api.CodeInput, "session %s has no task %q; it has %s", v.ID, a.Task, sessions.Clip(strings.Join(ids, ", "), 400))
	}
	return all, nil
}
