package sessions

import (
	"fmt"
	"maps"
	"time"
)

// Unattended holds the dollars spent since a person's last word, by account. A lead has one account
// for all its conversations, and the sessions that it sets going spend from it too.
type Unattended map[string]float64

// unattendedSetting ends the reason for a pause at the limit.
const unattendedSetting = "(budget.unattended)"

// Pools returns the names under which an account is counted: what is billed, and apart from that what is not.
func Pools(account string) [2]string { return [2]string{account, account + " (unbilled)"} }

// Spend adds to an account.
func (u Unattended) Spend(account string, used Usage) {
	pools := Pools(account)
	u[pools[0]] += used.Billed()
	u[pools[1]] += used.unbilledDollars()
}

// Pause says why nothing more may be spent from an account, or returns "". A limit of zero is none.
func (u Unattended) Pause(account string, limit float64) string {
	switch pools := Pools(account); {
	case limit == 0 || account == "":
	case u[pools[0]] >= limit:
		return fmt.Sprintf("the lead and its teams have spent %s since your last word %s", dollars(limit), unattendedSetting)
	case u[pools[1]] >= limit:
		return fmt.Sprintf("the lead and its teams have used %s in notional cost, or %.0f tokens without a price, since your last word %s",
			dollars(limit*notionalPerDollar), limit*tokensPerDollar, unattendedSetting)
	}
	return ""
}

// Spending is what the outside session keeps about the leads. In a Record it is a change.
type Spending struct {
	// Charges are the leads' own, in all their conversations. A record's are added.
	Charges Charges `json:"charges,omitempty"`
	// A record's accounts replace those of the same name, and a zero removes one.
	Unattended Unattended `json:"unattended,omitempty"`
}

func (s Spending) empty() bool { return len(s.Charges)+len(s.Unattended) == 0 }

func (s Spending) with(change Spending) Spending {
	if change.empty() {
		return s
	}
	accounts := Unattended{}
	maps.Copy(accounts, s.Unattended)
	maps.Copy(accounts, change.Unattended)
	return Spending{s.Charges.Plus(change.Charges...), accounts}
}

// Spending returns all that the outside session has recorded.
func (s *State) Spending() Spending { return s.spending }

// RecordSpending adds a change to the outside session.
func (s *State) RecordSpending(change Spending) {
	s.pending.Spending = s.pending.Spending.with(change)
	s.spending = s.spending.with(change)
	maps.DeleteFunc(s.spending.Unattended, func(_ string, spent float64) bool { return spent == 0 })
}

// WakeAfterPause tells a lead whose run was cut short that it may go on. reader is its Pi session.
func (s *State) WakeAfterPause(name, reader string, now time.Time) {
	const text = "pimux paused you at the limit for unattended spending, and the user has now let the work go on. Continue where you stopped."
	s.post(Message{Kind: KindNotice, From: Engine, To: name, Reader: reader, Text: text}, now)
}
