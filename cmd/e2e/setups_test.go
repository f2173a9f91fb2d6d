package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// These tests give Pi what people give theirs: extensions, packages, MCP servers and logins.

const protectExtension = `export default function (pi) {
  pi.registerFlag("protect", { type: "string" });
  pi.on("tool_call", ({ input }) => input.path === pi.getFlag("protect") ? { block: true, reason: "it is protected" } : undefined);
}`

func toolExtension(name string) string {
	return `export default function (pi) {
  pi.registerTool({ name: "` + name + `", label: "", description: "A tool.", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });
}`
}

func worktreeArgs(team string, assignments ...rig.Assignment) map[string]any {
	args := rig.StartArgs(team, assignments...)
	args["worktree"] = true
	return args
}

func TestAnExtensionsFlagReachesTheMembersOfALeadAndOfAGuest(t *testing.T) {
	t.Parallel()
	for _, who := range []string{"lead", "guest"} {
		t.Run(who, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Team("t", "a")
			p.Write("../protect.ts", protectExtension)
			p.Model.On(scripted.Lead, scripted.Steps(scripted.Call("team_start", worktreeArgs("t", rig.Assign("a"))), scripted.Say("Started.")))
			p.Model.On("a", scripted.Steps(scripted.Call("write", scripted.Args{"path": "keys.txt", "content": "x"}), scripted.Finish("Done.")))
			args := []string{"-e", "../protect.ts", "--protect", "keys.txt", "Start."}
			if who == "lead" {
				p.Lead(args...)
			} else {
				p.Run("pi", "install").OK()
				p.Terminal(100, 30, append([]string{"pi"}, args...)...)
			}
			wantWords(t, "the answer to the write", p.WaitRequest("a", 2).Last().Text, "it is protected")
		})
	}
}

func TestAWorktreeHasTheProjectsPackagesAndItsSavedTrust(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	for folder, tool := range map[string]string{
		".pi/npm/node_modules/guard": "from_npm", ".pi/git/git.invalid/me/guard": "from_git", "../beside": "from_folder",
	} {
		p.Write(folder+"/package.json", `{"name": "guard", "version": "1.0.0", "pi": {"extensions": ["./main.ts"]}}`)
		p.Write(folder+"/main.ts", toolExtension(tool))
	}
	p.Write(".pi/npm/.gitignore", "*\n!.gitignore\n")
	p.Write(".pi/git/.gitignore", "*\n!.gitignore\n")
	p.Write(".pi/settings.json", `{"packages": ["npm:guard", "git:git.invalid/me/guard", "../../beside"]}`)
	p.Git("add", ".pi/npm/.gitignore")
	p.Git("commit", "-m", "Keep Pi's packages out")
	p.Write(filepath.Join(p.PiDir, "trust.json"), p.JSON(map[string]bool{p.Dir: true}))
	p.Model.On("a", scripted.Steps(scripted.Bash("echo x > work.txt"), scripted.Finish("Done.")))

	id := p.StartWith(worktreeArgs("t", rig.Assign("a"))).OK().Get("id").Str
	wantWords(t, "the tools", strings.Join(p.WaitRequest("a", 1).ToolNames(), " "), "from_npm", "from_git", "from_folder")
	p.Wait(id).OK()
	p.Run("merge", id).OK()
	wantEqual(t, "what was merged", strings.Fields(p.Git("diff", "--name-only", "HEAD@{1}")), []string{"work.txt"})
	p.Run("close", id, "--mode", "delete", "--yes").OK()
	wantWords(t, "the project's package", p.Read(".pi/npm/node_modules/guard/main.ts"), "from_npm")
}

const notesServer = `import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
appendFileSync(process.argv[2], "x");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
    "tools/list": { tools: [{ name: "latest", description: "The latest note.", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "buy more tea" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
}`

