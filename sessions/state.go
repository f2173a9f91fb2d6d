// Package sessions is a team session: its state, the rules by which that changes, and its files.
//
// The rules are methods of State. They do no I/O and take the time as an argument. What they
// changed comes out of State.Changes as one Record for the Journal, and the server then makes its
// processes match the state.
package sessions

import (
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
	// Result is the id of the message that reported the end, or empty while the session runs.
	Result string `json:"result,omitempty"`
}

// A Member is a member's definition as it was when the member was given its latest task.
type Member struct {
	teams.Member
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
	meters  map[string]Meter
	written Header // as of the last record
	pending Record
}

// New returns a session without tasks.
func New(header Header) *State {
	header.Format = Format
	return &State{Header: header, Graph: graph.New(), meters: map[string]Meter{}, mailbox: newMailbox()}
}

// Changes returns what has changed since the last call, if anything has.
func (s *State) Changes(now time.Time) (Record, bool) {
	r := s.pending
	s.pending = Record{}
	r.Tasks = s.Graph.Changes()
	if header := s.Header; header != s.written {
		r.Header, s.written = &header, header
	}
	if r.Header == nil && len(r.Members)+len(r.Tasks)+len(r.Messages)+len(r.Receipts)+len(r.Meters) == 0 {
		return r, false
	}
	s.Seq, s.Updated = s.Seq+1, now
	r.Seq, r.Time = s.Seq, now
	return r, true
}

// Apply repeats a record.
func (s *State) Apply(r Record) error {
	if r.Seq != s.Seq+1 {
		return fmt.Errorf("record %d follows record %d", r.Seq, s.Seq)
	}
	if r.Header != nil {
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
		s.add(m)
	}
	for _, receipt := range r.Receipts {
		s.mark(receipt)
	}
	for name, meter := range r.Meters {
		s.meters[name] = meter
	}
	s.Seq, s.Updated, s.pending = r.Seq, r.Time, Record{}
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
	s.meters[member], s.pending.Meters[member] = meter, meter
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

func checkText(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty", what)
	}
	if len(text) > MaxText {
		return fmt.Errorf("%s is %d KiB; the limit is %d KiB", what, len(text)>>10, MaxText>>10)
	}
	return nil
}
