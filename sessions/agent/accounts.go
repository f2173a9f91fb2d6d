package agent

import (
	"maps"

	"pimux/sessions"
)

// Accounts count what leads and their sessions have spent since a person's last word. They live in
// memory, so they bound the spending even while nothing can be saved.
type Accounts struct {
	// Limit is the dollars that one account may spend. Zero is no limit.
	Limit   float64
	spent   sessions.Unattended
	unsaved sessions.Spending
}

// OpenAccounts takes up what has been saved.
func OpenAccounts(saved sessions.Unattended) *Accounts {
	a := &Accounts{spent: sessions.Unattended{}}
	maps.Copy(a.spent, saved)
	return a
}

// Pause says why nothing more may be spent from an account, or returns "".
func (a *Accounts) Pause(account string) string { return a.spent.Pause(account, a.Limit) }

// Attend starts an account afresh, because a person has spoken.
func (a *Accounts) Attend(account string) {
	for _, pool := range sessions.Pools(account) {
		if a.spent[pool] > 0 {
			delete(a.spent, pool)
			a.note(account)
		}
	}
}

// Charge counts what a lead, or a Pi in its shell, has spent.
func (a *Accounts) Charge(account string, charges []sessions.Charge) {
	for _, c := range charges {
		a.unsaved.Charges = append(a.unsaved.Charges, c)
		if !c.Attended {
			a.spend(account, c.Usage)
		}
	}
}

func (a *Accounts) spend(account string, used sessions.Usage) {
	if account != "" && (used.Tokens > 0 || used.Cost > 0) {
		a.spent.Spend(account, used)
		a.note(account)
	}
}

func (a *Accounts) note(account string) {
	if a.unsaved.Unattended == nil {
		a.unsaved.Unattended = sessions.Unattended{}
	}
	for _, pool := range sessions.Pools(account) {
		a.unsaved.Unattended[pool] = a.spent[pool]
	}
}

// Changes returns what has changed since the last call, if anything has.
func (a *Accounts) Changes() (sessions.Spending, bool) {
	changes := a.unsaved
	a.unsaved = sessions.Spending{}
	return changes, len(changes.Charges)+len(changes.Unattended) > 0
}
