package rig

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Configure writes the user's config.toml.
func (p *Project) Configure(lines ...string) {
	p.t.Helper()
	p.Write(filepath.Join(p.Home, ".config", "pimux", "config.toml"), strings.Join(lines, "\n")+"\n")
}

// PiSettings adds to the user's settings of Pi.
func (p *Project) PiSettings(more map[string]any) {
	p.t.Helper()
	path, settings := filepath.Join(p.PiDir, "settings.json"), map[string]any{}
	p.must(json.Unmarshal([]byte(p.Read(path)), &settings))
	maps.Copy(settings, more)
	p.Write(path, p.JSON(settings))
}

// JSON returns the JSON text of a value.
func (p *Project) JSON(value any) string {
	p.t.Helper()
	data, err := json.Marshal(value)
	p.must(err)
	return string(data)
}

// Continue runs `pimux continue ID - --json`, which waits for the session's end.
func (p *Project) Continue(id string, assignments ...Assignment) Result {
	p.t.Helper()
	return p.RunInput(p.JSON(map[string]any{"assignments": assignments}), "continue", id, "-", "--json")
}

// Wait runs `pimux result ID --wait --json`.
func (p *Project) Wait(id string) Result {
	p.t.Helper()
	return p.Run("result", id, "--wait", "--json")
}

// Kill ends a process with SIGKILL, and waits until it is gone.
func (p *Project) Kill(pid int) {
	p.t.Helper()
	if pid <= 0 {
		p.t.Fatalf("there is no process to kill")
	}
	p.must(syscall.Kill(pid, syscall.SIGKILL))
	p.WaitDead(pid)
}

// WaitDead waits until none of the processes runs.
func (p *Project) WaitDead(pids ...int) {
	p.t.Helper()
	for _, pid := range pids {
		p.WaitFor("the end of process "+strconv.Itoa(pid), func() bool { return !Alive(pid) })
	}
}

// WaitPID waits until a file holds a process id, and returns it.
func (p *Project) WaitPID(name string) (pid int) {
	p.t.Helper()
	p.WaitFor("a process id in "+name, func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(p.Read(name)))
		return pid > 0
	})
	return pid
}
