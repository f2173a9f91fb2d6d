package e2e

import (
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestASubscriptionsCostIsNotionalAndHasABoundOfItsOwn(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Subscription(scripted.Provider, time.Hour)
	p.Team("t", "a")
	work := scripted.Bash("true")
	work.Usage = &scripted.Usage{Input: 100_000} // $0.30
	p.Configure("[budget]", "cost = 0.1")
	p.Model.On("a", scripted.Steps(work, work, work, work, scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	wantWords(t, "the status", waitPause(p, id, "a", "budget"), "$1.20 of $1.00 in notional cost")
	p.Run("raise", id).OK()
	p.Wait(id).OK()

	status := p.Run("status", id, "--json").OK()
	wantEqual(t, "the budget in money", status.Get("budget.cost").Num, 0.1)
	wantEqual(t, "the notional cost", status.Get("usage.notional").Num, status.Get("usage.cost").Num)
	wantWords(t, "the result", p.Run("result", id).OK().Stdout, "$1.20 (notional)")
	wantWords(t, "the list", p.Run("sessions").OK().Stdout, "$1.20*")
	wantWords(t, "the stats", p.Run("stats", id).OK().Stdout, "$1.20*", "$1.20 is notional")
}
