package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func writeHome(t *testing.T, p *rig.Project, name, text string) {
	t.Helper()
	file := filepath.Join(p.Home, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAPersonWritesAndChecksDefinitionsWithoutAServer(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Run("init").OK()
	p.RunInput("---\ntools: read\ntriggers: schema\n---\nAudit.", "create", "agent", "dba", "--from", "-").OK()
	p.Run("create", "team", "db", "--text", "- explorer: agent=dba\n- executor\n- verifier", "--set", "defaultWorkflow=fast-fix").OK()
	p.Run("create", "team", "bad", "--text", "- a: agent=ghost").Exits(2, `no agent "ghost"`)
	mentions(t, p.Run("recommend", "check", "the", "schema").OK().Stdout, "1. db", `trigger "schema"`)
	mentions(t, p.Run("update", "agent", "dba", "--name", "auditor").OK().Stdout, "Renamed it in .pi/teams/teams/db.team.md")
	mentions(t, p.Run("get", "db").OK().Stdout, "- explorer: agent=auditor")
	p.Write(".pi/agents/reviewer.md", "Mine")
	mentions(t, p.Run("list").OK().Stdout, "development (built-in)", "reviewer (.pi/agents/reviewer.md): shadowed by built-in")
	p.Run("validate").OK()

	p.Run("delete", "agent", "auditor").Exits(2, "--force")
	backup := p.Run("delete", "agent", "auditor", "--force", "--json").OK().Get("backup").String()
	mentions(t, p.Read(backup), "Audit.")
	p.Run("validate").Exits(2, `db.team.md:5: there is no agent "auditor"`)
	p.Run("validate", ".pi/agents").OK()
	p.Run("validate", "nowhere").Exits(2, "nowhere")
	if pid := p.ServerPID(); pid != 0 {
		t.Errorf("a server was started: %d", pid)
	}
}

func TestImportKeepsAProjectsSettingsOutOfTheUsersConfig(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Run("config", "set", "team.talk", "none").OK()
	writeHome(t, p, ".pi/agent/pi-crew.json", `{"limits": {"maxConcurrentWorkers": 3, "maxRunMinutes": 90}, "ui": {"showModel": true},
		"worktree": {"setupHook": "bin/set up.sh", "seedPaths": [".env"]}, "agents": {"overrides": {"writer": {"model": "acme/w", "thinking": "low"}}}}`)
	writeHome(t, p, ".pi/agent/pi-messenger.json", `{"crew": {"models": {"worker": "acme/small"}, "coordination": "chatty", "work": {"maxAttemptsPerTask": 2}}}`)
	p.Write(".crew/config.json", `{"runtime": {"requirePlanApproval": true}, "limits": {"maxConcurrentWorkers": 1}, "worktree": {"setupHook": "theirs.sh"}}`)
	p.Write(".pi/messenger/crew/config.json", `{"review": {"maxIterations": 50}, "coordination": "loud"}`)
	mentions(t, p.Run("init", "--import").OK().Stdout, "pi-crew.json:1: ui.showModel is not taken over", "team.talk is set already",
		`not "loud"`, "until you run `pimux trust`")
	settings := p.Run("config", "--json")
	for key, want := range map[string]string{"team.concurrency": "3", "budget.time": "1h30m0s", "worktree.setup": "./'bin/set up.sh'", "worktree.seed.0": ".env",
		"models.writer": "acme/w:low", "models.executor": "acme/small", "team.talk": "none", "team.retries": "1", "team.approve_plan": "true", "team.revisions": "3"} {
		if got := settings.Get(key).String(); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	mine := p.Run("config", "set", "ui.mouse", "true", "--json").OK().Get("path").String()
	if text, err := os.ReadFile(mine); err != nil || strings.Contains(string(text), "approve_plan") || strings.Contains(string(text), "revisions") {
		t.Errorf("the user's config has the project's settings (%v):\n%s", err, text)
	}
	if again := p.Run("init", "--import", "--json").OK().Get("imported.#").Int(); again != 0 {
		t.Errorf("a second import set %d keys", again)
	}
	p.Write(".pi/pi-crew.json", "{\n,}")
	p.Run("init", "--import").Exits(2, ".pi/pi-crew.json:2")
}

func TestACrewAgentRunsWithItsBriefingAndWithoutWritingTools(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".crew/agents/dba.md", "---\ntools: all\n---\nYou inspect database code.")
	p.Write(".crew/teams/db.team.md", "---\ndefaultWorkflow: look\n---\n- reviewer: agent=dba")
	p.Write(".crew/workflows/look.workflow.md", "## reviewer\nLook at {goal}.")
	p.Write(".crew/knowledge.md", "Indexes live in db/.")
	p.Run("charter", "set", "Never", "drop a table.").OK()
	p.Run("note", "add", "risk", "Locks are slow.", "--team", "db").OK()
	p.Run("note", "add", "rumour", "x").Exits(2, "decision, interface")
	p.Run("run", "--team", "db", "orders").OK()
	request := p.WaitRequest("reviewer", 1)
	mentions(t, request.System+newsOf(request), "You inspect database code.", "Never drop a table.", "user: Locks are slow.", "Indexes live in db/.")
	if tools := request.ToolNames(); slices.Contains(tools, "edit") || slices.Contains(tools, "write") || !slices.Contains(tools, "grep") {
		t.Errorf("the reviewer has %v", tools)
	}
}

func TestASessionOutlivesItsTeamsName(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	id := p.Start("t", rig.Assign("a"))
	p.WaitSession(id, "completed")
	p.Run("update", "team", "t", "--name", "renamed").OK()
	p.RunInput(`{"assignments": [{"member": "a", "task": "Once more."}]}`, "continue", id, "-").OK()
	wantEqual(t, "the new task in the conversation", p.WaitRequest("a", 2).Count("Once more."), 1)
}

func TestTheLeadLooksUpDefinitions(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Model.On(scripted.Lead, scripted.Steps(
		scripted.Call("team", scripted.Args{"action": "list"}).Call("team", scripted.Args{"action": "get", "resource": "team", "team": "review"}).
			Call("team", scripted.Args{"action": "validate"}).Call("team", scripted.Args{"action": "recommend", "goal": "fix a typo"}).
			Call("team", scripted.Args{"action": "get", "resource": "agent", "agent": "executor"}).Call("team", scripted.Args{"action": "get", "workflow": "review"}).
			Call("team", scripted.Args{"action": "note", "kind": "decision", "text": "Use tabs."}),
		scripted.Say("Looked.")))
	term := p.Attach("--", "look around")
	term.WaitText("Looked.")
	request := p.WaitRequest(scripted.Lead, 2)
	for _, text := range []string{"fast-fix (built-in)", "defaultWorkflow: review", "name: executor", "dependsOn: explore", "0 errors", "1. fast-fix"} {
		if request.Count(text) == 0 {
			t.Errorf("no result has %q", text)
		}
	}
	mentions(t, p.Run("note").OK().Stdout, "agent: Use tabs.")
}
