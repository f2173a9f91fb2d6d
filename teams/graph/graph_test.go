package graph

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var members = []string{"a", "b", "c", "d"}

// ready works out from the tasks alone what the graph keeps in its indexes.
func ready(g *Graph) (ids []string) {
	taken := map[string]bool{}
	for _, t := range g.Tasks() {
		taken[t.Member] = taken[t.Member] || t.Status.Active()
	}
	for _, t := range g.Tasks() {
		unmet := slices.ContainsFunc(t.DependsOn, func(id string) bool { return !g.Get(id).Status.Finished() })
		if t.Status == Waiting && !unmet && !taken[t.Member] {
			ids, taken[t.Member] = append(ids, t.ID), true
		}
	}
	return ids
}

func having(g *Graph, match func(Status) bool) []*Task {
	return slices.DeleteFunc(g.Tasks(), func(t *Task) bool { return !match(t.Status) })
}

func pick(t *rapid.T, tasks []*Task) *Task {
	if len(tasks) == 0 {
		t.Skip()
	}
	return tasks[rapid.IntRange(0, len(tasks)-1).Draw(t, "task")]
}

// drawTasks returns new tasks in any order, without a cycle.
func drawTasks(t *rapid.T, g *Graph) (tasks []Task) {
	var ids []string
	for _, task := range having(g, func(s Status) bool { return !s.Stopped() }) {
		ids = append(ids, task.ID)
	}
	for i := range rapid.IntRange(1, 4).Draw(t, "tasks") {
		task := Task{ID: fmt.Sprint("t", g.Len()+i), Member: rapid.SampledFrom(members).Draw(t, "member"), Text: "text"}
		if len(ids) > 0 {
			task.DependsOn = rapid.SliceOfNDistinct(rapid.SampledFrom(ids), 0, min(3, len(ids)), rapid.ID).Draw(t, "dependencies")
		}
		tasks, ids = append(tasks, task), append(ids, task.ID)
	}
	return rapid.Permutation(tasks).Draw(t, "order")
}

func TestAnyHistoryKeepsTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, replica, now := New(), New(), time.Unix(1, 0)
		limit := rapid.IntRange(1, 4).Draw(t, "limit")
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				if err := g.Add(drawTasks(t, g)); err != nil {
					t.Fatal(err)
				}
			},
			"start": func(t *rapid.T) {
				want := ready(g)
				want = want[:min(len(want), limit-len(having(g, Status.Active)))]
				if got := g.Start(limit, now); !slices.EqualFunc(got, want, func(t *Task, id string) bool { return t.ID == id }) {
					t.Fatalf("started %v, want %v", got, want)
				}
			},
			"end": func(t *rapid.T) {
				status := rapid.SampledFrom([]Status{Completed, Completed, NeedsAttention, Failed, Cancelled}).Draw(t, "status")
				g.End(pick(t, having(g, Status.Active)).ID, status, "", now)
			},
			"pause": func(t *rapid.T) {
				g.Edit(pick(t, having(g, Status.Active)).ID, func(t *Task) { t.Status = NeedsInput })
			},
			"interrupt": func(*rapid.T) { g.EndAll(Interrupted, "", now) },
			"reopen": func(t *rapid.T) {
				task := pick(t, g.Tasks())
				g.Reopen(append(g.Downstream(task.ID), task), now)
			},
			"": func(t *rapid.T) {
				checkRules(t, g, limit)
				if err := replica.Restore(g.Changes()); err != nil {
					t.Fatal(err)
				}
				if !reflect.DeepEqual(replica.Tasks(), g.Tasks()) || replica.Status() != g.Status() || len(replica.ready()) != len(ready(g)) {
					t.Fatalf("the changes do not rebuild the graph")
				}
			},
		})
	})
}

func checkRules(t *rapid.T, g *Graph, limit int) {
	active, open := having(g, Status.Active), having(g, Status.Open)
	if len(active) > limit || len(g.Upcoming(limit)) > limit {
		t.Fatalf("%d tasks are active and %v upcoming, with a limit of %d", len(active), g.Upcoming(limit), limit)
	}
	if len(open) > 0 && len(active)+len(ready(g)) == 0 {
		t.Fatalf("%s is open, and nothing can go on", open[0].ID)
	}
	complete := len(having(g, func(s Status) bool { return s == Completed })) == g.Len()
	if (g.Status() == Running) != (len(open) > 0) || (g.Status() == Completed) != complete {
		t.Fatalf("the graph is %s", g.Status())
	}
	for _, task := range g.Tasks() {
		if task.Status.Active() && g.Active(task.Member) != task {
			t.Fatalf("%s has two active tasks", task.Member)
		}
		for _, id := range task.DependsOn {
			dep := g.Get(id).Status
			if (task.Status.Active() || task.Status.Finished()) && !dep.Finished() || task.Status == Waiting && dep.Stopped() {
				t.Fatalf("%s is %s while its dependency %s is %s", task.ID, task.Status, id, dep)
			}
		}
	}
}

func TestACycleAddsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := New()
		tasks, n := drawTasks(t, g), rapid.IntRange(2, 6).Draw(t, "length")
		for i := range n {
			tasks = append(tasks, Task{ID: fmt.Sprint("c", i), Member: "a", DependsOn: []string{tasks[0].ID, fmt.Sprint("c", (i+1)%n)}})
		}
		err := g.Add(rapid.Permutation(tasks).Draw(t, "order"))
		if err == nil || strings.Count(err.Error(), " → c") != n || g.Len() > 0 {
			t.Fatalf("%d tasks were added, with the error %v", g.Len(), err)
		}
	})
}
