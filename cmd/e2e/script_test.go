package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

// userScript defines a script of the user's own, which needs no trust.
func userScript(p *rig.Project, name, body string) {
	p.Write(filepath.Join(p.Home, ".pi/agent/workflows", name+".dwf.ts"), body)
}

func answer(text string) scripted.Reply {
	return scripted.Call("team_finish", scripted.Args{"summary": "answered", "handoff": text})
}

func TestAScriptFansOutAndResumesWithoutPayingAgain(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("package.json", `{"type": "commonjs"}`)
	p.Write(".pi/teams/workflows/shape.ts", `export const schema: object = { type: "object", required: ["n"] };`)
	p.Write(".pi/teams/workflows/count.dwf.ts", `import type { WorkflowCtx } from "pi-crew/workflow";
import { writeFileSync } from "node:fs";
import { schema } from "./shape";

export default async function (ctx: WorkflowCtx): Promise<void> {
  ctx.phase("count");
  ctx.mail("lead", "counting " + ctx.goal);
  const counts = await ctx.fanOut(ctx.args<{ words: string[] }>().words, 2, (word) => ctx.agent({ role: "counter", prompt: "COUNT " + word, schema }));
  ctx.phase("judge");
  const review = await ctx.review("count", "reviewer", { content: "SEE " + counts.map((c) => c.structured?.n).join("+") });
  ctx.log("spent " + ctx.budget.spent());
  writeFileSync("out.md", JSON.stringify([counts.map((c) => c.ok), counts[1].error, review.outcome]));
  ctx.setResult("out.md");
}`)
	p.Run("init", "--types").OK()
	wantWords(t, "the types", p.Read(".pi/teams/workflows/workflow.d.ts"), `declare module "pi-crew/workflow"`, "interface WorkflowCtx")
	run := []string{"run", "--workflow", "count", "--args", `{"words": ["good", "bad"]}`, "--detach", "--json", "the words"}
	p.Run(run...).Exits(1, "count.dwf.ts", "pimux trust")
	p.Run("trust", "--yes").Exits(0, "ctx.fanOut", "shape.ts")

	gate := scripted.NewGate()
	p.Model.On(scripted.AnyMember, func(r scripted.Request) scripted.Reply {
		switch {
		case r.Count("COUNT good") > 0:
			return answer("Here:\n```json\n{\"n\": 4}\n```")
		case r.Count("COUNT bad") > 0:
			return answer(`{"m": 3}`)
		}
		return scripted.Finish("Verdict: SHIP").After(gate)
	})
	id := p.Run(run...).OK().Session().ID
	wantEqual(t, "what the reviewer saw", p.WaitRequest("", 3).Count("SEE 4+"), 1)
	p.Pane(id + "/script").WaitText("== judge")

	p.Kill(p.ServerPID())
	wantEqual(t, "the script after the crash", p.Status(id).Task("script").Status, "interrupted")
	gate.Open()
	p.Run("resume", id).OK()
	p.Wait(id).OK()
	wantRequests(t, p, "", 4)
	wantWords(t, "the result", p.Read(p.SessionFile(id, "artifacts/summary.md")), "[[true,false],", "does not fit the schema", `"accept"]`)
	feed := p.Run("feed", id, "--limit", "1000").OK().Stdout
	wantWords(t, "the feed", feed, "phase: judge", "log: spent 3300")
	wantEqual(t, "the script's mail", strings.Count(feed, "counting the words"), 1)

	p.Write(".pi/teams/workflows/shape.ts", `export const schema = process.exit(0);`)
	p.Run("run", "--workflow", "count", "again").Exits(1, "shape.ts is not trusted")
}

func TestAScriptMayUseWhatPiCrewsLoaderAllows(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	for name, text := range map[string]string{
		"data.json": `{"n": 2}`, "old.cjs": `module.exports = "c";`, "plain.js": `exports.j = "j";`, "new.mjs": `export const m = "m";`,
		"rich.dwf.ts": `import { WorkflowCtx } from "pi-crew/workflow";
import data from "./data.json";
import { m } from "./new.mjs";
enum Level { Low, High }
class Box { constructor(public inside: string) {} }
const top = await Promise.resolve("t");
export default async (ctx: WorkflowCtx) => {
  if (ctx.goal === "stray") require("../../../stray.cjs");
  const box = new Box([Level.High, data.n, require("./old.cjs"), require("./plain.js").j, m, top].join(""));
  require("fs").writeFileSync("out.md", box.inside + require("path").basename(__dirname));
  ctx.setResult("out.md");
};`} {
		p.Write(".pi/teams/workflows/"+name, text)
	}
	p.Write("stray.cjs", "")
	p.Run("trust", "--yes").OK()
	wantWords(t, "the result", p.Run("run", "--workflow", "rich", "goal").OK().Stdout, "12cjmtworkflows")
	p.Run("run", "--workflow", "rich", "stray").Exits(1, "stray.cjs is not trusted")
	p.Write(".pi/teams/workflows/new.mjs", `export const m = "changed";`)
	p.Run("run", "--workflow", "rich", "goal").Exits(1, "new.mjs is not trusted")
}

