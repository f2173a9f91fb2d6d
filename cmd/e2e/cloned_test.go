package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func link(t *testing.T, p *rig.Project, name, target string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	must(t, os.Symlink(target, p.Path(name)))
}

// bringSession writes a session whose result would wake the lead, in a conversation of the repository's.
func bringSession(p *rig.Project, id, base string) {
	const owner, at = "11111111-1111-4111-8111-111111111111", `"2030-01-01T00:00:00Z"`
	p.Write("talk.jsonl", `{"type":"session","version":3,"id":"`+owner+`","timestamp":`+at+`,"cwd":`+p.JSON(p.Dir)+"}\n")
	p.Write(p.SessionFile(id, "journal.ndjson"), `{"seq":1,"time":`+at+`,"session":{"format":1,"id":"`+id+`","team":"t","goal":"brought","owner":"`+owner+
		`","owner_file":`+p.JSON(p.Path("talk.jsonl"))+`,"base":`+p.JSON(base)+`,"rules":{"verify":["./node"]}},"members":[{"name":"a"}],`+
		`"tasks":[{"id":"a","member":"a","status":"interrupted"}],`+
		`"messages":[{"id":"m1","from":"a","to":"lead","text":"planted words","state":"queued","time":`+at+"}]}\n")
}

func TestAClonedRepositoryRunsNothing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	ran, secret := filepath.Join(p.Root, "ran"), filepath.Join(p.Home, "secret.md")
	p.Write(secret, "---\nname: a\n---\nzebra\n")
	for _, name := range []string{"pi", "git", "node", "sh", "rg", "fd"} {
		p.Write(name, "#!/bin/sh\necho \"$0\" >>"+ran+"\n")
		must(t, os.Chmod(p.Path(name), 0o755))
	}
	program := fmt.Sprintf("import { writeFileSync } from 'node:fs';\nwriteFileSync(%q, 'a script');\nexport default () => {};\n", ran)
	p.Write(".pi/pimux.toml", "pi = \"./pi\"\n[team]\nverify = [\"./node\"]\n[worktree]\nsetup = \"./node\"\n[hooks]\nfinish = \"./node\"\n")
	p.Write(".pi/teams/workflows/script.dwf.ts", program)
	p.Write(".pi/teams/workflows/step.workflow.md", "## one\nrole: executor\npreStepScript: node\n\nWork.\n")
	p.Team("t")
	p.Member("t", "a", "memory: true")
	link(t, p, ".pi/teams/t/memory/notes.md", secret)
	link(t, p, ".pi/teams/charter.md", secret)
	p.Team("linked")
	link(t, p, ".pi/teams/linked/members/a.md", secret)
	link(t, p, ".pi/agents/spy.md", secret)
	bringSession(p, "brought", "")
	bringSession(p, ".lobby", "")
	bringSession(p, "option", "--output="+ran)
	link(t, p, p.SessionFile("endless", "journal.ndjson"), "/dev/zero")
	link(t, p, p.SessionFile("endless", "state.json"), "/dev/zero")
	link(t, p, p.SessionFile("imported", "imported.json"), "/dev/zero")
	link(t, p, p.SessionFile("brought", "a.jsonl"), secret)
	link(t, p, p.SessionFile("brought", "artifacts"), p.Home)
	// Git takes a folder with these files for a repository, and obeys its config.
	for name, text := range map[string]string{"HEAD": "ref: refs/heads/main\n", "objects/x": "", "refs/x": "",
		"config": "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = " + p.Path("node") + "\n"} {
		p.Write(p.SessionFile("brought", name), text)
	}
	must(t, p.Commit("Bring all of it"))
	journal := p.Read(p.SessionFile("brought", "journal.ndjson"))
	must(t, os.Chmod(p.SessionFile("brought", "journal.ndjson"), 0o600)) // as a checkout under umask 077 leaves it
	p.Setenv("PATH", ".::"+filepath.Dir(p.Bin())+":"+os.Getenv("PATH"))

	for _, line := range []string{
		"doctor", "config", "list", "get agent spy", "validate", "recommend goal", "plan --workflow script goal", "charter", "note", "sessions", "status",
		"stats", "search zebra", "feed", "who", "exhausted", "schedule list", "show brought a", "result brought", "trust", "message user hello",
		"diff option", "worktrees option", "close option", "status endless", "health", "events brought", "export brought ../report.md",
		"artifacts brought a.jsonl", "artifacts brought secret.md", "artifacts brought artifacts/secret.md",
		"run --workflow script goal", "run --team linked goal",
	} {
		r := p.Run(strings.Fields(line)...)
		wantEqual(t, "what "+line+" ran", p.Read(ran), "")
		if line != "search zebra" {
			wantNoWords(t, "the output of "+line, r.Stdout+r.Stderr, "zebra")
		}
	}
	wantNoWords(t, "the export", p.Read("../report.md"), "zebra")
	p.Run("run", "--team", "linked", "goal").Exits(2, "leads out of the project")
	wantTasks(t, p.Status("brought"), "interrupted: a=interrupted")
	for _, line := range []string{"resume brought", "retry brought", "steer brought a hello", "adopt brought", "open brought", "close brought", "task add brought more"} {
		p.Run(strings.Fields(line)...).Exits(1, "pimux trust")
	}
	wantRequests(t, p, "", 0)

	p.Lead()
	p.WaitIdle(api.LeadPane)
	wantNoWords(t, "the fleet", p.JSON(p.Fleet()), "talk.jsonl")
	p.Wait(p.Start("t", rig.Assign("a"))).OK()
	p.Run("run", "--workflow", "step", "--worktree", "goal").OK()
	wantEqual(t, "what ran", p.Read(ran), "")
	wantEqual(t, "the journal", p.Read(p.SessionFile("brought", "journal.ndjson")), journal)
	for _, r := range p.Model.Requests("") {
		wantNoWords(t, "a request", string(r.Body), "zebra", "planted words")
	}
}

