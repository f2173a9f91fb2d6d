package rig

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Session is the JSON of a team session as scripts read it. It is declared apart from the product's own types,
// so that a change to the public format fails the tests.
type Session struct {
	ID, Team, Goal, Owner, Status string
	Usage                         struct {
		Tokens int
		Cost   float64
	}
	Tasks []Task
}

// Task is one task of a Session.
type Task struct {
	ID, Member, Status, Summary, Error string
	DependsOn                          []string `json:"depends_on"`
}

// Task returns the member's latest task, or the zero Task.
func (s Session) Task(member string) Task {
	for _, task := range slices.Backward(s.Tasks) {
		if task.Member == member {
			return task
		}
	}
	return Task{}
}

// Session reads the output as a session.
func (r Result) Session() (s Session) {
	r.t.Helper()
	r.Decode(&s)
	return s
}

// Assignment is one entry of team_start's assignments.
type Assignment struct {
	Member    string   `json:"member"`
	Task      string   `json:"task"`
	DependsOn []string `json:"depends_on,omitempty"`
}

// Assign gives a member the task "The task of <member>.".
func Assign(member string, dependsOn ...string) Assignment {
	return Assignment{member, "The task of " + member + ".", dependsOn}
}

// Chain assigns the members in order, each depending on the one before.
func Chain(members ...string) (chain []Assignment) {
	for i, member := range members {
		chain = append(chain, Assign(member, members[max(0, i-1):i]...))
	}
	return chain
}

// StartArgs returns the arguments of a team_start in the background, with the goal "The shared goal.".
func StartArgs(team string, assignments ...Assignment) map[string]any {
	return map[string]any{"team": team, "goal": "The shared goal.", "assignments": assignments, "background": true}
}

// StartWith runs `pimux start - --json` on the JSON of args.
func (p *Project) StartWith(args any) Result {
	p.t.Helper()
	input, err := json.Marshal(args)
	p.must(err)
	return p.RunInput(string(input), "start", "-", "--json")
}

// Start starts a team in the background and returns the session's id.
func (p *Project) Start(team string, assignments ...Assignment) string {
	p.t.Helper()
	return p.StartWith(StartArgs(team, assignments...)).OK().Session().ID
}

// Status returns the session as it is now.
func (p *Project) Status(id string) Session {
	p.t.Helper()
	return p.Run("status", id, "--json").Session()
}

// WaitSession waits until the session has the status.
func (p *Project) WaitSession(id, status string) Session {
	p.t.Helper()
	return p.waitStatus(id, "the session to be "+status, func(s Session) bool { return s.Status == status })
}

// WaitTask waits until the member's latest task has the status.
func (p *Project) WaitTask(id, member, status string) Task {
	p.t.Helper()
	what := fmt.Sprintf("%s to be %s", member, status)
	return p.waitStatus(id, what, func(s Session) bool { return s.Task(member).Status == status }).Task(member)
}

func (p *Project) waitStatus(id, what string, done func(Session) bool) (s Session) {
	p.t.Helper()
	if !eventually(func() bool { s = p.Status(id); return done(s) }) {
		p.t.Fatalf("waited %v for %s: %+v", Patience, what, s)
	}
	return s
}