func TestAListOfToolsMeansWhatItSays(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	starts := filepath.Join(p.Root, "starts")
	p.Write("../notes.mjs", notesServer)
	p.Write(filepath.Join(p.PiDir, "mcp.json"), p.JSON(map[string]any{"mcpServers": map[string]any{
		"my-notes": map[string]any{"command": "node", "args": []string{filepath.Join(p.Root, "notes.mjs"), starts}},
	}}))
	p.Write(filepath.Join(p.PiDir, "extensions", "extra.ts"), toolExtension("extra"))
	p.Team("t")
	p.Member("t", "plain", "tools: read, grep, web_search")
	p.Member("t", "noter", "tools: read, mcp__my-notes__*, mcp__absent__*")
	p.Member("t", "every", "tools: all")
	p.Model.On("plain", scripted.Steps(scripted.Call("read", scripted.Args{"path": "README.md"}), scripted.Finish("Done.")))
	p.Model.On("noter", scripted.Steps(
		scripted.Call("codemode", scripted.Args{"code": "return [await tools.mcp__my_notes__latest({}), 'bash' in tools]"}), scripted.Finish("Done.")))

	first := p.Start("t", rig.Assign("plain"))
	p.Wait(first).OK()
	wantEqual(t, "the starts of the server for a member that cannot use it", p.Read(starts), "")
	wantWords(t, "the feed", p.Run("feed", first).OK().Stdout, "works without web_search:")

	second := p.Start("t", rig.Assign("noter"), rig.Assign("every"))
	p.Wait(second).OK()
	wantWords(t, "the script's result", p.WaitRequest("noter", 2).Last().Text, "buy more tea", "false")
	wantWords(t, "all tools", strings.Join(p.WaitRequest("every", 1).ToolNames(), " "), "extra", "grep", "bash", "team_finish")
	feed := p.Run("feed", second).OK().Stdout
	wantWords(t, "the feed", feed, "works without mcp__absent__*:")
	wantEqual(t, "the warnings", strings.Count(feed, "works without"), 1)
}

const backgroundExtension = `import { spawn } from "node:child_process";
export default function (pi) {
  pi.registerTool({
    name: "background", label: "", description: "Runs a command in the background.",
    parameters: { type: "object", properties: { until: { type: "string" }, silent: { type: "boolean" } } },
    async execute(_id, { until, silent }) {
      spawn("sh", ["-c", "until test -e " + until + "; do sleep 0.05; done"], { stdio: "ignore" }).on("exit", () => {
        if (!silent) pi.sendMessage({ customType: "background", content: until + " is there", display: true }, { triggerTurn: true });
      });
      return { content: [{ type: "text", text: "Started." }] };
    },
  });
}`

func TestATaskWaitsForAnExtensionsBackgroundProcess(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepPis(p)
	p.Write(filepath.Join(p.PiDir, "extensions", "background.ts"), backgroundExtension)
	p.Team("t", "a")
	wait := scripted.Say("I wait for it.")
	p.Model.On("a", scripted.Steps(
		scripted.Call("background", scripted.Args{"until": "built"}), wait, wait,
		wait, // after the steer
		scripted.Call("background", scripted.Args{"until": "tested", "silent": true}), wait, wait,
		scripted.Call("background", scripted.Args{"until": "late"}), scripted.Finish("Built and tested."),
	))
	id := p.Start("t", rig.Assign("a"))
	waitsFor := func(requests int, file string) {
		p.WaitRequest("a", requests)
		p.WaitFor("the wait for "+file, func() bool { return strings.Contains(p.Run("status", id).Stdout, "waits for until test -e "+file) })
		wantRequests(t, p, "a", requests)
	}
	waitsFor(3, "built")
	wantWords(t, "the reminder", p.WaitRequest("a", 3).Last().Text, "only say that you wait")
	p.Run("steer", id, "a", "Take your time.").OK()
	waitsFor(4, "built")

	p.Write("built", "")
	wantWords(t, "what woke it", p.WaitRequest("a", 5).Last().Text, "built is there")
	waitsFor(7, "tested")
	p.Write("tested", "") // this time the extension says nothing, so pimux does
	wantEqual(t, "the task", p.WaitSession(id, "completed").Task("a").Status, "completed")

	p.Write("late", "")
	p.WaitFor("the late message", func() bool { return p.Transcript(id, "a").Count("late is there") == 1 })
	p.WaitIdle(id + "/a")
	wantRequests(t, p, "a", 9)
}

