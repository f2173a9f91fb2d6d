package e2e

import (
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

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
