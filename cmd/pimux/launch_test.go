package main

import (
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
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
