package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func soloTeam(p *rig.Project) {
	p.Team("solo", "a")
	p.Write(".pi/teams/solo/team.json", `{"assignments": [{"member": "a", "task": "Do it."}]}`)
}

func firstSchedule(p *rig.Project) gjson.Result {
	return p.Run("schedule", "list", "--json").OK().Get("0")
}

func TestAScheduleRepeatsWithoutOverlapAndSurvivesACrash(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	soloTeam(p)
	p.Configure("[team]", `retire_after = "0s"`)
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("done").After(gate)))
	id := p.Run("schedule", "add", "--every", "1s", "--team", "solo", "--cost", "3", "--json", "Tidy up").OK().Get("0.id").Str

	p.WaitRequest("a", 1)
	p.WaitFor("a run to be skipped", func() bool { return strings.Contains(firstSchedule(p).Get("last").Str, "still running") })
	first := firstSchedule(p)
	wantEqual(t, "the runs while the first is at work", first.Get("runs").Int(), 1)
	wantEqual(t, "the run's budget", p.Run("status", first.Get("session").Str, "--json").Get("budget.cost").Float(), 3)

	p.Kill(p.ServerPID())
	gate.Open()
	p.WaitFor("a run after the crash", func() bool { return firstSchedule(p).Get("runs").Int() > 1 })
	server := p.ServerPID()
	wantWords(t, "the pause", p.Run("schedule", "pause", id[:4]).OK().Stdout, "paused", "every 1s", "$3.00")
	wantEqual(t, "the run that the crash cut short", p.Status(first.Get("session").Str).Status, "interrupted")
	p.WaitDead(server) // nothing is scheduled

	wantWords(t, "the resume", p.Run("schedule", "resume", id).OK().Stdout, "next 2")
	p.Run("schedule", "remove", id).OK()
	wantWords(t, "the list", p.Run("schedule", "list").OK().Stdout, "no schedules")
}

func TestARunMissedWhileTheServerWasDownIsReportedOrCaughtUp(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	soloTeam(p)
	p.Run("schedule", "add", "--cron", "0 3 1 1 *", "--team", "solo", "Skipped").OK()
	p.Run("schedule", "add", "--at", "+10h", "--catch-up", "--team", "solo", "Caught up").OK()
	p.Run("server", "stop").OK()

	books, _ := filepath.Glob(filepath.Join(p.Home, ".local", "state", "pimux", "schedules", "*.json"))
	book := books[0]
	content, err := os.ReadFile(book)
	if err != nil {
		t.Fatal(err)
	}
	p.Write(book, regexp.MustCompile(`"(next|at)": "\d{4}`).ReplaceAllString(string(content), `"$1": "2020`))

	wantWords(t, "the missed run", firstSchedule(p).Get("last").Str, "missed 2020", "server was down")
	wantEqual(t, "the run that stands in", p.WaitRequest("a", 1).Count("Caught up"), 1)
	p.WaitFor("the schedule to be over", func() bool {
		return strings.Contains(p.Run("schedule", "list").Stdout, "over · up to $20.00 a run · 1 runs")
	})
	wantRequests(t, p, "a", 1)
}

func TestBadSchedulesAreRefused(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	soloTeam(p)
	p.Run("schedule", "add", "Goal").Exits(2, "one of --cron, --every and --at")
	p.Run("schedule", "add", "--cron", "every day", "Goal").Exits(2, "cron expression")
	p.Run("schedule", "add", "--every", "1h", "--team", "nobody", "Goal").Exits(2, `"nobody"`)
	p.Run("schedule", "add", "--every", "1h", "--team", "solo", "--model", "anthropic/claude-haiku-4-5", "Goal").Exits(1, "server's environment", "no credentials")
	p.Run("schedule", "pause", "abc").Exits(2, "names 0 schedules")
	p.Configure("[budget]", "cost = 0")
	p.Run("schedule", "add", "--every", "1h", "--team", "solo", "Goal").Exits(2, "needs a money budget")
	wantWords(t, "the list", p.Run("schedule", "list").OK().Stdout, "no schedules")
}

func TestTheLeadSchedulesOnlyWithTheUsersConsent(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	soloTeam(p)
	me := meetLead(t, p)
	result := me.order("team", scripted.Args{"action": "schedule", "team": "solo", "goal": "Nightly", "interval": 3600000})
	me.WaitText("Schedule this, every 1h0m0s")
	wantWords(t, "the list before the answer", p.Run("schedule", "list").OK().Stdout, "no schedules")
	me.Type("\r")
	wantWords(t, "the tool's result", result(), "every 1h0m0s", "Nightly")
}
