package reserve

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// An Auditor finds reserved files that were changed behind their holder's back. No guard sees what a
// shell command does, so the files that others have reserved are compared before and after a turn
// that runs one. A change counts only if their holder ran no tool meanwhile.
type Auditor[H comparable] struct {
	// atWork is false for an agent whose turn is over although End was not called, as after a crash.
	atWork func(H) bool
	// turns has each agent that has used a tool in its present turn, with the audit of its commands.
	turns map[H]Audit[H]
	// open are the watches whose holder has run no tool since they began.
	open map[*watch[H]]bool
}

// An Audit is the reservations that one turn may disturb. Survey and Compare read the disk, and may
// be called while the Auditor is in use.
type Audit[H comparable] []*watch[H]

type watch[H comparable] struct {
	*Reservation[H]
	// mutex keeps Compare from overtaking Survey, as after an abort.
	mutex   sync.Mutex
	before  Survey
	changed []string
}

// NewAuditor returns an Auditor for which no turn has begun.
func NewAuditor[H comparable](atWork func(H) bool) *Auditor[H] {
	return &Auditor[H]{atWork, map[H]Audit[H]{}, map[*watch[H]]bool{}}
}

// Act notes that an agent is about to use a tool that can change files.
func (a *Auditor[H]) Act(agent H) {
	for other, audit := range a.turns {
		if !a.atWork(other) {
			a.close(audit)
			delete(a.turns, other)
		}
	}
	maps.DeleteFunc(a.open, func(w *watch[H], _ bool) bool { return w.Holder == agent })
	if _, acting := a.turns[agent]; !acting {
		a.turns[agent] = nil
	}
}

// Begin returns what to Survey before an agent's command. That is nothing after the first of a turn.
func (a *Auditor[H]) Begin(agent H, table *Table[H]) (audit Audit[H]) {
	if a.turns[agent] != nil {
		return nil
	}
	for _, r := range table.All() {
		if _, acting := a.turns[r.Holder]; !acting {
			w := &watch[H]{Reservation: r}
			audit, a.open[w] = append(audit, w), true
		}
	}
	a.turns[agent] = audit
	return audit
}

// End follows the last tool of an agent's turn, and returns what to Compare.
func (a *Auditor[H]) End(agent H, table *Table[H]) Audit[H] {
	audit := slices.Clone(a.turns[agent])
	delete(a.turns, agent)
	if len(audit) == 0 {
		return nil
	}
	standing := map[*Reservation[H]]bool{}
	for _, r := range table.All() {
		standing[r] = true
	}
	return slices.DeleteFunc(audit, func(w *watch[H]) bool {
		if !standing[w.Reservation] {
			delete(a.open, w)
		}
		return !a.open[w]
	})
}

// Findings ends an audit, and gives each holder with the files of a reservation that have changed.
func (a *Auditor[H]) Findings(audit Audit[H]) iter.Seq2[H, []string] {
	return func(yield func(H, []string) bool) {
		defer a.close(audit)
		for _, w := range audit {
			if a.open[w] && len(w.changed) > 0 && !yield(w.Holder, w.changed) {
				return
			}
		}
	}
}

func (a *Auditor[H]) close(audit Audit[H]) {
	for _, w := range audit {
		delete(a.open, w)
	}
}

// Survey notes how the files are.
func (audit Audit[H]) Survey() {
	for _, w := range audit {
		w.mutex.Lock()
		w.before = w.Survey()
		w.mutex.Unlock()
	}
}

// Compare notes which files have changed since.
func (audit Audit[H]) Compare() {
	for _, w := range audit {
		w.mutex.Lock()
		w.changed = w.before.Changed(w.Survey())
		w.mutex.Unlock()
	}
}
