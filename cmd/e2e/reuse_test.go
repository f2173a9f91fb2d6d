package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestContinueThenParkArchiveAndDelete(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	keepPis(p)
	p.Team("t", "a")
	id := p.Start("t", rig.Assign("a"))
	p.Wait(id).OK()
	pi := p.WaitIdle(id + "/a")
	p.Run("close", id, "--mode", "park").OK()
	wantEqual(t, "the parked Pi lives", rig.Alive(pi), false)
	p.Run("server", "stop").OK()

	// Two terminals at once start two servers, of which one may write.
	var waits []func() rig.Result
	for _, task := range []string{"from the left", "from the right"} {
		p.Write(task, p.JSON(map[string]any{"assignments": []rig.Assignment{{Member: "a", Task: task}}}))
		waits = append(waits, p.Spawn(p.Command(p.Bin(), "continue", id, task)))
	}
	for _, wait := range waits {
		wait().OK()
	}
	wantTasks(t, p.Status(id), "completed: a=completed a.2=completed a.3=completed")
	wantEqual(t, "earlier replies", p.WaitRequest("a", 3).Turn, 2)
	transcript := p.Transcript(id, "a")
	wantOnce(t, transcript, "from the left")
	wantOnce(t, transcript, "from the right")
	for i := 2; i < len(transcript); i++ {
		wantEqual(t, "the parent of an entry", transcript[i].Get("parentId").Str, transcript[i-1].Get("id").Str)
	}

	p.Run("close", id, "--mode", "archive").OK()
	p.Continue(id, rig.Assign("a")).Exits(1, "archived")
	p.Run("steer", id, "a", "hello").Exits(1, "archived")
	p.Run("close", id, "--mode", "park").Exits(1, "archived")
	wantWords(t, "the result", p.Run("result", id).OK().Stdout, "archived", "a is done")

	p.Run("close", id, "--mode", "delete").Exits(1, "--yes")
	term := p.Attach("close", id, "--mode", "delete")
	term.WaitText("for good?")
	term.Submit("n")
	wantEqual(t, "the exit code after a no", term.WaitExit(), 1)
	wantEqual(t, "the transcript's length", len(p.Transcript(id, "a")), len(transcript))
	p.Run("close", id, "--mode", "delete", "--yes").OK()
	if _, err := os.Stat(p.SessionFile(id, "")); !os.IsNotExist(err) {
		t.Errorf("the folder of a deleted session: %v", err)
	}
	p.Run("status", id).Exits(2, "no session")
}

func TestUnsavedAndEphemeralSessions(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	p.Model.On("a", scripted.Steps(scripted.Finish("zebra summary")))
	args := rig.StartArgs("t", rig.Assign("a"))
	args["goal"], args["save"] = "zebra goal", false
	id := p.StartWith(args).OK().Session().ID
	wantEqual(t, "the summary", p.Wait(id).OK().Session().Task("a").Summary, "zebra summary")
	p.Continue(id, rig.Assign("a")).Exits(1, "save: false")
	p.Run("steer", id, "a", "zebra steer").Exits(1, "save: false")
	p.Run("server", "stop").OK()
	wantNoWords(t, "the server's log", p.Read(p.Project().Log()), "zebra")
	err := filepath.WalkDir(p.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (strings.Contains(path, id) || entry.Type().IsRegular() && strings.Contains(p.Read(path), "zebra")) {
			t.Errorf("%s holds some of the unsaved session", path)
		}
		return err
	})
	wantEqual(t, "the error", err, nil)
	p.Run("status", id).Exits(2, "no session")

	args["save"], args["ephemeral"] = true, true
	id = p.StartWith(args).OK().Session().ID
	p.Wait(id).OK()
	wantOnce(t, p.Transcript(id, "a"), "zebra goal")
	p.Continue(id, rig.Assign("a")).Exits(1, "ephemeral")
	info, err := os.Stat(p.SessionFile(id, ""))
	if err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the session's folder is not private: %v, %v", info, err)
	}
}

func TestForeignAndDamagedSessionsStayAsTheyAre(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a")
	const state, journal = `{"id": "theirs", "status": "running"}`, "not a record\n"
	p.Write(p.SessionFile("theirs", "state.json"), state)
	p.Write(p.SessionFile("damaged", "journal.ndjson"), journal)
	wantWords(t, "the listing", p.Run("sessions").OK().Stdout, "another tool", "line 1 is damaged")
	p.Run("resume", "theirs").Exits(1, "another tool")
	p.Run("close", "theirs", "--mode", "delete", "--yes").Exits(1, "another tool")
	p.Continue("damaged", rig.Assign("a")).Exits(1, "journal.ndjson", "line 1")
	wantEqual(t, "the files", p.Read(p.SessionFile("theirs", "state.json"))+p.Read(p.SessionFile("damaged", "journal.ndjson")), state+journal)
	p.Run("close", "damaged", "--mode", "delete", "--yes").OK()
}
