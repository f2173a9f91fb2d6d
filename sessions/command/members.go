package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/roles"
	"pimux/sessions/server"
	"pimux/teams"
	"pimux/teams/graph"
	"pimux/teams/memory"
	"pimux/teams/plans"
)

// members has the tools that only a member has.
type members struct {
	loop *server.Loop
	root string
}

func (h *members) route(r *server.Routes) {
	r.Transact(api.Finish, finish)
	r.Transact(api.Revise, revise)
	r.Transact(api.Ask, ask)
	r.Transact(api.PlanTasks, planTasks)
	r.Handle(api.Memory, h.memory)
}

func finish(_ *server.Tx, from server.Caller, args api.FinishArgs) (api.Reply, error) {
	m := from.Tool.Agent.Member()
	err := m.Session.Finish(m.Name, graph.Report{
		Summary: args.Summary, Handoff: args.Handoff, Blocked: args.Status == "blocked", Verdict: strings.ToUpper(args.Verdict),
	})
	return api.Reply{Text: "Recorded. If a message follows or another call failed, act on it and call team_finish again.", Last: true}, err
}

func revise(tx *server.Tx, from server.Caller, args api.ReviseArgs) (api.Reply, error) {
	m := from.Tool.Agent.Member()
	text, err := m.Session.Revise(m.Name, args.Member, args.Feedback, from.Conn.Reply.Revisions(), tx.Settings().Limits, tx.Now)
	if err != nil {
		return api.Reply{}, err
	}
	tx.Step(m.Agent, agent.Yield{})
	return api.Reply{Text: text, Last: true}, nil
}

func ask(tx *server.Tx, from server.Caller, args api.AskArgs) (api.Reply, error) {
	m := from.Tool.Agent.Member()
	if err := m.Session.Ask(m.Name, args.Question, tx.Now); err != nil {
		return api.Reply{}, err
	}
	tx.Step(m.Agent, agent.Yield{})
	return api.Reply{Text: "Asked. Stop here: the answer comes as a message.", Last: true}, nil
}

func (h *members) memory(_ context.Context, from server.Caller, args api.MemoryArgs) (api.Reply, error) {
	var team string
	def, err := h.loop.Get(func(*server.Tx) (teams.Member, error) {
		m := from.Tool.Agent.Member()
		team = m.Session.Team
		return m.Def, nil
	})
	if err != nil {
		return api.Reply{}, err
	}
	notes := memory.Of(h.root, team)
	if args.Note == "" {
		return readMemory(notes)
	}
	if def.Memory != teams.ReadWrite {
		return api.Reply{}, fmt.Errorf("%s may only read the memory", def.Name)
	}
	return api.Reply{Text: "Noted."}, notes.Add(def.Name, args.Kind, args.Note, time.Now())
}

func readMemory(m memory.Memory) (api.Reply, error) {
	text, err := m.Read()
	typed, typedErr := m.Notes()
	text = cmp.Or(strings.TrimSpace(text+"\n\n"+memory.DescribeNotes(typed, memory.MaxInPrompt)), "The memory is empty.")
	if err == nil && typedErr != nil {
		text += "\n\nNot read: " + typedErr.Error()
	}
	return api.Reply{Text: text}, err
}

func planTasks(tx *server.Tx, from server.Caller, args api.PlanTasksArgs) (api.Reply, error) {
	err := draft(tx, from.Tool.Agent.Member(), args.Tasks)
	return api.Reply{Text: fmt.Sprintf("The plan has %d tasks. Call team_finish to hand it in.", len(args.Tasks))}, err
}

func draft(tx *server.Tx, m *agent.Member, steps []teams.Step) error {
	t := m.Session.Graph.Active(m.Name)
	if t == nil {
		return sessions.ErrNoTask
	}
	batch, err := roles.Admit(tx, m.Session.State, t.ID, steps)
	if err != nil {
		return err
	}
	return m.Session.Draft(m.Name, batch)
}

// readPlan looks for a plan in what a planner wrote, as planner prompts for other tools have it do.
// It returns what to tell a planner that has no valid one.
func readPlan(tx *server.Tx, m *agent.Member, lastText string) (objection string) {
	t := m.Session.Graph.Active(m.Name)
	report := cmp.Or(t.Progress.Report, &graph.Report{})
	if !t.Plans || t.Planned || m.Session.Drafted(t.ID) || report.Blocked {
		return ""
	}
	for _, text := range []string{report.Handoff, report.Summary, lastText} {
		steps, err := plans.ParsePlan(text)
		if errors.Is(err, plans.ErrNoPlan) {
			continue
		}
		if err == nil {
			err = draft(tx, m, steps)
		}
		if err == nil && t.Progress.Report == nil {
			err = m.Session.Finish(m.Name, graph.Report{Summary: fmt.Sprintf("Planned %d tasks.", len(steps)), Handoff: sessions.Clip(text, sessions.MaxText/2)})
		}
		if err != nil {
			return "Your plan is not valid: " + err.Error()
		}
		return ""
	}
	return "You have not submitted a plan. Give it with team_plan."
}
