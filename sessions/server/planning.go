package server

import (
	"cmp"
	"errors"
	"fmt"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/answer"
	"pimux/teams/catalog"
	"pimux/teams/graph"
)

// This file holds the way from a planner's words to a draft.

// admitSteps checks steps that are to join a session. planner is the task that they come from, if any.
func (s *Server) admitSteps(sess *session, planner string, steps []teams.Step) (sessions.Batch, error) {
	c, err := s.recast(sess)
	if err != nil {
		return sessions.Batch{}, err
	}
	c.team = c.cast(sess.State)
	if steps, err = catalog.CheckSteps(c.root, c.team, steps, sess.Taken(planner)); err != nil {
		return sessions.Batch{}, err
	}
	return c.batch(sess.State, steps)
}

func (s *Server) draft(m *member, steps []teams.Step) error {
	t := m.sess.Graph.Active(m.name)
	if t == nil {
		return sessions.ErrNoTask
	}
	batch, err := s.admitSteps(m.sess, t.ID, steps)
	if err != nil {
		return err
	}
	return m.sess.Draft(m.name, batch)
}

func (s *Server) planTasks(from caller, args api.PlanTasksArgs) (api.Reply, error) {
	m := from.tool.member
	if err := s.draft(m, args.Tasks); err != nil {
		return api.Reply{}, err
	}
	return api.Reply{Text: fmt.Sprintf("The plan has %d tasks. Call team_finish to hand it in.", len(args.Tasks))}, s.commit(m.sess)
}

// readPlan looks for a plan in what a planner wrote, as planner prompts for other tools have it do.
// It returns what to tell a planner that has no valid one.
func (m *member) readPlan(t *graph.Task, lastText string) (feedback string) {
	report := cmp.Or(t.Progress.Report, &graph.Report{})
	if !t.Plans || t.Planned || m.sess.Drafted(t.ID) || report.Blocked {
		return ""
	}
	for _, text := range []string{report.Handoff, report.Summary, lastText} {
		steps, err := answer.ParsePlan(text)
		if errors.Is(err, answer.ErrNoPlan) {
			continue
		}
		if err == nil {
			err = m.server.draft(m, steps)
		}
		if err == nil && t.Progress.Report == nil {
			err = m.sess.Finish(m.name, graph.Report{Summary: fmt.Sprintf("Planned %d tasks.", len(steps)), Handoff: sessions.Clip(text, sessions.MaxText/2)})
		}
		if err != nil {
			return "Your plan is not valid: " + err.Error()
		}
		return ""
	}
	return "You have not submitted a plan. Give it with team_plan."
}
