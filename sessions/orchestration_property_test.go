package sessions

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pimux/teams"
	"pimux/teams/graph"
)

var verdicts = []string{"Verdict: SHIP", "Verdict: NEEDS_WORK", "Verdict: MAJOR_RETHINK", "fine"}

// A crew is a world in which agents and a person do whatever they can.
type crew struct {
	*world
	made int
	// decided has the holds that a person has lifted, by task.
	decided map[string]bool
}

func (c *crew) steps(t *rapid.T) []teams.Step {
	var ids []string
	if c.world != nil {
		ids = append(ids, c.task(t).ID)
	}
	steps := make([]teams.Step, rapid.IntRange(1, 3).Draw(t, "steps"))
	for i := range steps {
		c.made++
		id := fmt.Sprint("t", c.made)
		steps[i] = rapid.SampledFrom([]teams.Step{step(id, "writer"), step(id, "reader"), risky(id), planning(id)}).Draw(t, "step")
		if len(ids) > 0 && rapid.Bool().Draw(t, "depends") {
			steps[i].DependsOn = []string{rapid.SampledFrom(ids).Draw(t, "on")}
		}
		ids = append(ids, id)
	}
	return steps
}

func (c *crew) task(t *rapid.T) *graph.Task {
	return c.Graph.Tasks()[rapid.IntRange(0, c.Graph.Len()-1).Draw(t, "task")]
}

func (c *crew) due() []*graph.Task {
	return slices.DeleteFunc(c.Graph.Actives(), func(t *graph.Task) bool { return !c.Due(t.Member, c.now) })
}

func (c *crew) worker(t *rapid.T) *graph.Task {
	due := c.due()
	if len(due) == 0 {
		t.Skip()
	}
	return due[rapid.IntRange(0, len(due)-1).Draw(t, "worker")]
}

// try makes a change that may be refused. Only a person's may lift a hold or renew rounds.
func (c *crew) try(byPerson bool, change func() error) {
	before := dump(c.t, c.State)
	var was []graph.Task
	for _, t := range c.Graph.Tasks() {
		was = append(was, *t)
	}
	if err := change(); err != nil {
		c.refused(err, "")
		if dump(c.t, c.State) != before {
			c.t.Fatalf("%v, and yet the session has changed", err)
		}
	}
	for _, old := range was {
		if t := c.Graph.Get(old.ID); !byPerson && (len(t.Holds) < len(old.Holds) || t.Revisions < old.Revisions || t.Undecided != old.Undecided) {
			c.t.Fatalf("an agent has made %+v of %+v", t, old)
		}
	}
}

func (c *crew) checkReplay() {
	replayed, _, err := Replay(bytes.NewReader(c.journal), nil)
	must(c.t, err)
	if dump(c.t, replayed) != dump(c.t, c.State) || !reflect.DeepEqual(replayed.drafts, c.drafts) || !reflect.DeepEqual(replayed.roles, c.roles) {
		c.t.Fatalf("the replay is\n%s\nand the session\n%s", dump(c.t, replayed), dump(c.t, c.State))
	}
}

func (c *crew) check() {
	c.commit()
	c.Advance(c.limits, c.now)
	if record, changed := c.Changes(c.now); changed {
		c.t.Fatalf("the session does not come to rest: %+v", record)
	}
	active := c.Graph.Actives()
	held := slices.ContainsFunc(c.Graph.Tasks(), c.Graph.OnlyHeld)
	if len(active) > c.limits.Concurrency || c.Running() && len(active) == 0 && !held {
		c.t.Fatalf("the session is %s with %d active tasks", c.Graph.Status(), len(active))
	}
	for _, t := range c.Graph.Tasks() {
		begun := t.Status.Active() || t.Status.Finished()
		switch {
		case begun && (len(c.Graph.Unmet(t)) > 0 || len(t.Holds) > 0):
			c.t.Fatalf("this task got around a dependency or a hold: %+v", t)
		case begun && len(t.Risks) > 0 && !c.decided[t.ID]:
			c.t.Fatalf("nobody approved this task: %+v", t)
		case t.Undecided != "" && (t.Status == graph.Running || t.Status.Finished()):
			c.t.Fatalf("this task got around a decision: %+v", t)
		case t.Revisions > rounds(t, c.limits):
			c.t.Fatalf("this task is past its rounds: %+v", t)
		case t.Check != "" && t.Status == graph.Completed && t.Summary != verdicts[0] && t.Warning == "":
			c.t.Fatalf("this check passed without a SHIP: %+v", t)
		case t.Status == graph.Running && c.Due(t.Member, c.now) && c.Usage().Cost >= c.Rules.Budget.Cost:
			c.t.Fatalf("this task spends past the budget: %+v", t)
		}
		for _, dep := range t.DependsOn {
			if check := c.checkerOf(dep); check != "" && check != t.ID && !slices.Contains(t.DependsOn, check) {
				c.t.Fatalf("%s does not wait for %s", t.ID, check)
			}
		}
	}
}

func TestNothingGetsAroundAHoldOrALimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules := Rules{Review: rapid.Bool().Draw(t, "review"), ApprovePlan: rapid.Bool().Draw(t, "approve"),
			PlanPasses: rapid.IntRange(0, 1).Draw(t, "passes"), Budget: Budget{Cost: 3}}
		limits := Limits{Concurrency: rapid.IntRange(1, 3).Draw(t, "concurrency"), Revisions: 1, Retries: 1, FallbackModels: []string{"spare"}}
		c := &crew{decided: map[string]bool{}}
		c.world = newCrew(t, rules, limits, c.steps(t)...)
		board := func(change func(t *rapid.T, task *graph.Task, byPerson bool) error) func(*rapid.T) {
			return func(t *rapid.T) {
				task, byPerson := c.task(t), rapid.Bool().Draw(t, "person")
				c.try(byPerson, func() error { return change(t, task, byPerson) })
			}
		}
		work := func(t *rapid.T) {
			task := c.worker(t)
			if task.Plans {
				c.try(false, func() error { return c.Draft(task.Member, Batch{Steps: c.steps(t)}) })
			}
			c.report(task.ID, rapid.SampledFrom(verdicts).Draw(t, "summary"), rapid.SampledFrom([]Findings{{}, {}, {Feedback: "it fails"}}).Draw(t, "found"))
		}
		t.Repeat(map[string]func(*rapid.T){
			"work": work, "work more": work, "work on": work,
			"spend":  func(t *rapid.T) { c.spend(c.worker(t).Member, 1) },
			"error":  func(t *rapid.T) { c.Settled(c.worker(t).Member, Ending{Error: "503"}, limits, c.now) },
			"wait":   func(*rapid.T) { c.now = c.now.Add(time.Minute) },
			"crash":  func(*rapid.T) { c.checkReplay(); c.crash() },
			"resume": func(*rapid.T) { c.try(false, func() error { return c.Resume(c.now) }) },
			"raise":  func(*rapid.T) { c.try(true, func() error { return c.Raise(Budget{}, c.now) }) },
			"approve": func(t *rapid.T) {
				task := c.task(t)
				c.decided[task.ID] = true
				c.try(true, func() error { return c.Approve(task.ID, c.now) })
			},
			"reject": func(t *rapid.T) { c.try(true, func() error { return c.Reject(c.task(t).ID, c.now) }) },
			"add": board(func(t *rapid.T, _ *graph.Task, byPerson bool) error {
				return c.AddTask(Batch{Steps: c.steps(t)[:1]}, byPerson)
			}),
			"edit": board(func(t *rapid.T, task *graph.Task, byPerson bool) error {
				return c.Amend(task, "changed", []string{c.task(t).ID}[:rapid.IntRange(0, 1).Draw(t, "deps")], byPerson)
			}),
			"split": board(func(_ *rapid.T, task *graph.Task, byPerson bool) error {
				n := c.Graph.Len()
				err := c.Split(task, []string{"one", "two"}, byPerson)
				for _, part := range c.Graph.Tasks()[n:] {
					c.decided[part.ID] = byPerson && c.decided[task.ID]
				}
				return err
			}),
			"block": board(func(_ *rapid.T, task *graph.Task, _ bool) error { return c.Block(task, c.now) }),
			"reset": board(func(_ *rapid.T, task *graph.Task, byPerson bool) error { return c.Reset(task, byPerson, c.now) }),
			"":      func(*rapid.T) { c.check() },
		})
		// Left to themselves, agents that never satisfy each other still come to a stop.
		for replies := 0; len(c.due()) > 0; replies++ {
			if replies > 1000 {
				t.Fatalf("the work never ends: %s", dump(t, c.State))
			}
			c.say(c.due()[0].ID, verdicts[1])
		}
		c.check()
		c.checkReplay()
	})
}
