package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"pimux/teams/graph"
)

// WarnShare is the share of a budget at which pimux warns.
const WarnShare = 0.8

// A Budget bounds a session or a task. A part that is zero has no bound. Time counts only while a
// task is running.
type Budget struct {
	Cost    float64 `json:"cost,omitempty"`
	Tokens  int64   `json:"tokens,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Unbilled, once raised above Cost, stands in its place in the bounds on subscriptions and models without prices.
	Unbilled float64 `json:"unbilled,omitempty"`
}

func (b Budget) duration() time.Duration { return time.Duration(b.Seconds * float64(time.Second)) }

// share returns the largest share of any part that used takes, and, if it runs low, that part in words.
func (b Budget) share(used Budget) (share float64, words string) {
	consider := func(used, limit float64, format func(float64) string) {
		if limit > 0 && used/limit > share {
			if share = used / limit; share >= WarnShare {
				words = format(used) + " of " + format(limit)
			}
		}
	}
	consider(used.Cost, b.Cost, dollars)
	consider(float64(used.Tokens), float64(b.Tokens), func(v float64) string { return fmt.Sprintf("%.0f tokens", v) })
	consider(used.Seconds, b.Seconds, func(v float64) string { return Budget{Seconds: v}.duration().Round(time.Second).String() })
	return share, words
}

func dollars(amount float64) string {
	if amount < 0.1 {
		return fmt.Sprintf("$%.2g", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Or fills the parts that are zero from another budget.
func (b Budget) Or(other Budget) Budget {
	return Budget{cmp.Or(b.Cost, other.Cost), cmp.Or(b.Tokens, other.Tokens), cmp.Or(b.Seconds, other.Seconds), cmp.Or(b.Unbilled, other.Unbilled)}
}

// Exceeds reports whether a part of the budget is above that of another.
func (b Budget) Exceeds(other Budget) bool {
	share, _ := other.share(b)
	return share > 1
}

func (s *State) used(now time.Time) Budget {
	usage := s.Usage()
	return Budget{Cost: usage.Billed(), Tokens: usage.Tokens, Seconds: s.worked(now).Seconds()}
}

// shareOf is share over all the bounds that a budget sets.
func (b Budget) shareOf(u Usage, worked time.Duration) (share float64, words string) {
	share, words = b.share(Budget{Cost: u.Billed(), Tokens: u.Tokens, Seconds: worked.Seconds()})
	if unbilled, unbilledWords := b.unbilledShare(u); unbilled > share {
		return unbilled, unbilledWords
	}
	return share, words
}

func (s *State) sessionShare(now time.Time) (float64, string) {
	return s.Rules.Budget.shareOf(s.Usage(), s.worked(now))
}

// Spent is the largest share of any part of the budget that is used.
func (s *State) Spent(now time.Time) float64 {
	share, _ := s.sessionShare(now)
	return math.Floor(share*100) / 100
}

func (s *State) taskBudget(t *graph.Task) Budget {
	b, times := s.Rules.TaskBudget, int64(1)<<min(t.Raised, 20)
	if m := s.Member(t.Member); m != nil && m.MaxSeconds > 0 && (b.Seconds == 0 || m.MaxSeconds < b.Seconds) {
		b.Seconds = m.MaxSeconds
	}
	return Budget{Cost: b.Cost * float64(times), Tokens: b.Tokens * times, Seconds: b.Seconds * float64(times)}
}

func (s *State) taskShare(t *graph.Task, now time.Time) (float64, string) {
	return s.taskBudget(t).shareOf(taskUsage(t), t.Elapsed(now))
}

// overBudget names the budget that a task has used up, or returns "".
func (s *State) overBudget(t *graph.Task, now time.Time) string {
	if share, words := s.sessionShare(now); share >= 1 {
		return "the session has used " + words + s.Usage().EstimateMark()
	}
	if share, words := s.taskShare(t, now); share >= 1 {
		return "the task has used " + words + s.meters[t.Member].EstimateMark()
	}
	return s.Unattended
}

// enforceBudgets pauses exactly the tasks that are over a budget. A member ends the turn that it is
// in. If it reports its result there, that counts, and Turn allows it no further reply.
func (s *State) enforceBudgets(now time.Time) {
	if share, words := s.sessionShare(now); share >= WarnShare && !s.Warned && s.Running() {
		s.Note(EventWarning, Engine, "the session has used "+words+s.Usage().EstimateMark())
		s.Warned = true
	}
	for _, t := range s.Graph.Actives() {
		if share, words := s.taskShare(t, now); share >= WarnShare && !t.Warned {
			s.Note(EventWarning, t.Member, "its task has used "+words+s.meters[t.Member].EstimateMark())
			s.Inform(t.Member, fmt.Sprintf("This task has used %s. Wrap up soon.", words), now)
			s.Graph.Edit(t.ID, func(t *graph.Task) { t.Warned = true })
		}
		if over := s.overBudget(t, now); over != "" && t.Progress.Report == nil {
			if s.Unattended == "" && strings.HasSuffix(t.Reason, unattendedSetting) {
				s.Unpause(t.Member, graph.PauseBudget) // the person has spoken, and now another budget holds it
			}
			s.Pause(t.Member, graph.PauseBudget, "paused: "+over)
		} else {
			s.Unpause(t.Member, graph.PauseBudget)
		}
	}
}

// Raise sets the parts of the session's budget that to gives. If it gives none, every budget that
// is running low is doubled, as often as it takes.
func (s *State) Raise(to Budget, now time.Time) error {
	rules, used, raised := *s.Rules, s.used(now), to != Budget{}
	rules.Budget = to.Or(rules.Budget)
	if !raised {
		for b := &rules.Budget; ; raised = true {
			if b.Cost > 0 && used.Cost >= b.Cost*WarnShare {
				b.Cost *= 2
			} else if b.Tokens > 0 && float64(used.Tokens) >= float64(b.Tokens)*WarnShare {
				b.Tokens *= 2
			} else if b.Seconds > 0 && used.Seconds >= b.Seconds*WarnShare {
				b.Seconds *= 2
			} else if share, _ := b.unbilledShare(s.Usage()); share >= WarnShare {
				b.Unbilled = 2 * max(b.Cost, b.Unbilled) // and not the money, which may hardly be touched
			} else {
				break
			}
		}
		for _, t := range s.Graph.Actives() {
			for share, _ := s.taskShare(t, now); share >= WarnShare && t.Raised < 20; share, _ = s.taskShare(t, now) {
				raised = true
				s.Graph.Edit(t.ID, func(t *graph.Task) { t.Raised, t.Warned = t.Raised+1, false })
			}
		}
	}
	if !raised && s.Unattended != "" {
		return nil // the command is the word that the session waits for
	}
	if !raised {
		return errors.New("no budget is running low; give --cost, --tokens or --time to set one")
	}
	s.Rules, s.Warned = &rules, false
	s.Note(EventApproval, Person, "raised the budget")
	return nil
}
