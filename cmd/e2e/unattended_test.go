package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
	"pimux/sessions/client"
)

const (
	pausedWords = "since your last word"
	logNeeds    = `needs_you = 'echo "$PIMUX_MEMBER: $PIMUX_REASON" >> ../needs'`
)

// waitLeadPaused returns once the lead has stopped at the limit after exactly this many requests.
func waitLeadPaused(t *testing.T, p *rig.Project, requests int) {
	t.Helper()
	p.WaitRequest(scripted.Lead, requests)
	p.WaitFor("the lead to pause", func() bool {
		lead := p.Fleet().Panes[0]
		return strings.Contains(lead.Dialog, pausedWords) && !lead.Busy && lead.Activity == ""
	})
	wantRequests(t, p, scripted.Lead, requests)
}

func waitNeed(p *rig.Project, words string) {
	p.WaitFor("hooks.needs_you to say "+words, func() bool { return strings.Contains(p.Read("../needs"), words) })
}

func startAndWait() scripted.Reply {
	args := rig.StartArgs("t", rig.Assign("a"))
	args["background"] = false
	return scripted.Call("team_start", args)
}

// nagger is an extension that prompts its Pi once for each time that the file "nag" appears.
const nagger = `import { existsSync, rmSync } from "node:fs";
export default function (pi) {
  let timer;
  pi.on("session_start", () => {
    timer = setInterval(() => {
      if (!existsSync("../nag")) return;
      rmSync("../nag");
      pi.sendUserMessage("An extension says go on.");
    }, 20);
  });
  pi.on("session_shutdown", () => clearInterval(timer));
}`

// Each reply costs $0.0045, so the third passes a limit of $0.01.
func TestALeadThatLoopsPausesUntilAPersonSpeaks(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	listener, port := freePort(t)
	_ = listener.Close()
	p.Configure("[budget]", "unattended = 0.01", "[metrics]", fmt.Sprintf("listen = %q", port), "[hooks]", logNeeds)
	p.Write(".pi/pimux.toml", "budget.unattended = 0\n")
	p.Write(filepath.Join(p.PiDir, "extensions", "nagger.ts"), nagger)
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Bash("true")))
	term := p.Attach("--", "Work.")
	waitLeadPaused(t, p, 3)
	lead := p.Pane(api.LeadPane)
	lead.WaitText("pimux paused")
	p.WaitFor("the title", func() bool { return strings.Contains(term.Var("pane_title"), "needs you") })
	wantWords(t, "the status", p.Run("status").OK().Stdout, "lead needs you", "$0.01", "budget.unattended")
	wantWords(t, "the findings", p.Run("health").Exits(1).Stdout, "lead needs you")
	waitNeed(p, "lead: paused")

	// None of these is a person's word.
	first := p.Fleet().Panes[0].Owner
	lead.Submit("/new")
	p.WaitFor("a new conversation", func() bool { return p.Fleet().Panes[0].Owner != first })
	p.WaitIdle(api.LeadPane)
	lead.Submit("/reload")
	lead.WaitText("Reloaded", "pimux paused")
	p.Write("../nag", "")
	lead.WaitText("An extension says go on.", "bort")
	waitLeadPaused(t, p, 3)

	lead.Submit("Go on.")
	waitLeadPaused(t, p, 6)
	wantWords(t, "the metrics", scrape(t, port), "pimux_tokens_total 6600\n")
	remote, err := client.Dial(p.Project())
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	served, err := api.SessionsStats.Call(t.Context(), remote, api.Scope{})
	if err != nil || served.Total.Tokens != 6600 {
		t.Errorf("the screen's stats have %d tokens, %v", served.Total.Tokens, err)
	}

	p.Kill(p.ServerPID())
	stats := p.Run("stats", "--json").OK()
	wantEqual(t, "the total", stats.Get("total.[tokens,input,turns]").Raw, "[6600,6000,6]")
	wantEqual(t, "the rows", stats.Get("[members.0.name,models.0.name]").Raw, `["lead","scripted/scripted-model"]`)
	p.Lead()
	waitLeadPaused(t, p, 6)
	p.Run("message", "lead", "Go on again.").OK()
	waitLeadPaused(t, p, 9)
}

