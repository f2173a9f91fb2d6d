package sessions

import (
	"bytes"
	"strings"
	"testing"

	"pimux/teams/graph"
)

func TestAnAccountPausesAtItsLimitWithOrWithoutPrices(t *testing.T) {
	accounts := Unattended{}
	accounts.Spend("priced", Usage{Tokens: 9_000_000, Cost: 1.5})
	accounts.Spend("unpriced", Usage{Tokens: 2_000_000, Unpriced: 2_000_000})
	if accounts.Pause("priced", 2) != "" || accounts.Pause("unpriced", 2) == "" || accounts.Pause("unpriced", 0) != "" {
		t.Errorf("the accounts are %v", accounts)
	}
	accounts.Spend("priced", Usage{Tokens: 9_000_000, Cost: 19, Notional: 19})
	if why := accounts.Pause("priced", 2); why != "" {
		t.Errorf("a subscription counts as money: %s", why)
	}
	accounts.Spend("priced", Usage{Tokens: 10, Cost: 2, Notional: 2})
	if !strings.Contains(accounts.Pause("priced", 2), "$20.00 in notional cost") {
		t.Errorf("a subscription has no bound: %v", accounts)
	}
}

func TestAPersonsWordLeavesTheSessionsOwnBudgetInForce(t *testing.T) {
	w := newWorld(t, Limits{Concurrency: 1}, assign("a"))
	w.Rules = &Rules{Budget: Budget{Cost: 1}}
	w.Unattended = Unattended{Lead: 5}.Pause(Lead, 5)
	w.commit()
	task := w.Graph.Active("a")
	if task.Progress.Pause != graph.PauseBudget || w.WhyNotSpend("a", w.now) == "" {
		t.Fatalf("the task is %s", task.Status)
	}
	w.Measure("a", Usage{Tokens: 10, Cost: 2}, "m")
	w.Unattended = ""
	w.commit()
	if task = w.Graph.Active("a"); !strings.Contains(task.Reason, "the session has used") {
		t.Errorf("the task is %s: %s", task.Status, task.Reason)
	}
}

func TestWhatAShellUsedStaysCountedWhenTheConversationIsLost(t *testing.T) {
	w := newWorld(t, Limits{Concurrency: 1}, assign("a"))
	w.Measure("a", Usage{Tokens: 10, Cost: 1}, "m")
	w.MeasureShell("a", Usage{Tokens: 100, Cost: 2, Estimated: true})
	w.Measure("a", Usage{Tokens: 10, Cost: 1}, "m")
	w.Measure("a", Usage{}, "m")
	w.Measure("a", Usage{Tokens: 1, Cost: 4}, "m")
	w.commit()
	replayed, _, err := Replay(bytes.NewReader(w.journal), nil)
	must(t, err)
	if got := replayed.Usage(); got != (Usage{Tokens: 111, Cost: 7, Estimated: true}) || replayed.Graph.Active("a").Tokens != 111 {
		t.Errorf("the usage is %v", got)
	}
}
