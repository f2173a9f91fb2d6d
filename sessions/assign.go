package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/sessions/reserve/syntax"
	"pimux/teams"
	"pimux/teams/graph"
)

// A Request asks a session's members for tasks.
type Request struct {
	Goal        string
	Assignments []teams.Assignment
	// Lead is the transcript of the lead's conversation, if there is one, and Time when the request was made.
	Lead string
	Time time.Time
}

// A Fork is another conversation up to some time, which a member's own begins with.
type Fork struct {
	File  string    `json:"file"`
	Until time.Time `json:"until"`
}

// Assign adds one task for each assignment, or none. The members take their definitions from team.
func (s *State) Assign(team *teams.Team, r Request) error {
	if err := CheckGoal(r.Goal); err != nil {
		return err
	}
	if len(r.Assignments) == 0 {
		return errors.New("there are no assignments")
	}
	a := assigning{state: s, team: team, request: r, own: map[string]bool{}, ofMember: map[string][]int{}}
	for _, assignment := range r.Assignments {
		if id := strings.TrimSpace(assignment.ID); id != "" {
			a.own[id] = true
		}
	}
	for _, assignment := range r.Assignments {
		if err := a.add(assignment); err != nil {
			return err
		}
	}
	for i, assignment := range r.Assignments {
		for _, name := range assignment.DependsOn {
			a.tasks[i].DependsOn = append(a.tasks[i].DependsOn, a.dependencies(i, strings.TrimSpace(name))...)
		}
	}
	if err := s.add(a.tasks, a.members); err != nil {
		return err
	}
	s.Goal = r.Goal
	return nil
}

// assigning is a Request on its way to tasks.
type assigning struct {
	state   *State
	team    *teams.Team
	request Request
	tasks   []graph.Task
	members []Member
	// own has the ids that assignments give themselves, and ofMember the places of each member's tasks.
	own      map[string]bool
	ofMember map[string][]int
}

func (a *assigning) add(assignment teams.Assignment) error {
	m, err := a.member(assignment)
	if err != nil {
		return err
	}
	if err := checkText("the task of "+m.Name, assignment.Task); err != nil {
		return err
	}
	for _, path := range assignment.Paths {
		if err := syntax.Check(path); err != nil {
			return fmt.Errorf("the paths of %s: %w", m.Name, err)
		}
	}
	earlier := a.ofMember[m.Name]
	if slices.ContainsFunc(earlier, func(i int) bool { return a.tasks[i].Text == assignment.Task }) {
		return fmt.Errorf("%s has the same task twice", m.Name)
	}
	id := strings.TrimSpace(assignment.ID)
	if id == "" {
		id = a.state.freeTaskID(m.Name, func(id string) bool {
			return a.own[id] || slices.ContainsFunc(earlier, func(i int) bool { return a.tasks[i].ID == id })
		})
	} else if err := teams.CheckName("task", id); err != nil {
		return err
	}
	a.ofMember[m.Name] = append(earlier, len(a.tasks))
	a.tasks = append(a.tasks, graph.Task{ID: id, Member: m.Name, Text: assignment.Task, Paths: assignment.Paths, Plans: m.Plans, Model: assignment.Model})
	return nil
}

// member returns the member of an assignment as the session is to have it.
func (a *assigning) member(assignment teams.Assignment) (*Member, error) {
	def, err := a.team.Member(assignment.Member)
	if err != nil {
		return nil, fmt.Errorf(`%w. With a "prompt", an assignment defines a new member`, err)
	}
	i := slices.IndexFunc(a.members, func(m Member) bool { return m.Name == def.Name })
	if i < 0 {
		i = len(a.members)
		a.members = append(a.members, *cmp.Or(a.state.Member(def.Name), &Member{}))
		a.members[i].Member = def
	}
	m := &a.members[i]
	switch {
	case assignment.Context != teams.ContextFork || m.Fork.File != "":
	case a.state.Member(m.Name) != nil:
		return nil, fmt.Errorf("%s has a conversation of its own already; to fork, define a member of another name", m.Name)
	case a.request.Lead == "":
		return nil, fmt.Errorf(`%s has "context": "fork", and there is no saved conversation of a lead to copy`, m.Name)
	default:
		m.Fork = Fork{a.request.Lead, a.request.Time}
	}
	return m, nil
}

// dependencies returns what the task at i means by a name. That is a task's own id, or else a member:
// its tasks in this request, or without any its latest one.
func (a *assigning) dependencies(i int, name string) (ids []string) {
	def, err := a.team.Member(name)
	if a.own[name] || err != nil {
		return []string{name} // if it is a mistake, the graph reports it
	}
	for _, j := range a.ofMember[def.Name] {
		if def.Name != a.tasks[i].Member || j < i {
			ids = append(ids, a.tasks[j].ID)
		}
	}
	earlier := a.state.Graph.Of(def.Name)
	switch {
	case ids != nil:
		return ids
	case len(earlier) > 0:
		return []string{earlier[len(earlier)-1].ID}
	case def.Name == a.tasks[i].Member:
		return []string{a.tasks[i].ID}
	}
	return []string{def.Name}
}

// nextTaskID names a member's tasks "tester", "tester.2" and so on.
func (s *State) nextTaskID(member string) string {
	return s.freeTaskID(member, func(string) bool { return false })
}

func (s *State) freeTaskID(member string, taken func(string) bool) string {
	for n := len(s.Graph.Of(member)) + 1; ; n++ {
		id := fmt.Sprintf("%s.%d", member, n)
		if n == 1 {
			id = member
		}
		if s.Graph.Get(id) == nil && !taken(id) {
			return id
		}
	}
}