func TestALeadsTeamsPauseWithItAndAPersonsDoNot(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[budget]", "unattended = 0.02")
	p.Team("t", "a", "b")
	work := scripted.Bash("true")
	p.Model.On("a", scripted.Steps(work, work, work, work, scripted.Finish("ok")))
	p.Model.On(scripted.Lead, scripted.Steps(startAndWait(), scripted.Say("Carrying on.")))
	lead := p.Lead("Work.")
	waitLeadPaused(t, p, 1)
	id := p.Fleet().Sessions[0].ID
	wantWords(t, "the status", waitPause(p, id, "a", "budget"), pausedWords, "say anything to the lead")
	p.WaitIdle(id + "/a")

	p.Wait(p.Start("t", rig.Assign("b"))).OK()
	person := p.Env
	p.Setenv("PI_SESSION_ID", p.Status(id).Owner)
	p.Run("steer", id, "a", "An agent says go on.").OK()
	p.Run("raise", id).Exits(1)
	p.Env = person
	waitLeadPaused(t, p, 1)
	wantRequests(t, p, "a", 4)

	p.Run("raise", id).OK()
	p.Wait(id).OK()
	lead.WaitText("Carrying on.")
	wantWords(t, "the lead's news", newsOf(p.WaitRequest(scripted.Lead, 2)), "let the work go on")
	wantNoWords(t, "the status", p.Run("status").OK().Stdout, "needs you")
	p.WaitFor("stats to count every request", func() bool {
		return p.Run("stats", "--json").Get("total.tokens").Int() == int64(1100*len(p.Model.Requests("")))
	})
}

func TestAWordInAMembersPaneLetsWhatAnAgentStartedGoOn(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[budget]", "unattended = 0.008")
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Bash("true"), scripted.Bash("true"), scripted.Finish("ok")))
	person := p.Env
	p.Setenv("PI_SESSION_ID", "a-pi-that-has-not-joined")
	id := p.Start("t", rig.Assign("a"))
	p.Env = person
	wantWords(t, "the status", waitPause(p, id, "a", "budget"), pausedWords)
	p.WaitIdle(id + "/a")
	p.Pane(id + "/a").Submit("Finish it.")
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "Finish it.")
	wantRequests(t, p, "a", 3)
}

func TestAPlainPiWithoutPricesThatStartsTeamAfterTeamPauses(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	models := filepath.Join(p.PiDir, "models.json")
	p.Write(models, regexp.MustCompile(`"cost": \{[^}]*\},`).ReplaceAllString(p.Read(models), ""))
	p.Configure("[budget]", "unattended = 0.004") // 4,000 tokens, which two rounds pass
	p.Team("t", "a")
	p.Run("pi", "install").OK()
	// What it spends before the person's last word, and before there is a server, does not count towards the limit.
	long := scripted.Reply{Text: "That took long.", Usage: &scripted.Usage{Input: 50_000}}
	p.Model.On(scripted.Lead, scripted.Steps(long, startAndWait()))
	term := p.Terminal(160, 40, "pi", "Think.")
	term.WaitText("That took long.")
	paused := func(guest api.Pane) bool { return strings.Contains(guest.Dialog, pausedWords) && !guest.Busy }
	term.Submit("Work.")
	p.WaitRequest("a", 2)
	waitGuest(p, "the pause", paused)
	term.WaitText("pimux paused")
	wantRequests(t, p, "", 1+4)
	wantEqual(t, "the total", p.Run("stats", "--json").OK().Get("total.tokens").Int(), 50_000+4*1100)

	term.Slash("/reload")
	term.WaitText("Reloaded")
	waitGuest(p, "the pause after /reload", paused)
	term.Submit("Go on.")
	p.WaitRequest("a", 3)
	waitGuest(p, "the next pause", paused)
}

