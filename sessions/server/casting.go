package server

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/catalog"
)

// A casting gives roles their definitions and their models.
type casting struct {
	root   string
	team   *teams.Team
	models map[string]string
	forced string
	lead   api.Report
}

func (s *Server) casting(owner string, team *teams.Team, forced string) casting {
	c := casting{root: s.project.Root, team: team, models: s.settings.Models, forced: forced}
	if l := s.leadFor(owner); l.live() && !l.report.SignedOut {
		c.lead = l.report
	}
	return c
}

// withModel settles a member's model: the one asked for, the configured one, its own, the one that
// it has had in the session, or the lead's.
func (c casting) withModel(m teams.Member, state *sessions.State) teams.Member {
	m.Model = cmp.Or(c.forced, c.models[strings.ToLower(m.Name)], m.Model)
	switch earlier := state.Member(m.Name); {
	case m.Model != "":
	case earlier != nil:
		m.Model, m.Thinking = earlier.Model, cmp.Or(m.Thinking, earlier.Thinking)
	default:
		m.Model, m.Thinking = c.lead.Model, cmp.Or(m.Thinking, c.lead.Thinking)
	}
	return m
}

// cast returns the team with models. Members that the session has and the team lacks, such as
// executor-2, are in it too.
func (c casting) cast(state *sessions.State) *teams.Team {
	team := *c.team
	team.Members = nil
	for _, m := range c.team.Members {
		team.Members = append(team.Members, c.withModel(m, state))
	}
	for _, m := range state.Members {
		if _, err := team.Member(m.Name); err != nil {
			team.Members = append(team.Members, m.Member)
		}
	}
	return &team
}

func (c casting) role(state *sessions.State, name string) (teams.Member, error) {
	role, err := catalog.Role(c.root, c.team, name)
	return c.withModel(role, state), err
}

// batch returns steps as a session takes them.
func (c casting) batch(state *sessions.State, steps []teams.Step) (sessions.Batch, error) {
	names := map[string]string{}
	skills := sync.OnceValue(func() []catalog.Skill { return catalog.Skills(c.root) })
	b := sessions.Batch{Steps: slices.Clone(steps)}
	for i := range b.Steps {
		step := &b.Steps[i]
		if names[step.Role] == "" {
			role, err := c.role(state, step.Role)
			if err != nil {
				return b, err
			}
			names[step.Role], b.Roles = role.Name, append(b.Roles, role)
		}
		if step.Role = names[step.Role]; c.forced != "" {
			step.Model = ""
		}
		if len(step.Skills) > 0 {
			step.Task = strings.TrimSpace(step.Task + "\n\n" + catalog.SkillIndex(skills(), step.Skills))
		}
		if step.Plans {
			step.Task = strings.TrimSpace(step.Task + "\n\n" + c.plannerNote() + "\n\n" + catalog.SkillIndex(skills(), nil))
		}
	}
	return b, nil
}

func (c casting) plannerNote() string {
	var roles []string
	for _, m := range c.team.Members {
		roles = append(roles, m.Name)
	}
	return fmt.Sprintf("Submit the tasks with team_plan, then call team_finish. The roles are: %s.", strings.Join(roles, ", "))
}

// recast is the casting of a session that exists: its team as the files are now, or, if it has none,
// its members.
func (s *Server) recast(sess *session) (casting, error) {
	team, err := &teams.Team{Name: sess.Team, Members: sess.Roles()}, error(nil)
	if !sess.Rules.AdHoc {
		team, err = catalog.Reload(s.project.Root, sess.Team, team.Members)
	}
	return s.casting(sess.Owner, team, sess.Rules.Model), err
}
