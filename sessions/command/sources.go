package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/roles"
	"pimux/sessions/script"
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/format"
	"pimux/teams/graph"
)

// This file holds the sources of a new session's tasks. Each makes a spec.

func (h *starter) route(r *server.Routes) {
	r.Handle(api.Run, h.run)
	r.Handle(api.Start, h.start)
	r.Handle(api.Continue, h.checkedExtend)
	r.Handle(api.Plan, h.preview)
	r.Handle(api.Parallel, h.parallel)
	r.Handle(api.Orchestrate, h.orchestrate)
	r.Handle(api.Work, h.work)
	r.Handle(api.Goal, h.loopOnGoal)
}

func (h *starter) workflow(args api.RunArgs) (spec, error) {
	if err := sessions.CheckGoal(args.Goal); err != nil {
		return spec{}, api.BadInput(err)
	}
	if sp, isScript, err := h.scripted(args); isScript {
		return sp, err
	}
	plan, err := catalog.Resolve(h.root, catalog.Request{
		Team: args.Team, Workflow: args.Workflow, Goal: args.Goal, Single: args.Single, Limit: h.settings().Limits.Concurrency,
	})
	if err != nil {
		return spec{}, api.BadInput(err)
	}
	return spec{Plan: *plan, goal: args.Goal, options: args.Options, background: args.Detach}, nil
}

func (h *starter) run(ctx context.Context, from server.Caller, args api.RunArgs) (api.Outcome, error) {
	sp, err := h.workflow(args)
	if err != nil {
		return api.Outcome{}, err
	}
	return h.begin(ctx, from, sp)
}

func (h *starter) preview(ctx context.Context, from server.Caller, args api.RunArgs) (api.Preview, error) {
	sp, err := h.workflow(args)
	if err != nil {
		return api.Preview{}, err
	}
	state, err := h.design(ctx, from, sp, h.settings())
	if err != nil {
		return api.Preview{}, err
	}
	p := api.Preview{Session: view.Of(state, view.Full), Prompts: map[string]string{}, Warnings: sp.warnings(h.root, state)}
	p.ID, p.Status = "", graph.Waiting
	p.Shape, p.Advice = teams.Shape(sp.Steps)
	if state.Rules.Script != nil {
		p.Shape, p.Advice = "dynamic", "The script decides its tasks as it runs."
	}
	for i, t := range state.Graph.Tasks() {
		p.Prompts[t.ID], p.Tasks[i].Status = state.TaskPrompt(t), graph.Waiting
	}
	return p, nil
}

func (h *starter) start(ctx context.Context, from server.Caller, args api.StartArgs) (out api.Outcome, err error) {
	var sp spec
	if args.Assignments == nil {
		sp, err = h.workflow(api.RunArgs{Team: args.Team, Goal: args.Goal})
	} else {
		sp, err = h.assigned(args.StartRequest)
	}
	if err != nil {
		return out, api.BadInput(err)
	}
	if args.Worktree && args.WorkspaceMode == "single" {
		return out, api.Errorf(api.CodeInput, `worktree is set, and workspaceMode is "single"; give one of them`)
	}
	sp.options, sp.background, sp.ephemeral, sp.unsaved = args.Options, args.Background, args.Ephemeral, args.Save != nil && !*args.Save
	sp.Worktree = args.WorkspaceMode == "worktree" || args.WorkspaceMode == "" && sp.Team.Worktree
	return h.begin(ctx, from, sp)
}

// assigned makes the spec of a request with assignments. It needs no team if they define all their members.
func (h *starter) assigned(r api.StartRequest) (sp spec, err error) {
	forks := func(a teams.Assignment) bool { return a.Context == teams.ContextFork }
	if r.Save != nil && !*r.Save && slices.ContainsFunc(r.Assignments, forks) {
		return sp, errors.New("a fork is a file, so it needs a saved session")
	}
	sp.goal, sp.Team = r.Goal, &teams.Team{Name: "ad-hoc"}
	if r.Team != "" || !teams.DefineAll(r.Assignments) {
		sp.Team, err = catalog.Load(h.root, r.Team)
	}
	sp.fill = func(state *sessions.State, resolver roles.Resolver) error {
		return resolver.Assign(state, r.Goal, r.Assignments)
	}
	return sp, err
}

// adHoc starts steps whose roles are agents of any layer, under a name that is no team's.
func (h *starter) adHoc(ctx context.Context, from server.Caller, sp spec, how api.Launching) (api.Outcome, error) {
	var err error
	if sp.fill == nil {
		sp.Steps, err = catalog.CheckSteps(h.root, sp.Team, sp.Steps, nil)
	}
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	sp.options, sp.background = how.Options, how.Detach
	return h.begin(ctx, from, sp)
}

// teamOf makes a team of roles that are defined anywhere.
func (h *starter) teamOf(name string, roles ...string) (*teams.Team, error) {
	team := &teams.Team{Name: name}
	for _, role := range roles {
		m, err := catalog.Role(h.root, nil, role)
		if err != nil {
			return nil, api.BadInput(err)
		}
		team.Members = append(team.Members, m)
	}
	return team, nil
}

