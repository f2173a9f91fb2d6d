package sessions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds what a journal stores, and how that is taken from a State and put back.

// Format is the version of journal.ndjson and state.json that this program writes.
const Format = 1

// A Header holds the facts about a session as a whole.
type Header struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Team   string `json:"team"`
	Goal   string `json:"goal"`
	// Request is what the person had last said to the lead when that gave the session work.
	Request string `json:"request,omitempty"`
	// Owner is the id of the parent Pi session, and OwnerFile its transcript if that is known.
	Owner     string    `json:"owner"`
	OwnerFile string    `json:"owner_file,omitempty"`
	Created   time.Time `json:"created"`
	Ephemeral bool      `json:"ephemeral,omitempty"`
	Closed    Closed    `json:"closed,omitempty"`
	// Base is the commit that the members' worktrees start from, or empty in a shared checkout.
	Base string `json:"base,omitempty"`
	// Merged is the WorkDigest that the session had when it was last merged.
	Merged string `json:"merged,omitempty"`
	// Seen has a line for each failure that a person has looked at.
	Seen string `json:"seen,omitempty"`
	// Wake says that the lead asked for the work, so its result is worth a model request.
	Wake bool `json:"wake,omitempty"`
	// Account is that of the lead that last set the session going, in Unattended. It is empty if none has.
	Account string `json:"account,omitempty"`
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

// Closed is how a session was closed.
type Closed string

// A parked session has no processes and can be reused. An archived one is read only.
const (
	Parked   Closed = "parked"
	Archived Closed = "archived"
)

// A Member is a member's definition as it was when the member was given its latest task.
type Member struct {
	teams.Member
	// Of is the role of a member such as executor-2.
	Of string `json:"of,omitempty"`
	// Shared keeps the member in the user's checkout although the session has worktrees.
	Shared bool `json:"shared,omitempty"`
	// Fork, if set, is what its conversation begins with.
	Fork Fork `json:"fork,omitzero"`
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
	// Spending and Limits are only in the outside session.
	Spending Spending        `json:"spending,omitzero"`
	Limits   []ProviderLimit `json:"limits,omitempty"`
}

// Changed reports whether Changes would return anything.
func (s *State) Changed() bool {
	r := &s.pending
	return s.Header != s.written || s.Graph.Changed() || !r.Spending.empty() ||
		len(r.Members)+len(r.Messages)+len(r.Receipts)+len(r.Meters)+len(r.Events)+len(r.Roles)+len(r.Drafts)+len(r.Limits) > 0
}

// Changes returns what has changed since the last call, if anything has.
func (s *State) Changes(now time.Time) (Record, bool) {
	if !s.Changed() {
		return Record{}, false
	}
	r := s.pending
	s.pending = Record{}
	r.Tasks = s.Graph.Changes()
	if header := s.Header; header != s.written {
		r.Header, s.written = &header, header
	}
	s.Seq, s.Updated = s.Seq+1, now
	r.Seq, r.Time = s.Seq, now
	s.addToFeed(r)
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
	maps.Copy(s.meters, r.Meters)
	s.RecordSpending(r.Spending)
	s.RecordLimits(r.Limits)
	s.AddRoles(r.Roles...)
	for id, steps := range r.Drafts {
		s.setDraft(id, steps)
	}
	s.Seq, s.Updated, s.pending = r.Seq, r.Time, Record{}
	s.addToFeed(r)
	return nil
}