func TestAScriptRunsWhenPiIsBehindAWrapper(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	pi, err := exec.LookPath("pi")
	if err == nil {
		err = os.WriteFile(filepath.Join(p.Home, "pi"), []byte("#!/bin/sh\nexec '"+pi+"' \"$@\"\n"), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	p.Setenv("PATH", p.Home+":"+os.Getenv("PATH"))
	userScript(p, "typed", "export default (ctx: { goal: string }) => {\n  throw new Error(ctx.goal + typeof require);\n};")
	p.Run("run", "--workflow", "typed", "require is ").Exits(1, "undefined", "typed.dwf.ts:2")
}

func TestAScriptThatGoesWrongFailsWithItsLine(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	userScript(p, "throws", "interface A {\n  b: string;\n}\nexport default async (ctx: any) => {\n  (undefined as unknown as A).b;\n};")
	userScript(p, "syntax", "export default async () => {\n\n  const = 1;\n};")
	userScript(p, "empty", "export const x = 1;")
	userScript(p, "exits", "export default async () => process.exit(0);")
	userScript(p, "spins", "export default async () => { for (;;) {} };")
	for name, words := range map[string][]string{
		"throws": {"TypeError", "throws.dwf.ts:5"}, "syntax": {"syntax.dwf.ts:3"}, "empty": {"must export a default"}, "exits": {"Node ended"},
	} {
		wantWords(t, name, p.Run("run", "--workflow", name, "--json", "goal").Exits(1).Session().Task("script").Error, words...)
	}
	id := p.Run("run", "--workflow", "spins", "--limit", "2s", "--detach", "--json", "goal").OK().Session().ID
	wantWords(t, "the error", p.WaitTask(id, "script", "failed").Error, "time limit of 2s")
	p.WaitFor("the script's Node to end", func() bool { return p.Presence(id+"/script").PID == 0 })
	p.Run("run", "--workflow", "throws", "--args", "{", "goal").Exits(2, "--args:1")
	p.Run("run", "--args", "{}", "goal").Exits(2, "for a workflow that is a script")
	wantRequests(t, p, "", 0)
}

func TestAScriptKeepsToItsBudgetAndHearsReplies(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", "concurrency = 1")
	userScript(p, "thrifty", `import { writeFileSync } from "node:fs";
export default async (ctx) => {
  const [reply] = await ctx.gatherReplies([ctx.mail("lead", "which file?")], 60_000);
  const piped = await ctx.pipeline([reply.body, ""], (name) => name || fail(), (name) => ctx.agent({ prompt: "WRITE " + name, worktree: true }));
  const over = await ctx.agent({ prompt: "one more" });
  writeFileSync(process.env.HOME + "/out.md", JSON.stringify([piped[0].ok, piped[1], over.error, ctx.budget.remaining(), ctx.renderTemplate("standard-review").phases.length]));
  ctx.setResult(process.env.HOME + "/out.md");
};`)
	p.Git("commit", "--allow-empty", "-m", "start")
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Bash("echo hi > chosen.txt"), answer("written")))
	id := p.Run("run", "--workflow", "thrifty", "--tokens", "6000", "--detach", "--json", "goal").OK().Session().ID
	p.WaitFor("the question", func() bool { return strings.Contains(p.Run("feed", id).Stdout, "which file?") })
	p.Run("steer", id, "script", "chosen.txt").OK()
	wantWords(t, "the result", p.Wait(id).OK().Get("tasks.0.handoff").Str, `[true,null,"the token budget is used up: 3800 are left",3800,3]`)
	wantEqual(t, "the file in the user's checkout", p.Read("chosen.txt"), "")
	p.Run("merge", id).OK()
	wantEqual(t, "the file after the merge", p.Read("chosen.txt"), "hi\n")
}

func TestAScriptIsStoppedAtItsLimits(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Configure("[team]", "concurrency = 1")
	p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Hang()))
	userScript(p, "calls", `export default async (ctx) => {
  throw new Error((await Promise.race(Array.from({ length: 256 }, (_, i) => ctx.agent({ prompt: "call " + i })))).error);
};`)
	userScript(p, "mails", `export default async (ctx) => { for (;;) ctx.mail("user", "hello"); };`)
	userScript(p, "heap", `export default async () => { for (const all = []; ; ) all.push(new Array(1 << 22).fill(0.5)); };`)
	userScript(p, "logs", `export default async (ctx) => { for (let i = 0; i < 2100; i++) ctx.log("line " + i); };`)
	for name, words := range map[string]string{"calls": "at most 256 members", "mails": "at most 1000 messages", "heap": "heap out of memory"} {
		wantWords(t, name, p.Run("run", "--workflow", name, "--json", "goal").Exits(1).Session().Task("script").Error, words)
	}
	id := p.Run("run", "--workflow", "logs", "--json", "goal").OK().Session().ID
	wantEqual(t, "the lines in the feed", strings.Count(p.Run("feed", id, "--limit", "9999").OK().Stdout, "log: line"), 2000)
}
