package e2e

import (
	"testing"

	"pimux/cmd/internal/rig"
)

func TestAPersonChangesASettingThatTheProjectLowers(t *testing.T) {
	p := rig.New(t)
	p.Run("config", "set", "team.concurrency", "20").OK()
	p.Run("config", "set", "team.concurrency", "many").Exits(2, "a whole number")
	p.Run("config", "get", "team.concurency").Exits(2, "did you mean team.concurrency?")
	if got := p.Run("config", "--json").OK().Get("team.concurrency").Int(); got != 20 {
		t.Errorf("the concurrency is %d", got)
	}

	p.Write(".pi/pimux.toml", "team.concurrency = 2\npi = './pi'\n")
	p.Run("config").Exits(2, `pimux.toml:2: pi = "./pi" is ignored`)
	p.Run("config", "set", "team.concurrency", "30").Exits(0, "pimux.toml makes team.concurrency 2")
	wantWords(t, "the team settings", p.Run("config", "get", "team").OK().Stdout, "\nconcurrency = 2\n", `retire_after = "10s"`)
}

func TestNoTeamStartsWithoutTheBudgetThatWasMeant(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Write(".pi/pimux.toml", "[budget]\ncost = $2\n")
	p.StartWith(rig.StartArgs("t", rig.Assign("a"))).Exits(2, "no team starts", "pimux.toml:2")
	p.Write(".pi/pimux.toml", "[budget]\ncost = 2\n[ui]\nmouse = perhaps\n")
	p.Wait(p.Start("t", rig.Assign("a"))).OK()
}
