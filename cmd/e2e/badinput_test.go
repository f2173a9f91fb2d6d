package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/sessions/api"
)

func TestBadRequestsStartNothing(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Team("t", "a", "b")
	p.Team("turns")
	p.Member("turns", "a", "max_turns: many")
	p.Team("escape")
	p.Write(".pi/teams/escape/members/x.md", "---\nname: ../x\n---\n")
	p.Team("json", "a")
	p.Write(".pi/teams/json/team.json", "{\n\"description\": \n}")

	start := func(team string, assignments ...rig.Assignment) rig.Result {
		return p.StartWith(rig.StartArgs(team, assignments...))
	}
	start("nope", rig.Assign("a")).Exits(2, `no team "nope"`, "development")
	start("t", rig.Assign("c")).Exits(2, `no member "c"`, "a, b")
	start("t", rig.Assign("../x")).Exits(2, `"../x"`)
	start("t", rig.Assign("a"), rig.Assign("a")).Exits(2, "a has the same task twice")
	start("t", rig.Assign("a", "b"), rig.Assign("b", "a")).Exits(2, "cycle: a → b → a")
	start("t", rig.Assign("a", "a")).Exits(2, "a depends on itself")
	start("t", rig.Assign("a", "b")).Exits(2, `a depends on "b"`)
	start("t", rig.Assignment{Member: "a", Task: " "}).Exits(2, "the task of a is empty")
	start("t", rig.Assignment{Member: "a", Task: strings.Repeat("x", 2<<20)}).Exits(2, "the limit is")
	start("turns", rig.Assign("a")).Exits(2, "turns/members/a.md:3", "max_turns")
	start("escape", rig.Assign("../x")).Exits(2, "escape/members/x.md", `"../x" cannot name a member`)
	start("json", rig.Assign("a")).Exits(2, "json/team.json:3")
	p.RunInput("{\n\"goal\": \"g\",\n\"asignments\": []}", "start", "-").Exits(2, ":3", "asignments")
	p.RunInput("", "start", "-").Exits(2, "empty")
	p.Run("start", "missing.json").Exits(2, "missing.json")
	p.Run("run", "--team", "t", "a goal").Exits(2, "no assignments")
	p.Run("run", " ").Exits(2, "the goal is empty")
	p.Run("run").Exits(2, "GOAL")
	p.Run("stauts").Exits(2, "did you mean")
	p.Run("attach").Exits(2, "`pimux` alone")
	p.Run("merge").Exits(2, "ID is missing", "pimux sessions")
	p.Run("result", "nope").Exits(2, `no session "nope"`)
	p.Run("result", "nope", "--timeout", "soon").Exits(2, "duration")
	p.Run("close", "nope", "--mode", "burn").Exits(2, "park, archive, delete")
	p.Run().Exits(2, "needs a terminal")

	wantEqual(t, "sessions", strings.TrimSpace(p.Run("sessions", "--json").OK().Stdout), "[]")
	wantRequests(t, p, "", 0)
}

func TestMissingOrOldPi(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	old := filepath.Join(p.Root, "old-pi")
	p.Configure(fmt.Sprintf("pi = %q", old))
	p.Run("run", "a goal").Exits(1, "cannot find Pi", "npm install")
	p.Run("doctor").Exits(1, "cannot find Pi")

	p.Write(old+".sh", "#!/bin/sh\necho 1.0.3\n")
	// A file that this process has had open for writing may be busy for exec.
	p.Spawn(p.Command("install", "-m", "755", old+".sh", old))().OK()
	p.Run("run", "a goal").Exits(1, "Pi 1.0.3", "or later")
	wantEqual(t, "sessions", len(p.Run("sessions", "--json").Get("@this").Array()), 0)
}

func TestServerOfAnotherVersion(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Bin()
	if err := api.MakeRuntimeDir(); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", p.Project().Socket())
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var hello api.Hello
			if json.NewDecoder(conn).Decode(&hello) == nil {
				_ = json.NewEncoder(conn).Encode(api.Welcome{Protocol: api.Protocol + 1, PID: os.Getpid()})
			}
			_ = conn.Close()
		}
	}()
	p.Run("status").Exits(1, "another version", "pimux server stop")
}

func TestClientOfAnotherVersion(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Run("pane", "new", "--hidden", "--", "cat").OK()
	conn, err := net.Dial("unix", p.Project().Socket())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := json.NewEncoder(conn).Encode(api.Hello{Protocol: api.Protocol + 1, Stream: api.StreamCommands}); err != nil {
		t.Fatal(err)
	}
	var welcome api.Welcome
	decoder := json.NewDecoder(conn)
	if err := decoder.Decode(&welcome); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "the welcome", welcome, api.Welcome{Protocol: api.Protocol, PID: p.ServerPID()})
	if err := decoder.Decode(&welcome); err == nil {
		t.Error("the server went on talking to a client of another version")
	}
}
