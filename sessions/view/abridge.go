package view

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"pimux/sessions"
	"pimux/teams/graph"
)

// MaxAnswer bounds what a model is told about sessions at once. Pi's own tools stop at the same size.
const MaxAnswer = 50 << 10

// answerTasks is how many tasks an answer names, once it has to leave something out.
const answerTasks = 100

// Abridge words the session in about MaxAnswer bytes at most, with each of a task's texts cut to
// limit bytes. If that is too long, it keeps the notable tasks and cuts the longest texts further.
// rest says where the reader gets what is left out.
func (v *Session) Abridge(limit int, rest string, words func(*Session) string) string {
	whole := v.Headline()
	try := func(tasks []Task, limit int) string {
		part, note := *v, ""
		part.Tasks = slices.Clone(tasks)
		for i := range part.Tasks {
			t := &part.Tasks[i]
			for _, text := range []*string{&t.Summary, &t.Handoff, &t.Error, &t.Warning} {
				if len(*text) > limit {
					*text, note = sessions.Clip(*text, limit), "Long texts are cut. "
				}
			}
		}
		if len(tasks) < len(v.Tasks) {
			note = fmt.Sprintf("These are %d of the %d tasks. %s", len(tasks), len(v.Tasks), note)
		}
		text := strings.Replace(words(&part), part.Headline(), whole, 1)
		if note == "" {
			return text
		}
		return strings.TrimSpace(text) + "\n\n" + note + rest
	}
	if len(v.Tasks) < MaxAnswer/len("- a: failed\n") {
		if text := try(v.Tasks, limit); len(text) <= MaxAnswer {
			return text
		}
	}
	tasks := notable(v.Tasks)
	return try(tasks, sort.Search(limit, func(limit int) bool { return len(try(tasks, limit+1)) > MaxAnswer }))
}

// notable returns at most answerTasks tasks, in their order: first those that need somebody, then
// those at work, then the latest results.
func notable(tasks []Task) (kept []Task) {
	rank := []graph.Status{
		graph.NeedsInput, graph.Failed, graph.NeedsAttention, graph.Running, graph.Interrupted, graph.Completed, graph.Waiting, graph.Cancelled, graph.Skipped,
	}
	order := make([]int, len(tasks))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		first := cmp.Compare(slices.Index(rank, tasks[a].Status), slices.Index(rank, tasks[b].Status))
		if tasks[a].Status == graph.Completed {
			return cmp.Or(first, b-a)
		}
		return cmp.Or(first, a-b)
	})
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), answerTasks)])) {
		kept = append(kept, tasks[i])
	}
	return kept
}
