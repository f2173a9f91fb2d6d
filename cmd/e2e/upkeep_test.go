package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

func TestPruneAndUninstallKeepWhatMatters(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepFailures(p)
	p.Team("t", "a", "writer", "idle")
	p.Model.On("writer", scripted.Steps(scripted.Bash("echo grey > wool"), scripted.Finish("ok")))
	p.Model.On("idle", scripted.Steps(scripted.Hang()))
	p.Write(p.SessionFile("foreign", "x.jsonl"), "{}\n")
	running, cancelled := p.Start("t", rig.Assign("idle")), p.Start("t", rig.Assign("idle"))
	p.Run("cancel", cancelled).OK()
	done := p.Start("t", rig.Assign("a"))
	p.Wait(done).OK()
	args := rig.StartArgs("t", rig.Assign("writer"))
	args["workspaceMode"] = "worktree"
	unmerged := p.StartWith(args).OK().Session().ID
	p.Wait(unmerged).OK()
	wool := filepath.Join(p.Run("worktrees", unmerged, "--json").Get("0.path").Str, "wool")
	count := func() int { return int(p.Run("sessions", "--json").Get("#").Int()) }

	p.Run("prune").Exits(2, "--keep")
	p.Run("prune", "--keep", "-1").Exits(2, "whole number")
	p.Run("prune", "--older-than", "soon").Exits(2, "duration")
	p.Run("prune", "--older-than", "30", "--yes").Exits(2, "its unit")
	p.Run("show", unmerged, "nobody").Exits(2, `no member "nobody"`)
	p.Run("prune", "--keep", "0").Exits(1, "Would delete "+done, "--yes")
	wantWords(t, "by age", p.Run("prune", "--older-than", "30d", "--yes").OK().Stdout, "nothing to delete")
	wantWords(t, "by count", p.Run("prune", "--keep", "4", "--yes").OK().Stdout, "nothing to delete")
	wantWords(t, "a dry run", p.Run("prune", "--keep", "0", "--dry-run", "--yes").OK().Stdout, "Would delete "+done,
		running+" stays: it is running", cancelled+" stays: it is cancelled and can be resumed", unmerged+" stays: it has unmerged work")
	wantEqual(t, "sessions", count(), 5)
	term := p.Attach("prune", "--older-than", "1ms")
	term.WaitText("Delete 1 of the sessions")
	term.Submit("y")
	term.WaitText("Deleted " + done)
	wantEqual(t, "deleted", p.Run("prune", "--keep", "0", "--unfinished", "--yes", "--json").OK().Get("deleted.#.id").Raw, fmt.Sprintf("[%q]", cancelled))
	wantEqual(t, "sessions", count(), 3)
	wantEqual(t, "the leftover worktree", p.Run("health", "--json").Exits(1).Get(`#(kind=="worktree").session`).Str, unmerged)

	// A second project of the same user has a server too.
	other := api.Project{Root: filepath.Join(p.Root, "other")}
	p.Write(filepath.Join(other.Root, ".pi/teams/keep"), "")
	cmd := p.Command(p.Bin(), "pane", "new", "--hidden", "--", "sh", "-c", "echo $$ > ../pid; exec sleep 600")
	cmd.Dir = other.Root
	p.Spawn(cmd)().OK()
	elsewhere := rig.New(t) // another home folder, which shares the runtime folder
	elsewhere.Run("pane", "new", "--hidden", "--", "sleep", "600").OK()
	pids := []int{p.WaitPID("../pid"), p.ServerPID()}
	extension := p.Run("pi", "install", "--json").OK().Get("path").Str
	state := filepath.Join(p.Home, ".local/state/pimux")
	p.Write(filepath.Join(state, "schedules", "x.json"), "[]")
	p.Run("uninstall").Exits(1, extension, "--yes")
	wantEqual(t, "the server after a refusal", p.ServerPID(), pids[1])
	removal := p.Run("uninstall", "--yes", "--json").OK()
	wantEqual(t, "servers stopped", removal.Get("stopped.#").Int(), 2)
	p.WaitDead(pids...)
	elsewhere.Run("server", "status").OK()
	for _, path := range []string{extension, state, filepath.Join(p.Home, ".config/pimux"), filepath.Join(p.Home, ".local/share/pimux/projects"), other.Log(), p.Project().Log()} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
	wantEqual(t, "the unmerged work", p.Read(wool), "grey\n")
	wantEqual(t, "sessions", count(), 3)

	p.Run("close", unmerged, "--mode", "delete", "--yes").OK()
	wantWords(t, "the findings", p.Run("health").Stdout, unmerged, "Its session is deleted")
}

func TestDoctorRunsPi(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	wantEqual(t, "the smoke run", p.Run("doctor", "--smoke", "--json").OK().Get(`#(name=="smoke").status`).Str, "ok")
	wantRequests(t, p, "", 0)
	p.Write("../broken-pi", "#!/bin/sh\n[ \"$1\" = --version ] && echo 1.11.0 && exit\necho no runtime >&2; exit 3\n")
	if err := os.Chmod(p.Path("../broken-pi"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Configure(fmt.Sprintf("pi = %q", p.Path("../broken-pi")))
	p.Run("doctor", "--smoke").Exits(1, "smoke: the task failed", "no runtime")
}
