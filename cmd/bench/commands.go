package main

import (
	"fmt"
	"slices"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
	"pimux/sessions/view"
)

// The command lines that are timed. A word in capitals is a placeholder of the scene.
var (
	coldReads = []string{"status", "health", "sessions", "stats", "feed", "summary LARGE"}
	reads     = []string{
		"status", "status LARGE", "result LARGE", "summary LARGE", "artifacts LARGE", "graph LARGE", "explain LARGE", "feed LARGE", "events LARGE",
		"stats", "stats LARGE", "show LARGE executor", "search zebra", "sessions", "health", "exhausted", "who", "prune --keep 20 --dry-run",
		"list", "get team0", "validate", "recommend TEXT", "plan TEXT", "charter", "note", "schedule list", "config", "config get ui.theme",
		"server status", "pi bridge",
	}
	changes = []string{
		"parallel --detach --approve-plan GOALS", "task add ID TEXT", "task edit ID goal-1 TEXT", "task split ID goal-2 GOALS",
		"task block ID goal-2", "steer ID executor TEXT", "message executor NOTE", "raise ID --cost 30", "approve ID goal-1", "cancel ID",
		"resume ID", "pane stop PANE", "retry ID goal-1", "task reset ID goal-1", "close ID",
		"orchestrate tagged.md --detach --approve-plan", "reject ID", "adopt ID", "close ID --mode archive",
		"start start.json", "continue ID more.json", "close ID", "run --detach TEXT", "close ID", "goal --detach TEXT", "close ID",
		"note add decision NOTE", "schedule add TEXT --every 24h", "schedule pause ID", "schedule resume ID", "schedule remove ID",
	}
	upkeep = []string{
		"export LARGE out.zip", "export LARGE out.html", "import out.zip", "charter set NOTE", "charter add NOTE", "init",
		"create agent extra --text TEXT", "update agent extra --name other", "delete agent other", "config set ui.mouse false", "trust --yes",
		"pane new --hidden cat", "pi install", "pi uninstall", "doctor", "server stop", "prune --keep MOST --yes",
	}
	// untimed commands have no input that grows.
	untimed = []string{"demo", "server run", "uninstall"}
)

var scales = [...]int{1, 10, 100}

func commands(r *run) {
	sheet := sheet{}
	for column, scale := range scales {
		r.Logf("%d times the usual input", scale)
		alone(r, func(r *run) bool {
			(&timer{scene: newScene(r, scale), sheet: sheet, column: column}).all()
			return true
		})
	}
	for _, c := range api.Commands() {
		if (c.Group != "" || c.Tool != "") && !slices.Contains(untimed, c.Name) && !sheet.has(c) {
			r.Errorf("%s is not timed; add a line for it", c.Name)
		}
	}
	r.details = sheet.String()
	r.report(row{what: "a tool's longest answer", unit: "kB", ours: float64(sheet.longestAnswer()) / 1000, theirs: view.MaxAnswer / 1000.0, peer: "Pi's own tools", atMost: 1})
}

func (t *timer) all() {
	for _, line := range coldReads {
		repeat(func() time.Duration {
			t.p.Run("server", "stop").OK()
			return t.shell(line+", no server", line)
		})
	}
	t.p.Model.On(scripted.AnyMember, scripted.Steps(scripted.Hang()))
	t.startLead()
	for _, line := range reads {
		repeat(func() time.Duration { return t.shell(line, line) })
		t.tool(line)
	}
	for _, line := range changes {
		t.shell(line, line)
	}
	for _, line := range changes {
		if !t.tool(line) {
			t.shell(line, line)
		}
	}
	t.members()
	t.record(t.p.Records(t.p.Fleet().Panes[0].Transcript), func(i int, _ string) *timing { return t.called[i] })
	for _, line := range upkeep {
		t.shell(line, line)
	}
}

// members has real members call their tools, and times the commands that need their work.
func (t *timer) members() {
	p, text := t.p, t.words["TEXT"][0]
	var paths []string
	for i := range 10 * t.scale {
		paths = append(paths, fmt.Sprintf("file%d.txt", i))
	}
	finish := scripted.Call("team_finish", scripted.Args{"summary": "Done.", "handoff": text})
	ask := scripted.Call("team_ask", scripted.Args{"question": text})
	p.Model.On("writer", scripted.Steps(
		scripted.Call("team_reserve", scripted.Args{"paths": paths}),
		scripted.Bash(fmt.Sprintf("for i in $(seq 0 %d); do seq $i $((i+100)) > file$i.txt; done", len(paths)-1)),
		scripted.Call("team_message", scripted.Args{"to": "user", "message": text}),
		scripted.Call("team_memory", scripted.Args{"note": t.words["NOTE"][0]}), scripted.Call("team_memory", scripted.Args{}), ask, ask, finish))
	p.Model.On("checker", scripted.Steps(scripted.Call("team_request_revision", scripted.Args{"member": "writer", "feedback": text}), finish))
	p.Model.On("planner", scripted.Steps(scripted.Call("team_plan", scripted.Args{"tasks": t.steps()}), scripted.Hang()))
	t.r.must(p.Commit("Keep the notes"))
	request := rig.StartArgs("pair", rig.Chain("writer", "checker")...)
	request["worktree"] = true
	id := p.StartWith(request).OK().Session().ID
	t.set("ID", id)
	p.WaitTask(id, "writer", "needs_input")
	t.shell("respond ID writer TEXT", "respond ID writer TEXT")
	p.WaitRequest("writer", 7)
	p.WaitTask(id, "writer", "needs_input")
	t.tool("respond ID writer TEXT")
	p.Wait(id).OK()
	for _, line := range []string{"diff ID", "worktrees ID", "merge ID"} {
		t.shell(line, line)
		t.tool(line)
	}
	const work = "work --detach TEXT"
	t.shell(work, work)
	p.WaitRequest("planner", 2)
	transcripts := slices.Concat(p.Transcript(id, "writer"), p.Transcript(id, "checker"), p.Transcript(t.words["ID"][0], "planner"))
	t.tool(work)
	t.record(transcripts, func(_ int, tool string) *timing {
		all := api.Commands()
		if i := slices.IndexFunc(all, func(c *api.Command) bool { return c.Tool == tool }); i >= 0 {
			return t.sheet.row(tool, all[i])
		}
		return nil
	})
}
