package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/catalog"
	"pimux/teams/format"
	"pimux/teams/graph"
)

// This file holds the sources of a new session's tasks. Each makes a blueprint.

func (s *Server) workflow(args api.RunArgs) (blueprint, error) {
	if err := sessions.CheckGoal(args.Goal); err != nil {
		return blueprint{}, api.BadInput(err)
	}
	if b, isScript, err := s.scripted(args); isScript {
		return b, err
	}
	plan, err := catalog.Resolve(s.project.Root, catalog.Request{
		Team: args.Team, Workflow: args.Workflow, Goal: args.Goal, Single: args.Single, Limit: s.loadSettings().Limits.Concurrency,
	})
	if err != nil {
		return blueprint{}, api.BadInput(err)
	}
	return blueprint{Plan: *plan, goal: args.Goal, options: args.Options, background: args.Detach}, nil
}

func (s *Server) run(ctx context.Context, from caller, args api.RunArgs) (api.Outcome, error) {
	b, err := s.workflow(args)
	if err != nil {
		return api.Outcome{}, err
	}
	return s.begin(ctx, from, b)
}

func (s *Server) preview(ctx context.Context, from caller, args api.RunArgs) (api.Preview, error) {
	b, err := s.workflow(args)
	if err != nil {
		return api.Preview{}, err
	}
	state, err := s.design(ctx, from, b, s.loadSettings())
	if err != nil {
		return api.Preview{}, err
	}
	p := api.Preview{View: state.View(sessions.Full), Prompts: map[string]string{}, Warnings: b.Warnings}
	p.ID, p.Status = "", graph.Waiting
	p.Shape, p.Advice = teams.Shape(b.Steps)
	if state.Rules.Script != nil {
		p.Shape, p.Advice = "dynamic", "The script decides its tasks as it runs."
	}
	for i, t := range state.Graph.Tasks() {
		p.Prompts[t.ID], p.Tasks[i].Status = state.TaskPrompt(t), graph.Waiting
	}
	return p, nil
}

func (s *Server) start(ctx context.Context, from caller, args api.StartArgs) (out api.Outcome, err error) {
	var b blueprint
	if args.Assignments == nil {
		b, err = s.workflow(api.RunArgs{Team: args.Team, Goal: args.Goal})
	} else {
		b.Team, err = catalog.Load(s.project.Root, args.Team)
		b.goal, b.fill = args.Goal, func(state *sessions.State, team *teams.Team) error {
			return state.Assign(team, args.Goal, args.Assignments)
		}
	}
	if err != nil {
		return out, api.BadInput(err)
	}
	if args.Worktree && args.WorkspaceMode == "single" {
		return out, api.Errorf(api.CodeInput, `worktree is set, and workspaceMode is "single"; give one of them`)
	}
	b.options, b.background, b.ephemeral, b.unsaved = args.Options, args.Background, args.Ephemeral, args.Save != nil && !*args.Save
	b.Worktree = args.WorkspaceMode == "worktree" || args.WorkspaceMode == "" && b.Team.Worktree
	return s.begin(ctx, from, b)
}

// adHoc starts steps whose roles are agents of any layer, under a name that is no team's.
func (s *Server) adHoc(ctx context.Context, from caller, b blueprint, how api.Launching) (api.Outcome, error) {
	var err error
	if b.fill == nil {
		b.Steps, err = catalog.CheckSteps(s.project.Root, b.Team, b.Steps, nil)
	}
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	b.options, b.background = how.Options, how.Detach
	return s.begin(ctx, from, b)
}

// troupe makes a team of roles that are defined anywhere.
func (s *Server) troupe(name string, roles ...string) (*teams.Team, error) {
	team := &teams.Team{Name: name}
	for _, role := range roles {
		m, err := catalog.Role(s.project.Root, nil, role)
		if err != nil {
			return nil, api.BadInput(err)
		}
		team.Members = append(team.Members, m)
	}
	return team, nil
}

func (s *Server) parallel(ctx context.Context, from caller, args api.ParallelArgs) (api.Outcome, error) {
	team, err := s.troupe("parallel", cmp.Or(args.Role, "executor"))
	if err != nil {
		return api.Outcome{}, err
	}
	b := blueprint{Team: team, goal: fmt.Sprintf("%d separate goals, side by side", len(args.Goals))}
	for i, goal := range args.Goals {
		b.Steps = append(b.Steps, teams.Step{ID: fmt.Sprintf("goal-%d", i+1), Role: team.Members[0].Name, Task: goal})
	}
	return s.adHoc(ctx, from, b, args.Launching)
}

func (s *Server) orchestrate(ctx context.Context, from caller, args api.OrchestrateArgs) (api.Outcome, error) {
	text, err := format.ReadFile(args.Path, from.path(args.Path), sessions.MaxText)
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	steps, err := format.ParseTagged(args.Path, string(text))
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	team, err := s.troupe("orchestrate", "executor")
	if err != nil {
		return api.Outcome{}, err
	}
	return s.adHoc(ctx, from, blueprint{Team: team, Steps: steps, goal: "Carry out the plan in " + from.path(args.Path)}, args.Launching)
}

// path resolves a path as the caller means it.
func (from caller) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(from.Dir, name)
}

func (s *Server) work(ctx context.Context, from caller, args api.WorkArgs) (api.Outcome, error) {
	path, prd, err := catalog.FindPRD(s.project.Root, from.path(args.PRD))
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
		team, err = catalog.Load(s.project.Root, args.Team)
	} else {
		team, err = s.troupe("work", "planner", "executor", "test-engineer", "writer", "reviewer")
	}
	if err != nil {
		return api.Outcome{}, api.BadInput(err)
	}
	steps := []teams.Step{{ID: "plan", Role: "planner", Task: task, Plans: true}}
	return s.adHoc(ctx, from, blueprint{Team: team, Steps: steps, goal: goal, reviewed: true}, args.Launching)
}

const defaultTurns = 20

func (s *Server) loopOnGoal(ctx context.Context, from caller, args api.GoalArgs) (api.Outcome, error) {
	if args.Turns > 1000 {
		return api.Outcome{}, api.Errorf(api.CodeInput, "turns is %d; use 1 to 1000", args.Turns)
	}
	team, err := s.troupe("goal", cmp.Or(args.Role, "executor"), "judge")
	if err != nil {
		return api.Outcome{}, err
	}
	return s.adHoc(ctx, from, blueprint{Team: team, goal: args.Goal, fill: func(state *sessions.State, team *teams.Team) error {
		worker, judge := team.Members[0], team.Members[1]
		if worker.Name == judge.Name {
			return errors.New("the judge cannot also be the worker")
		}
		judge.Model = cmp.Or(args.JudgeModel, judge.Model)
		state.AddRoles(judge)
		return state.AddLoop(worker.Name, judge.Name, cmp.Or(int(args.Turns), defaultTurns))
	}}, args.Launching)
}