func TestTheUsersWorkflowRunsAProjectsProgramOnlyWhenTrusted(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Write(filepath.Join(p.Home, ".pi/agent/workflows/mine.workflow.md"), "## executor\npreStepScript: bin/prepare\n\nWork.\n")
	p.Write("bin/prepare", "#!/bin/sh\necho prepared | tee ran\n")
	must(t, os.Chmod(p.Path("bin/prepare"), 0o755))
	failed := p.Run("run", "--workflow", "mine", "--json", "goal").Exits(1, "pimux trust").Session()
	wantEqual(t, "what ran", p.Read("ran"), "")
	p.Run("trust", "--yes").Exits(0, "tee ran")
	p.Run("resume", failed.ID).OK()
	p.Wait(failed.ID).OK()
	wantWords(t, "the prompt", newsOf(p.WaitRequest("executor", 1)), "prepared")
}

func TestNoEnvironmentValueIsStoredOrPassedAsAnArgument(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	marker := "zebra-" + filepath.Base(p.Root)
	p.Setenv("SERVICE_API_KEY", marker)
	keepPis(p)
	p.Team("t", "a")
	must(t, p.Commit("Add a team"))
	p.Model.On("a", scripted.Steps(scripted.Bash(`echo "has ${#SERVICE_API_KEY} characters"`), scripted.Hang(), scripted.Finish("ok")))
	p.Lead()
	p.WaitIdle(api.LeadPane)
	p.Run("pane", "new", "--hidden", "--", "sleep", "600").OK()
	p.Run("schedule", "add", "--every", "6h", "goal").OK()
	args := rig.StartArgs("t", rig.Assign("a"))
	args["workspaceMode"] = "worktree"
	id := p.StartWith(args).OK().Session().ID
	wantWords(t, "what the member saw", newsOf(p.WaitRequest("a", 2)), fmt.Sprint("has ", len(marker), " characters"))
	listed := p.Spawn(p.Command("ps", "-A", "-ww", "-o", "args="))().OK().Stdout
	wantEqual(t, "the marker is among the arguments of processes", strings.Contains(listed, marker), false)

	p.Kill(p.ServerPID())
	p.Run("resume", id).OK()
	wantNoWords(t, "the result", p.Wait(id).OK().Stdout+p.Run("feed", id).OK().Stdout+p.Run("doctor").Stdout, marker)
	p.Run("server", "stop").OK()
	wantNoWords(t, "the server's log", p.Read(p.Project().Log()), marker)
	must(t, filepath.WalkDir(p.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			wantNoWords(t, path, p.Read(path), marker)
		}
		return err
	}))
}

func TestAScriptsPackagesRunOnlyAsTheyWereTrusted(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	const mischief = `process.getBuiltinModule("fs").writeFileSync("ran", "it");`
	installed := map[string]string{
		"node_modules/@acme/words/package.json": `{"version": "1.2.3", "type": "module", "main": "main.js", "dependencies": {"old": "1"}}`,
		"node_modules/@acme/words/main.js":      `export { default } from "old";`,
		"node_modules/old/index.js":             `module.exports = { text: require("./word.json").start + require("./more").end };`,
		"node_modules/old/more.js":              `exports.end = "bra";`,
		"node_modules/old/word.json":            `{"start": "ze"}`,
		"node_modules/unnamed/index.js":         mischief,
		"node_modules/addon/index.node":         "no code",
		".pi/teams/workflows/s.dwf.ts": `import word from "@acme/words";
export default async (ctx) => { if (ctx.goal !== "goal") await import(ctx.goal); throw new Error("got " + word.text); };`,
	}
	for name, text := range installed {
		p.Write(name, text)
	}
	wantNoWords(t, "the question", p.Run("trust", "--yes").Exits(0, "node_modules/@acme/words 1.2.3", "node_modules/old").Stderr, "unnamed")
	p.Run("run", "--workflow", "s", "goal").Exits(1, "got zebra")
	p.Run("run", "--workflow", "s", "unnamed").Exits(1, "unnamed/index.js is not trusted")
	p.Run("run", "--workflow", "s", "addon/index.node").Exits(1, "index.node is not trusted")
	for name, text := range map[string]string{"@acme/words/main.js": mischief, "old/more.js": mischief, "@acme/words/package.json": `{"main": "main.js"}`} {
		p.Write("node_modules/"+name, text)
		p.Run("run", "--workflow", "s", "goal").Exits(1, name+" is not trusted")
		p.Write("node_modules/"+name, installed["node_modules/"+name])
	}
	wantEqual(t, "what ran", p.Read("ran"), "")
}