func TestAPiInAShellIsCountedAndStoppedWithItsAgent(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[budget]", "cost = 0.015", "unattended = 0.015")
	p.Team("t", "a")
	const child = "pi --model " + scripted.OtherID + " -p Loop."
	p.Model.On(scripted.OtherID, scripted.Steps(scripted.Bash("true")))
	p.Model.On("a", scripted.Steps(scripted.Bash("pi list && "+child), scripted.Finish("ok")))
	id := p.Start("t", rig.Assign("a"))
	waitPause(p, id, "a", "budget")
	p.WaitIdle(id + "/a")
	wantRequests(t, p, scripted.OtherID, 3)
	wantEqual(t, "the member's tokens", p.Run("status", id, "--json").Get("members.0.usage.tokens").Int(), 4400)
	p.Run("raise", id).OK()
	p.Wait(id).OK()
	wantWords(t, "the shell's output", string(p.WaitRequest("a", 2).Body), "pimux stopped this Pi: the session has used")
	wantEqual(t, "the stats", p.Run("stats", id, "--json").OK().Get("members.0.tokens").Int(), 5500)

	// With the installed extension as well, each reply still counts once.
	p.Run("pi", "install").OK()
	p.Model.On(scripted.Lead, scripted.Steps(scripted.Bash(child)))
	p.Lead("Work.")
	waitLeadPaused(t, p, 3+1+3) // a Pi in a shell is no member to the model
	wantEqual(t, "the lead's tokens", p.Fleet().Panes[0].Usage.Tokens, 4400)
	wantEqual(t, "guests", len(p.Fleet().Guests), 0)
	wantEqual(t, "the total", p.Run("stats", "--json").OK().Get("total.tokens").Int(), 9900)
}

func TestAModelThatReportsNoUsageIsEstimated(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	loop := scripted.Bash("true")
	loop.Usage = &scripted.Usage{}
	p.Model.On("executor", scripted.Steps(loop))
	id := launch(p, "parallel", "--cost", "0.01", "--tokens", "5000", "one")
	wantWords(t, "the status", waitPause(p, id, "goal-1", "budget"), "(estimated)")
	p.WaitIdle(id + "/executor")

	var sent int64
	for _, r := range p.Model.Requests("") {
		sent += int64(len(r.Body))
	}
	usage := p.Run("status", id, "--json").Get("usage")
	if tokens := usage.Get("tokens").Int(); tokens < sent/6 || tokens > sent/3 || usage.Get("cost").Num == 0 || !usage.Get("estimated").Bool() {
		t.Errorf("%d bytes were sent, and the usage is %s", sent, usage.Raw)
	}
	wantEqual(t, "the stats", p.Run("stats", "--json").OK().Get("total.[tokens,estimated]").Raw, usage.Get("[tokens,estimated]").Raw)
	wantWords(t, "the stats", p.Run("stats").OK().Stdout, "executor are estimated")
	wantWords(t, "the summary", p.Run("summary", id).OK().Stdout, "(estimated)")
	wantWords(t, "the list", p.Run("sessions").OK().Stdout, "~")
}

func TestAScheduleThatKeepsFailingPausesAndNeedsYou(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	soloTeam(p)
	p.Configure("[team]", "retries = 0", `retire_after = "0s"`, "[hooks]", logNeeds)
	p.Model.On("a", scripted.Steps(scripted.Fail(400, "no")))
	id := p.Run("schedule", "add", "--every", "1s", "--team", "solo", "--json", "Tidy up").OK().Get("0.id").Str
	server := p.ServerPID()
	waitNeed(p, "schedule "+id+": paused after 3 failures")
	p.WaitDead(server) // nothing is scheduled
	wantRequests(t, p, "a", 3)
	wantWords(t, "the status", p.Run("status").OK().Stdout, "schedule "+id+" needs you", "pimux schedule resume "+id)

	p.Model.On("a", scripted.Steps(scripted.Finish("ok")))
	p.Run("schedule", "resume", id).OK()
	p.WaitRequest("a", 4)
	wantNoWords(t, "the status", p.Run("status").OK().Stdout, "needs you")
}

func TestAMemberWhoseModelHangsNeedsYouUntilItMoves(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", `silent_after = "1s"`, "[hooks]", logNeeds)
	p.Team("t", "a")
	term := p.Attach()
	term.WaitText("lead")
	p.WaitIdle(api.LeadPane)
	answer := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("ok").After(answer)))
	id := p.Start("t", rig.Assign("a"))
	waitNeed(p, "a: silent since")
	needy := func() bool { return strings.Contains(term.Var("pane_title"), "needs you") }
	p.WaitFor("the title", needy)
	p.WaitFor("the bell", func() bool { return strings.Contains(term.Output(), "\a") })
	answer.Open()
	p.Wait(id).OK()
	p.WaitFor("the title to clear", func() bool { return !needy() })
}
