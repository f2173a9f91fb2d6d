// Package sessions is a team session: its state, and the rules by which that changes. Package store has its files.
//
// The rules are methods of State. They do no I/O and take the time as an argument. What they
// changed comes out of State.Changes as one Record for the journal, and the server then makes its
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

// Limits of one session.
const (
	MaxMembers = 256
	MaxText    = 1 << 20 // bytes in a goal, a task, a message, a summary or a handoff
	// MaxQueued and MaxQueuedText bound the messages that wait for one recipient.
	MaxQueued     = 1000
	MaxQueuedText = 16 << 20
)

// State is a session in memory. One goroutine owns it.
type State struct {
	Header
	Graph   *graph.Graph
	Members []Member
	// Seq and Updated are those of the last record.
	Seq     int
	Updated time.Time
	// Unattended is what Unattended.Pause says of the session's account. It is not stored with the session.
	Unattended string

	mailbox
	feed
	meters         map[string]Meter
	roles          map[string]teams.Member
	drafts         map[string][]teams.Step
	spending       Spending
	providerLimits map[string]ProviderLimit
	written        Header // as of the last record
	pending        Record
}

// New returns a session without tasks.
func New(header Header) *State {
	header.Format, header.Rules = Format, cmp.Or(header.Rules, &Rules{})
	return &State{Header: header, Graph: graph.New(), meters: map[string]Meter{}, roles: map[string]teams.Member{}, drafts: map[string][]teams.Step{},
		mailbox: newMailbox(), told: map[string]graph.Status{}}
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

func (s *State) memberNames() []string {
	names := make([]string, len(s.Members))
	for i, m := range s.Members {
		names[i] = m.Name
	}
	return names
}

func (s *State) putMember(m Member) {
	if old := s.Member(m.Name); old != nil {
		*old = m
	} else {
		s.Members = append(s.Members, m)
	}
	s.pending.Members = append(s.pending.Members, m)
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