func TestAnExtensionsWakeDoesNotEndAPause(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(filepath.Join(p.PiDir, "extensions", "background.ts"), backgroundExtension)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Call("background", scripted.Args{"until": "built"}), scripted.Hang()))
	id := p.Start("t", rig.Assign("a"))
	p.WaitRequest("a", 2)
	p.Pane(id + "/a").Escape()
	p.WaitTask(id, "a", "needs_input")
	p.Write("built", "")
	p.WaitFor("the extension's message", func() bool { return p.Transcript(id, "a").Count("built is there") == 1 })
	p.WaitIdle(id + "/a")
	wantRequests(t, p, "a", 2)
	wantEqual(t, "the task", p.Status(id).Task("a").Status, "needs_input")
}

func TestAScheduleTakesAnExtensionsModel(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".pi/extensions/provider.ts", fmt.Sprintf(`import { readFileSync } from "node:fs";
export default function (pi) {
  const { baseUrl, api } = JSON.parse(readFileSync(%q, "utf8")).providers.scripted;
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  pi.registerProvider("gateway", { baseUrl, api, apiKey: "none", models: [{ id: "big", name: "big", input: ["text"], cost, contextWindow: 99999, maxTokens: 999 }] });
}`, filepath.Join(p.PiDir, "models.json")))
	add := []string{"schedule", "add", "--every", "1h", "--workflow", "fast-fix", "--model", "gateway/big", "- fix the parser"}
	p.Run(add...).Exits(1, "gateway/big") // a run would not load an untrusted project's extension either
	p.Write(filepath.Join(p.PiDir, "trust.json"), p.JSON(map[string]bool{p.Dir: true}))
	p.Run(add...).OK()
	wantWords(t, "the schedules", p.Run("schedule", "list", "--json").OK().Stdout, "- fix the parser")
}

func TestAPaneFollowsTheLoginAndNotTheOuterMultiplexer(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	login := func(name string) *rig.Terminal {
		p.Write("../"+name, "agent of "+name)
		p.Setenv("SSH_AUTH_SOCK", filepath.Join(p.Root, name))
		return p.Attach()
	}
	p.Setenv("HERDR_PANE_ID", "outer")
	login("monday").WaitText("lead")
	p.WaitIdle(api.LeadPane)
	lead := p.Pane(api.LeadPane)
	lead.Submit(`!echo "$SSH_AUTH_SOCK" > ../socket; echo "herdr=[$HERDR_PANE_ID]"`)
	lead.WaitText("herdr=[]")
	socket := strings.TrimSpace(p.Read("../socket"))
	wantEqual(t, "the agent", p.Read(socket), "agent of monday")
	login("tuesday")
	p.WaitFor("the new login's agent", func() bool { return p.Read(socket) == "agent of tuesday" })
}

func TestAStoppedPiSavesTheLoginThatItIsRefreshing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Subscription(scripted.Provider, -time.Hour)
	asked := make(chan struct{}, 8)
	p.Model.OnRefresh(func() {
		asked <- struct{}{}
		time.Sleep(6 * time.Second) // twice as long as a stopped process usually gets
	})
	p.Start("t", rig.Assign("a"))
	p.WaitFor("the refresh", func() bool { return len(asked) > 0 })
	p.Run("server", "stop").OK()
	wantWords(t, "the logins", p.Read(filepath.Join(p.PiDir, "auth.json")), scripted.RefreshedToken)
}

// The bridge's files go with the socket when /tmp is cleaned. Other tests share those, so package pi tests their return.
func TestAMemberStartsAfterTheSocketWasRemoved(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b", "c")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(scripted.Finish("Done.").After(gate)))
	id := p.Start("t", rig.Chain("a", "b", "c")...)
	p.WaitRequest("a", 1)
	p.WaitIdle(id + "/b") // it starts ahead, and c does not yet
	must(t, os.Remove(p.Project().Socket()))
	gate.Open()
	p.WaitRequest("c", 1)
}