func (h *starter) parallel(ctx context.Context, from server.Caller, args api.ParallelArgs) (api.Outcome, error) {
	team, err := h.teamOf("parallel", cmp.Or(args.Role, "executor"))
	if err != nil {
		return api.Outcome{}, err
	}
	sp := spec{Team: team, goal: fmt.Sprintf("%d separate goals, side by side", len(args.Goals))}
	for i, goal := range args.Goals {
		sp.Steps = append(sp.Steps, teams.Step{ID: fmt.Sprintf("goal-%d", i+1), Role: team.Members[0].Name, Task: goal})
	}
	return h.adHoc(ctx, from, sp, args.Launching)
}

func (h *starter) orchestrate(ctx context.Context, from server.Caller, args api.OrchestrateArgs) (api.Outcome, error) {
	text, err := format.ReadFile(args.Path, from.Path(args.Path), sessions.MaxText)
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	steps, err := format.ParseTagged(args.Path, string(text))
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	team, err := h.teamOf("orchestrate", "executor")
	if err != nil {
		return api.Outcome{}, err
	}
	return h.adHoc(ctx, from, spec{Team: team, Steps: steps, goal: "Carry out the plan in " + from.Path(args.Path)}, args.Launching)
}

func (h *starter) work(ctx context.Context, from server.Caller, args api.WorkArgs) (api.Outcome, error) {
	path, prd, err := catalog.FindPRD(h.root, from.Path(args.PRD))
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	goal, task := args.Prompt, "Study the code, and break the goal into small tasks with their true dependencies."
	if path != "" {
		goal = strings.TrimSpace(fmt.Sprintf("Build what %s describes. %s", path, args.Prompt))
		task += fmt.Sprintf(" Each task must stand by itself, since its worker has not read the requirements.\n\n## %s\n\n%s", path, prd)
	} else if strings.TrimSpace(goal) == "" {
		return api.Outcome{}, api.Errorf(api.CodeInput, "there is no PRD.md, SPEC.md or the like here: give --prd FILE or a prompt")
	}
	var team *teams.Team
	if args.Team != "" {
		team, err = catalog.Load(h.root, args.Team)
	} else {
		team, err = h.teamOf("work", "planner", "executor", "test-engineer", "writer", "reviewer")
	}
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	steps := []teams.Step{{ID: "plan", Role: "planner", Task: task, Plans: true}}
	return h.adHoc(ctx, from, spec{Team: team, Steps: steps, goal: goal, reviewed: true}, args.Launching)
}

const defaultTurns = 20

func (h *starter) loopOnGoal(ctx context.Context, from server.Caller, args api.GoalArgs) (api.Outcome, error) {
	if args.Turns > 1000 {
		return api.Outcome{}, api.Errorf(api.CodeInput, "turns is %d; use 1 to 1000", args.Turns)
	}
	team, err := h.teamOf("goal", cmp.Or(args.Role, "executor"), "judge")
	if err != nil {
		return api.Outcome{}, err
	}
	return h.adHoc(ctx, from, spec{Team: team, goal: args.Goal, fill: func(state *sessions.State, resolver roles.Resolver) error {
		team := resolver.Resolved(state)
		worker, judge := team.Members[0], team.Members[1]
		if worker.Name == judge.Name {
			return errors.New("the judge cannot also be the worker")
		}
		judge.Model = cmp.Or(args.JudgeModel, judge.Model)
		state.AddRoles(judge)
		return state.AddLoop(worker.Name, judge.Name, cmp.Or(int(args.Turns), defaultTurns))
	}}, args.Launching)
}

const (
	defaultScriptLimit = 30 * time.Minute
	// scriptConcurrency is how many of a script's calls run at once.
	scriptConcurrency = 4
)

// scripted makes the spec of a run whose workflow is a script, and reports whether it is one.
func (h *starter) scripted(args api.RunArgs) (sp spec, isScript bool, err error) {
	path, project, err := catalog.FindScript(h.root, args.Workflow)
	switch {
	case err != nil:
		return sp, true, api.BadInput(err)
	case path == "" && (args.Args != "" || args.Limit != 0):
		return sp, true, api.Errorf(api.CodeInput, "--args and --limit are for a workflow that is a script")
	case path == "":
		return sp, false, nil
	case args.Single || args.Worktree:
		return sp, true, api.Errorf(api.CodeInput, "a script chooses its agents and their worktrees itself")
	}
	if args.Args != "" {
		if err := format.DecodeJSON("--args", []byte(args.Args), new(any), false); err != nil {
			return sp, true, api.BadInput(err)
		}
	}
	sp.Team = &teams.Team{Name: "script"}
	if args.Team != "" {
		if sp.Team, err = catalog.Load(h.root, args.Team); err != nil {
			return sp, true, api.BadInput(err)
		}
	}
	program := &sessions.Script{Path: path, Project: project, Args: string(args.Args), Seconds: cmp.Or(time.Duration(args.Limit), defaultScriptLimit).Seconds()}
	if _, err := script.TrustedCode(h.root, program, h.settings()); err != nil {
		return sp, true, err
	}
	sp.Workflow, sp.Concurrency, sp.goal, sp.options, sp.background = args.Workflow, scriptConcurrency, args.Goal, args.Options, args.Detach
	sp.fill = func(state *sessions.State, _ roles.Resolver) error {
		state.Rules.Script = program
		return state.AddScript()
	}
	return sp, true, nil
}
