// Package roles gives the roles of a session's tasks their definitions and their models.
package roles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pimux/sessions"
	"pimux/sessions/server"
	"pimux/teams"
	"pimux/teams/catalog"
)

// A Resolver finds roles in a team, and else in the project's catalog.
type Resolver struct {
	Root string
	Team *teams.Team
	// Forced, if set, is every member's model.
	Forced string

	configured              map[string]string
	leadModel, leadThinking string
	// leadFile is the conversation that a member may start from, as it is now.
	leadFile string
	now      time.Time
}

// New returns the Resolver of a session that an owner is about to start.
func New(tx *server.Tx, owner string, team *teams.Team, forced string) Resolver {
	r := Resolver{Root: tx.Project().Root, Team: team, Forced: forced, configured: tx.Settings().Models, now: tx.Now}
	l := tx.LeadFor(owner)
	if l.Live() && !l.SignedOut {
		r.leadModel, r.leadThinking = l.Model, l.Thinking
	}
	// Another conversation than the caller's own is not the caller's to hand on.
	if l.Live() && (owner == "" || owner == l.Owner) {
		r.leadFile = l.File
	}
	return r
}

// Of returns the Resolver of a session that exists. It has the team as its files are now, or, if it
// has none, the session's own roles.
func Of(tx *server.Tx, sess *sessions.State) (Resolver, error) {
	r := New(tx, sess.Owner, &teams.Team{Name: sess.Team, Members: sess.Roles()}, sess.Rules.Model)
	var err error
	if !sess.Rules.AdHoc {
		r.Team, err = catalog.Reload(r.Root, sess.Team, r.Team.Members)
	}
	return r, err
}

// WithModel settles a member's model: the one asked for, the configured one, its own, the one that
// it has had in the session, or the lead's.
func (r Resolver) WithModel(m teams.Member, state *sessions.State) teams.Member {
	m.Model = cmp.Or(r.Forced, r.configured[strings.ToLower(m.Name)], m.Model)
	switch earlier := state.Member(m.Name); {
	case m.Model != "":
	case earlier != nil:
		m.Model, m.Thinking = earlier.Model, cmp.Or(m.Thinking, earlier.Thinking)
	default:
		m.Model, m.Thinking = r.leadModel, cmp.Or(m.Thinking, r.leadThinking)
	}
	return m
}

// Resolved returns the team with models. Members that the session has and the team lacks, such as
// executor-2, are in it too.
func (r Resolver) Resolved(state *sessions.State) *teams.Team {
	team := *r.Team
	team.Members = nil
	for _, m := range r.Team.Members {
		team.Members = append(team.Members, r.WithModel(m, state))
	}
	for _, m := range state.Members {
		if _, err := team.Member(m.Name); err != nil {
			team.Members = append(team.Members, m.Member)
		}
	}
	return &team
}

// Assign adds a task for each assignment, and the members that they define.
func (r Resolver) Assign(state *sessions.State, goal string, assignments []teams.Assignment) (err error) {
	r.Team, err = r.Resolved(state).Define(assignments)
	if err != nil {
		return err
	}
	assignments = slices.Clone(assignments)
	for i := range assignments {
		if r.Forced != "" {
			assignments[i].Model = ""
		}
	}
	return state.Assign(r.Resolved(state), sessions.Request{Goal: goal, Assignments: assignments, Lead: r.leadFile, Time: r.now})
}

// Role returns one role with its model.
func (r Resolver) Role(state *sessions.State, name string) (teams.Member, error) {
	role, err := catalog.Role(r.Root, r.Team, name)
	return r.WithModel(role, state), err
}

// Batch returns steps as a session takes them.
func (r Resolver) Batch(state *sessions.State, steps []teams.Step) (sessions.Batch, error) {
	names := map[string]string{}
	skills := sync.OnceValue(func() []catalog.Skill { return catalog.Skills(r.Root) })
	b := sessions.Batch{Steps: slices.Clone(steps)}
	for i := range b.Steps {
		step := &b.Steps[i]
		if names[step.Role] == "" {
			role, err := r.Role(state, step.Role)
			if err != nil {
				return b, err
			}
			names[step.Role] = role.Name
			b.Roles = append(b.Roles, role)
		}
		step.Role = names[step.Role]
		if r.Forced != "" {
			step.Model = ""
		}
		if len(step.Skills) > 0 {
			step.Task = strings.TrimSpace(step.Task + "\n\n" + catalog.SkillIndex(skills(), step.Skills))
		}
		if step.Plans {
			step.Task = strings.TrimSpace(step.Task + "\n\n" + r.plannerNote() + "\n\n" + catalog.SkillIndex(skills(), nil))
		}
	}
	return b, nil
}

func (r Resolver) plannerNote() string {
	var names []string
	for _, m := range r.Team.Members {
		names = append(names, m.Name)
	}
	return fmt.Sprintf("Submit the tasks with team_plan, then call team_finish. The roles are: %s.", strings.Join(names, ", "))
}

// Admit checks steps that are to join a session. planner is the task that they come from, if any.
func Admit(tx *server.Tx, sess *sessions.State, planner string, steps []teams.Step) (sessions.Batch, error) {
	r, err := Of(tx, sess)
	if err != nil {
		return sessions.Batch{}, err
	}
	r.Team = r.Resolved(sess)
	steps, err = catalog.CheckSteps(r.Root, r.Team, steps, sess.Taken(planner))
	if err != nil {
		return sessions.Batch{}, err
	}
	return r.Batch(sess, steps)
}
