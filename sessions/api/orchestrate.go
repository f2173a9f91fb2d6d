package api

import (
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams"
)

// The commands that are sources of tasks, other than Run and Start.
var (
	Plan = define[RunArgs, Preview](Command{
		Name: "plan", Group: GroupTeams, Who: Anyone, Tool: "team:plan",
		Summary: "Preview the graph and the prompts of a run; start nothing", Guide: "preview a run",
	})
	Parallel = define[ParallelArgs, Outcome](Command{
		Name: "parallel", Group: GroupTeams, Who: Anyone, Tool: "team:parallel",
		Summary: "Give each of several goals to an agent of its own", Guide: "an agent per goal",
	})
	Orchestrate = define[OrchestrateArgs, Outcome](Command{
		Name: "orchestrate", Group: GroupTeams, Who: Anyone, Tool: "team:orchestrate",
		Summary: "Run a plan document whose sections are tagged", Guide: "run a tagged plan file",
	})
	Work = define[WorkArgs, Outcome](Command{
		Name: "work", Group: GroupTeams, Who: Anyone, Tool: "team:work",
		Summary: "Have a planner turn the PRD or a prompt into tasks, and run and review them", Guide: "plan and build a PRD",
	})
	Goal = define[GoalArgs, Outcome](Command{
		Name: "goal", Group: GroupTeams, Who: Anyone, Tool: "team:goal",
		Summary: "Work on a goal until a separate judge finds it achieved", Guide: "loop until a judge is satisfied",
	})
	// PlanTasks is the planner's tool.
	PlanTasks = define[PlanTasksArgs, Reply](Command{
		Name: "plan tasks", Who: Member, Tool: "team_plan",
		Summary: "Submit the whole plan. Its tasks start once you call team_finish. A second call replaces the first.",
		Offer:   func(m teams.Member) bool { return m.Plans },
	})
)

// Options are what every way of starting a session shares.
type Options struct {
	Worktree    bool     `json:"worktree,omitempty" cli:"--worktree" tool:"option" jsonschema:"give each member a git worktree of its own"`
	Verify      []string `json:"verify,omitempty" cli:"--verify" is:"prose" tool:"option" jsonschema:"a shell command that must succeed after the last writing task; may be repeated"`
	Review      *bool    `json:"review,omitempty" cli:"--review" tool:"option" jsonschema:"have each writing task reviewed"`
	ApprovePlan bool     `json:"approve_plan,omitempty" cli:"--approve-plan" tool:"option" jsonschema:"hold writing tasks until you approve the plan"`
	Model       string   `json:"model,omitempty" cli:"--model" tool:"option" jsonschema:"the model of every member"`
	BudgetArgs
}

// BudgetArgs are the parts of a session's budget.
type BudgetArgs struct {
	Cost   Dollars  `json:"cost,omitempty" cli:"--cost" tool:"option" jsonschema:"the session's budget in dollars"`
	Tokens Count    `json:"tokens,omitempty" cli:"--tokens" tool:"option" jsonschema:"the session's budget in tokens"`
	Time   Duration `json:"time,omitempty" cli:"--time" tool:"option" jsonschema:"the session's budget in working time, such as 2h"`
}

// Budget converts the arguments.
func (b BudgetArgs) Budget() sessions.Budget {
	return sessions.Budget{Cost: float64(b.Cost), Tokens: int64(b.Tokens), Seconds: time.Duration(b.Time).Seconds()}
}

// Launching is Options with the choice not to wait.
type Launching struct {
	Detach bool `json:"background,omitempty" cli:"--detach" tool:"option" jsonschema:"return at once and leave the team running"`
	Options
}

// Detached reports whether the caller wants no wait.
func (l Launching) Detached() bool { return l.Detach }

// ParallelArgs are the arguments of Parallel.
type ParallelArgs struct {
	Goals []string `json:"goals" cli:"GOAL..." is:"prose"`
	Role  string   `json:"role,omitempty" cli:"--role" jsonschema:"the role that takes each goal (default executor)"`
	Launching
}

// OrchestrateArgs are the arguments of Orchestrate.
type OrchestrateArgs struct {
	Path string `json:"planPath" cli:"FILE"`
	Launching
}

// WorkArgs are the arguments of Work.
type WorkArgs struct {
	Prompt string `json:"prompt,omitempty" cli:"[PROMPT...],stdin" is:"prose"`
	PRD    string `json:"prd,omitempty" cli:"--prd" jsonschema:"the requirements (default: PRD.md, SPEC.md and the like)"`
	Team   string `json:"team,omitempty" cli:"--team" jsonschema:"a team or a profile whose roles to use"`
	Launching
}

// GoalArgs are the arguments of Goal.
type GoalArgs struct {
	Goal       string `json:"goal" cli:"GOAL...,stdin" is:"prose"`
	Role       string `json:"role,omitempty" cli:"--role" jsonschema:"who works (default executor)"`
	JudgeModel string `json:"judge_model,omitempty" cli:"--judge-model" jsonschema:"the judge's model"`
	Turns      Count  `json:"turns,omitempty" cli:"--turns" jsonschema:"how often the work is judged before you decide (default 20)"`
	Launching
}

// PlanTasksArgs are the arguments of PlanTasks.
type PlanTasksArgs struct {
	Tasks []teams.Step `json:"tasks"`
}

// A Preview is a session that has not started.
type Preview struct {
	view.Session
	// Shape is single, sequential, concurrent or complex.
	Shape  string `json:"shape"`
	Advice string `json:"advice,omitempty"`
	// Prompts has each task's prompt, as it is before its dependencies have results.
	Prompts  map[string]string `json:"prompts"`
	Warnings []string          `json:"warnings,omitempty"`
}

func (p Preview) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s · shape: %s · tasks: %d. Nothing has been started.\n", strings.TrimSuffix(p.Team+"/"+p.Workflow, "/"), p.Shape, len(p.Tasks))
	for _, line := range append([]string{p.Advice}, p.Warnings...) {
		if line != "" {
			b.WriteString(line + "\n")
		}
	}
	for _, t := range p.Tasks {
		fmt.Fprintf(&b, "\n%s (%s)", t.ID, t.Member)
		if len(t.DependsOn) > 0 {
			b.WriteString(", after " + strings.Join(t.DependsOn, ", "))
		}
		if t.Model != "" {
			b.WriteString(", on " + t.Model)
		}
		if len(t.Reads) > 0 {
			b.WriteString(", reads " + strings.Join(t.Reads, ", "))
		}
		if t.Output != "" {
			b.WriteString(", saves " + t.Output)
		}
		if len(t.Holds) > 0 {
			b.WriteString(", once you approve it")
		}
		for line := range strings.Lines(strings.TrimSpace(p.Prompts[t.ID]) + "\n") {
			b.WriteString(strings.TrimRight("\n    "+line, " \n"))
		}
		b.WriteString("\n")
	}
	return strings.TrimSpace(b.String())
}
