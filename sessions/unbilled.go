package sessions

import "fmt"

// This file holds the bounds on what is not billed by the token. A budget in money does not see it, so
// each kind has a bound of its own, which follows from that budget.

// What each dollar of a budget allows besides.
const (
	tokensPerDollar   = 1_000_000 // of models without prices
	notionalPerDollar = 10        // dollars at list price, on subscriptions
)

// Billed is the part of the cost that is paid by the token.
func (u Usage) Billed() float64 { return max(0, u.Cost-u.Notional) }

// unbilledDollars is what the rest takes of a bound that is given in dollars.
func (u Usage) unbilledDollars() float64 {
	return max(0, u.Notional)/notionalPerDollar + float64(max(0, u.Unpriced))/tokensPerDollar
}

// unbilled returns the bounds on Usage.Notional and Usage.Unpriced. A budget in tokens bounds both by itself.
func (b Budget) unbilled() Budget {
	if b.Cost == 0 || b.Tokens > 0 {
		return Budget{}
	}
	basis := max(b.Cost, b.Unbilled)
	return Budget{Cost: basis * notionalPerDollar, Tokens: max(1, int64(basis*tokensPerDollar))}
}

func (b Budget) unbilledShare(u Usage) (share float64, words string) {
	notional, notionalWords := b.unbilled().share(Budget{Cost: u.Notional})
	unpriced, unpricedWords := b.unbilled().share(Budget{Tokens: u.Unpriced})
	if notional > unpriced {
		return notional, notionalWords + " in notional cost, on a subscription"
	}
	return unpriced, unpricedWords + " on models without prices"
}

// noteUnbilled tells of a bound when the session first uses anything that falls under it.
func (s *State) noteUnbilled(member string, was Usage) {
	bound, now := s.Rules.Budget.unbilled(), s.Usage()
	if bound.Tokens > 0 && was.Unpriced == 0 && now.Unpriced > 0 {
		s.Note(EventWarning, member, fmt.Sprintf("its model has no prices, so the session pauses at %d tokens of such models", bound.Tokens))
	}
	if bound.Cost > 0 && was.Notional == 0 && now.Notional > 0 {
		s.Note(EventWarning, member, fmt.Sprintf("its model is on a subscription, so its cost is notional, and the session pauses at %s of that", dollars(bound.Cost)))
	}
}
