package sessions

import "testing"

func TestEachKindOfReplyHasItsOwnBound(t *testing.T) {
	for _, rules := range []Rules{{Budget: Budget{Cost: 2}}, {TaskBudget: Budget{Cost: 2}}} {
		for words, more := range map[string]Usage{
			"$2.50 of $2.00":                    {Tokens: 1, Cost: 1},
			"$21.00 of $20.00 in notional cost": {Tokens: 1, Cost: 6, Notional: 6},
			"2000100 tokens of 2000000 tokens":  {Tokens: 2_000_000, Unpriced: 2_000_000},
		} {
			w := newCrew(t, rules, usual, step("a", "writer"))
			used := Usage{Tokens: 50_000_000, Cost: 16.5, Notional: 15, Unpriced: 100}
			w.Measure("writer", used, "m")
			w.want("a=running")
			w.Measure("writer", used.Plus(more), "m")
			w.want("a=budget")
			w.has(w.Graph.Get("a").Reason, words)
			must(t, w.Raise(Budget{}, w.now))
			w.want("a=running")
			if more.Billed() == 0 && w.Rules.Budget.Cost != rules.Budget.Cost {
				t.Errorf("raising the bound of %s raises the money too", words)
			}
		}
	}
}
