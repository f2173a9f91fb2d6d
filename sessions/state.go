// Package sessions is a team session: its state, the rules by which that changes, and its files.
//
// The rules are methods of State. They do no I/O and take the time as an argument. What they
// changed comes out of State.Changes as one Record for the Journal, and the server then makes its
// processes match the state.
package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// Format is the version of journal.ndjson and state.json that this program writes.
const Format = 1

// Limits of one session.
const (
	MaxMembers = 256
	MaxText    = 1 << 20 // bytes in a goal, a task, a message, a summary or a handoff
)

// A Header holds the facts about a session as a whole.
type Header struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Team   string `json:"team"`
	Goal   string `json:"goal"`
	// Owner is the id of the parent Pi session, and OwnerFile its transcript if that is known.
	Owner     string    `json:"owner"`
	OwnerFile string    `json:"owner_file,omitempty"`
	Created   time.Time `json:"created"`
	Ephemeral bool      `json:"ephemeral,omitempty"`
	Closed    Closed    `json:"closed,omitempty"`
	// Base is the commit that the members' worktrees start from, or empty in a shared checkout.
	Base string `json:"base,omitempty"`
	// Wake says that the lead asked for the work, so its result is worth a model request.
	Wake bool `json:"wake,omitempty"`
	// Rules is replaced, never changed.
	Rules *Rules `json:"rules,omitempty"`
	// Worked is how long some task has been running, up to Since if that is not zero.
	Worked time.Duration `json:"worked,omitempty"`
	Since  time.Time     `json:"since,omitzero"`
	// DefaultModel is the one that Pi chose for a member that named none.
	DefaultModel string `json:"default_model,omitempty"`
	// Warned says that the feed has told of the budget running low.
	Warned bool `json:"warned,omitempty"`
	// Result is the id of the message that reported the end, or empty while the session runs.
	Result string `json:"result,omitempty"`
}

// A Member is a member's definition as it was when the member was given its latest task.
type Member struct {
	teams.Member
	// Of is the role of a member such as executor-2.
	Of string `json:"of,omitempty"`
	// Shared keeps the member in the user's checkout although the session has worktrees.
	Shared bool `json:"shared,omitempty"`
}

// Rules are what a session was started with.
type Rules struct {
	Workflow string `json:"workflow,omitempty"`
	// AdHoc says that the session has no team with files: its roles are all that defines it.
	AdHoc bool `json:"ad_hoc,omitempty"`
	// Model, if set, is every member's.
	Model string `json:"model,omitempty"`
	// Concurrency, if not zero, lowers the configured one.
	Concurrency int `json:"concurrency,omitempty"`
	// Verify holds shell commands that must succeed after each task that is the last to write.
	Verify []string `json:"verify,omitempty"`
	// Script, if set, is the source of the session's tasks.
	Script *Script `json:"script,omitempty"`
	// Before holds the programs whose output joins a task's prompt.
	Before map[string]teams.Program `json:"before,omitempty"`
	// Reviewer, if set, is the role that reviews each writing task if Review, and each plan for
	// PlanPasses.
	Reviewer   string `json:"reviewer,omitempty"`
	Review     bool   `json:"review,omitempty"`
	PlanPasses int    `json:"plan_passes,omitempty"`
	// ApprovePlan holds writing tasks for a person, and so does a label among RiskLabels.
	ApprovePlan bool     `json:"approve_plan,omitempty"`
	RiskLabels  []string `json:"risk_labels,omitempty"`
	Budget      Budget   `json:"budget,omitzero"`
	TaskBudget  Budget   `json:"task_budget,omitzero"`
}

// A Meter is what a member's Pi last reported about its conversation.
type Meter struct {
	Usage
	Model string `json:"model,omitempty"`
}

// A Record is one line of the journal: all that one event changed, so a cut journal never holds
// half a change. Members and tasks replace those of the same name.
type Record struct {
	Seq      int              `json:"seq"`
	Time     time.Time        `json:"time"`
	Header   *Header          `json:"session,omitempty"`
	Members  []Member         `json:"members,omitempty"`
	Tasks    []graph.Task     `json:"tasks,omitempty"`
	Messages []Message        `json:"messages,omitempty"`
	Receipts []Receipt        `json:"receipts,omitempty"`
	Meters   map[string]Meter `json:"meters,omitempty"`
	// Roles are definitions for tasks that are added later.
	Roles []teams.Member `json:"roles,omitempty"`
	// Drafts are the plans of planning tasks that have not become tasks yet. Null removes one.
	Drafts map[string][]teams.Step `json:"drafts,omitempty"`
	Events []Event                 `json:"events,omitempty"`
}

// State is a session in memory. One goroutine owns it.
type State struct {
	Header
	Graph   *graph.Graph
	Members []Member
	// Seq and Updated are those of the last record.
	Seq     int
	Updated time.Time

	mailbox
	feed
	meters  map[string]Meter
	roles   map[string]teams.Member
	drafts  map[string][]teams.Step
	written Header // as of the last record
	pending Record
}

// New returns a session without tasks.
func New(header Header) *State {
	header.Format, header.Rules = Format, cmp.Or(header.Rules, &Rules{})
	return &State{Header: header, Graph: graph.New(), meters: map[string]Meter{}, roles: map[string]teams.Member{}, drafts: map[string][]teams.Step{},
		mailbox: newMailbox(), feed: feed{told: map[string]graph.Status{}}}
}

