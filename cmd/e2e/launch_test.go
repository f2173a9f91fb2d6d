package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// Without --tools, Pi resumes a conversation with the tools that it last had.
func TestAMemberGetsPisDefaultToolsBack(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.PiSettings(map[string]any{"defaultTools": []string{"-bash", "+find"}})
	p.Team("t")
	p.Member("t", "a", "tools: read")
	id := p.Start("t", rig.Assign("a"))
	p.Wait(id).OK()
	p.Member("t", "a")
	p.Continue(id, rig.Assign("a")).OK()
	tools := strings.Join(p.WaitRequest("a", 2).ToolNames(), " ")
	wantWords(t, "the tools", tools, "edit", "write", "find", "team_finish")
	wantNoWords(t, "the tools", tools, "bash")
}

func TestAMemberInAWorktreeLoadsTheLeadsExtension(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	loaded := filepath.Join(p.Root, "loaded")
	p.Write("../mark.ts", `import { appendFileSync } from "node:fs";
export default function () { appendFileSync(`+p.JSON(loaded)+`, "x"); }`)
	p.Lead("-e", "../mark.ts")
	p.WaitIdle(api.LeadPane)
	p.Run("run", "--workflow", "plan-execute", "--single", "--worktree", "goal").OK()
	wantEqual(t, "loads by the lead and the member", p.Read(loaded), "xx")
}

func TestPiInstallExpandsATildeAsPiDoes(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Setenv("PI_CODING_AGENT_DIR", "~/agent")
	wantEqual(t, "the path", p.Run("pi", "install", "--json").OK().Get("path").Str, filepath.Join(p.Home, "agent/extensions/pimux.ts"))
}

// holdLock has Pi's first launches with an argument find a lock in its config folder taken, and counts the launches.
// The check of a model, which comes before them, is not among them.
func holdLock(t *testing.T, p *rig.Project, file, firstArg string, launches int) (count func() int) {
	t.Helper()
	pi, err := exec.LookPath("pi")
	must(t, err)
	wrapper, tally := filepath.Join(p.Root, "pi"), filepath.Join(p.Root, "tally")
	p.Write(wrapper, fmt.Sprintf(`#!/bin/sh
if [ "$1" = %[5]s ] && [ "$4" != --no-mcp ]; then
  printf x >>%[1]q
  if [ "$(wc -c <%[1]q)" -le %[2]d ]; then mkdir -p %[3]q; touch -t 209901010000 %[3]q; else rm -rf %[3]q; fi
fi
exec %[4]q "$@"
`, tally, launches, filepath.Join(p.PiDir, file+".lock"), pi, firstArg))
	must(t, os.Chmod(wrapper, 0o755))
	p.Configure("pi = " + p.JSON(wrapper))
	return func() int { return len(p.Read(tally)) }
}

// Without the first lock Pi exits, and without the second it goes on with none of the user's settings.
func TestAPiThatLosesALockIsLaunchedAgain(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"trust.json", "settings.json"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Team("t", "a")
			p.Write(".pi/settings.json", `{"queueMode": "all"}`) // a key that Pi renames
			p.Write(filepath.Join(p.PiDir, "trust.json"), p.JSON(map[string]bool{p.Dir: true}))
			p.PiSettings(map[string]any{"defaultModel": scripted.OtherID})
			launches := holdLock(t, p, file, "-e", 2)
			p.Wait(p.Start("t", rig.Assign("a"))).OK()
			wantEqual(t, "the launches", launches(), 3)
			wantEqual(t, "the model", p.WaitRequest("a", 1).Model, scripted.OtherID)
		})
	}
}

func TestTheLeadsFirstPromptHasItsToolsAndTheDelegationPolicy(t *testing.T) {
	t.Parallel()
	for policy, words := range map[string]string{
		"suggested": "suggest a pimux team", "assisted": "Start a pimux team yourself", "aggressive": "Hand all but trivial work",
	} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Configure("[team]", "delegation = "+p.JSON(policy))
			p.Lead("Hello.")
			first := p.WaitRequest(scripted.Lead, 1)
			wantWords(t, "the first request", first.System+strings.Join(first.ToolNames(), " "), words, "team_start")
		})
	}
}

func TestAPromptWaitsForANewSessionToStart(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(filepath.Join(p.PiDir, "extensions", "slow.ts"), `export default function (pi) {
  pi.on("session_start", ({ reason }, { ui }) => reason !== "new" ? undefined : new Promise((started) => {
    ui.onTerminalInput((data) => void (data === "\r" && setTimeout(started, 300)));
    ui.notify("slow to start", "info");
  }));
}`)
	lead := p.Lead()
	p.WaitIdle(api.LeadPane)
	lead.Submit("/new")
	lead.WaitText("slow to start")
	lead.Submit("Hello.")
	wantWords(t, "the system prompt", p.WaitRequest(scripted.Lead, 1).System, "suggest a pimux team")
}
