package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

const twoToolsExtension = `export default function (pi) {
  for (const name of ["lookup", "deploy"])
    pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "text", text: "ran " + name }], details: {} }) });
}`

func TestAnAgentFileRestrictsAndExtendsItsPi(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("tools/two.ts", twoToolsExtension)
	p.Write(".pi/agents/auditor.md", "---\nmodel: inherit\nextensions: tools/two.ts\ndisallowed_tools: deploy\ntools:\n  write: false\n---\nYOU AUDIT")
	p.Write(".pi/agents/reviewer.md", "---\nreadonly: true\n---\nOUR OWN REVIEW")
	p.Write(".pi/agents/typo.md", "---\ntool: read\n---\n")
	p.Write(".pi/messenger/crew/config.json", `{"concurrency": {"workers": 1}}`)
	p.Run("parallel", "--role", "typo", "look").Exits(2, "typo.md:2", "did you mean tools?")
	p.Run("parallel", "--role", "auditor", "look").Exits(2, "auditor.md:3", "pimux trust")
	p.Run("parallel", "--role", "reviewer", "look").Exits(0, "reviewer.md: it is passed over", "config.json: these settings of pi-messenger")
	wantEqual(t, "the untrusted prompt", strings.Contains(p.WaitRequest("", 1).System, "OUR OWN REVIEW"), false)

	p.Run("trust", "--yes").Exits(0, "replaces the built-in agent reviewer", "registerTool")
	p.Model.On("auditor", scripted.Steps(
		scripted.Call("write", scripted.Args{"path": "written", "content": "x"}).Call("lookup", scripted.Args{}).Call("deploy", scripted.Args{}), scripted.Finish("Done.")))
	offered := func(r scripted.Request) string {
		return strings.Join(slices.DeleteFunc(slices.Sorted(slices.Values(r.ToolNames())), func(name string) bool { return strings.HasPrefix(name, "team") }), " ")
	}
	p.Run("parallel", "--role", "reviewer", "look").OK()
	wantWords(t, "the trusted prompt", p.WaitRequest("", 2).System, "OUR OWN REVIEW")
	wantEqual(t, "the reviewer's tools", offered(p.WaitRequest("", 2)), "find grep ls read")
	p.Run("parallel", "--role", "auditor", "look").OK()
	last := p.WaitRequest("auditor", 2)
	wantEqual(t, "the auditor's tools", offered(last), "bash lookup read")
	wantEqual(t, "the tools that ran", [2]int{last.Count("ran lookup"), last.Count("ran deploy")}, [2]int{1, 0})
	if _, err := os.Stat(p.Path("written")); err == nil {
		t.Error("a member that may not write has written")
	}
}

func TestAnAgentsTimeLimitAndIsolationHold(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".pi/agents/slow.md", "---\ntimeoutMs: 300\nisolation: worktree\n---\n")
	p.Git("add", "-A")
	p.Git("commit", "-m", "Add an agent")
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Hang()))
	id := p.Run("parallel", "--role", "slow", "--detach", "--json", "wait").OK().Session().ID
	p.WaitFor("the pause", func() bool { return strings.Contains(p.Run("status", id).Stdout, "has used") })
	wantWords(t, "the worktrees", p.Git("worktree", "list"), id)

	userScript(p, "shared", `export default (ctx) => ctx.agent({ agent: "slow", prompt: "Work." });`)
	p.Run("run", "--workflow", "shared", "work").Exits(1, "keeps it out of the user's checkout")
}

func TestAnAgentsExtensionsLoadWhileTheyAreTrusted(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".pi/agents/tooled.md", "---\nextensions: ./own.ts\nisolation: worktree\n---\n")
	p.Write(".pi/agents/own.ts", toolExtension("own_tool"))
	p.Git("add", "-A")
	p.Git("commit", "-m", "Add an agent")
	p.Run("trust", "--yes").OK()
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Fail(401, "bad key")))
	id := p.Run("parallel", "--role", "tooled", "--json", "work").Session().ID
	wantWords(t, "the tools", strings.Join(p.WaitRequest(scripted.AnyMember, 1).ToolNames(), " "), "own_tool")

	p.Run("close", id).OK()
	p.Write(".pi/agents/own.ts", toolExtension("changed_tool"))
	p.Run("resume", id).OK()
	p.Wait(id).Exits(1, "own.ts", "pimux trust")
}

func TestAScriptUsesPisTypeBoxAndMayLeaveItsResultUnwritten(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".pi/teams/workflows/typed.dwf.ts", `import { Type } from "@sinclair/typebox";
import { Value } from "typebox/value";

export default async function (ctx) {
  const schema = Type.Object({ n: Type.Number() });
  const { structured } = await ctx.agent({ role: "counter", prompt: "Count.", schema });
  ctx.setResult("never.md", { fits: Value.Check(schema, structured) });
}`)
	p.Run("trust", "--yes").OK()
	p.Model.On(scripted.AnyMember, scripted.Steps(answer(`{"n": 4}`)))
	id := p.Run("run", "--workflow", "typed", "--json", "count").OK().Session().ID
	wantWords(t, "the result", p.Run("result", id).OK().Stdout, "never.md", "did not write", "fits: true")
}