// Changes returns what has changed since the last call, if anything has.
func (s *State) Changes(now time.Time) (Record, bool) {
	r := s.pending
	s.pending = Record{}
	r.Tasks = s.Graph.Changes()
	if header := s.Header; header != s.written {
		r.Header, s.written = &header, header
	}
	if r.Header == nil && len(r.Members)+len(r.Tasks)+len(r.Messages)+len(r.Receipts)+len(r.Meters)+len(r.Events)+len(r.Roles)+len(r.Drafts) == 0 {
		return r, false
	}
	s.Seq, s.Updated = s.Seq+1, now
	r.Seq, r.Time = s.Seq, now
	s.narrate(r)
	return r, true
}

// Apply repeats a record.
func (s *State) Apply(r Record) error {
	if r.Seq != s.Seq+1 {
		return fmt.Errorf("record %d follows record %d", r.Seq, s.Seq)
	}
	if r.Header != nil {
		if strings.Trim(r.Header.Base, "0123456789abcdef") != "" { // it becomes an argument of git
			return fmt.Errorf("the base %.80q is not a commit", r.Header.Base)
		}
		r.Header.Rules = cmp.Or(r.Header.Rules, &Rules{})
		s.Header, s.written = *r.Header, *r.Header
	}
	for _, m := range r.Members {
		if err := teams.CheckName("member", m.Name); err != nil {
			return err
		}
		s.putMember(m)
	}
	for _, t := range r.Tasks {
		if s.Member(t.Member) == nil || t.Status.Active() && len(t.Runs) == 0 {
			return fmt.Errorf("task %q has no member or no start", t.ID)
		}
	}
	if err := s.Graph.Restore(r.Tasks); err != nil {
		return err
	}
	for _, m := range r.Messages {
		s.file(m)
	}
	named := []string{s.Result}
	for _, t := range r.Tasks {
		named = append(named, t.Progress.Prompt)
		if t.Progress.Closing && t.Progress.Report == nil || t.Role != "" && s.Member(t.Role) == nil || t.Check != "" && s.Graph.Get(t.Subject) == nil {
			return fmt.Errorf("task %q lacks its report, its role or its subject", t.ID)
		}
	}
	if i := slices.IndexFunc(named, func(id string) bool { return id != "" && s.byID[id] == nil }); i >= 0 {
		return fmt.Errorf("there is no message %q", named[i])
	}
	for _, receipt := range r.Receipts {
		s.mark(receipt)
	}
	for name, meter := range r.Meters {
		s.meters[name] = meter
	}
	s.AddRoles(r.Roles...)
	for id, steps := range r.Drafts {
		s.setDraft(id, steps)
	}
	s.Seq, s.Updated, s.pending = r.Seq, r.Time, Record{}
	s.narrate(r)
	return nil
}

// Member returns the member of exactly this name, or nil.
func (s *State) Member(name string) *Member {
	if i := slices.IndexFunc(s.Members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return &s.Members[i]
	}
	return nil
}

// FindMember returns the member that a person or an agent means by name.
func (s *State) FindMember(name string) (*Member, error) {
	team := teams.Team{Name: "session " + s.ID}
	for _, m := range s.Members {
		team.Members = append(team.Members, m.Member)
	}
	found, err := team.Member(strings.TrimPrefix(name, "@"))
	return s.Member(found.Name), err
}

func (s *State) putMember(m Member) {
	if old := s.Member(m.Name); old != nil {
		*old = m
	} else {
		s.Members = append(s.Members, m)
	}
	s.pending.Members = append(s.pending.Members, m)
}

// Measure records a member's usage and model.
func (s *State) Measure(member string, meter Meter) {
	if s.meters[member] == meter {
		return
	}
	if s.pending.Meters == nil {
		s.pending.Meters = map[string]Meter{}
	}
	if s.DefaultModel == "" && s.meters[member].Model == "" && s.Launch(member).Model == "" {
		s.DefaultModel = meter.Model
	}
	if t, was := s.Graph.Active(member), s.meters[member]; t != nil && meter.Usage != was.Usage {
		s.Graph.Edit(t.ID, func(t *graph.Task) {
			t.Tokens += max(0, meter.Tokens-was.Tokens)
			t.Cost += max(0, meter.Cost-was.Cost)
		})
	}
	s.meters[member], s.pending.Meters[member] = meter, meter
	if meter.Tokens > 0 && meter.Cost == 0 {
		s.boundUnpriced(member)
	}
}

// Usage is the sum over all members.
func (s *State) Usage() Usage {
	var sum Usage
	for _, m := range s.Members {
		sum.Tokens += s.meters[m.Name].Tokens
		sum.Cost += s.meters[m.Name].Cost
	}
	return sum
}

// Running reports whether a task can still go on.
func (s *State) Running() bool { return s.Graph.Status() == graph.Running }

// CheckGoal refuses a goal that is empty or too long.
func CheckGoal(goal string) error { return checkText("the goal", goal) }

func checkText(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty", what)
	}
	if len(text) > MaxText {
		return fmt.Errorf("%s is %d KiB; the limit is %d KiB", what, len(text)>>10, MaxText>>10)
	}
	return nil
}
