// Package rig drives the built pimux binary as a user does, for end-to-end tests and benchmarks: real Pi, git and tmux
// from PATH, in a scratch project with a scripted model. A helper that cannot do its job fails the test.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"pimux/cmd/internal/scratch"
	"pimux/cmd/internal/scripted"
)

// Patience bounds every wait. It is long because it only matters when a test fails.
const Patience = 60 * time.Second

// T is the part of testing.TB that the rig needs.
type T interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Project is one test's world. Projects share nothing, so their tests may run in parallel.
type Project struct {
	*scratch.World
	t       T
	usedBin atomic.Bool
}

// New makes a project. When the test ends its server is stopped and its files are removed, a data race in any pimux
// process fails the test, and a failed test logs the screens, the model's requests and the server's log.
func New(t T) *Project {
	t.Helper()
	if _, err := exec.LookPath("pi"); err != nil {
		t.Fatalf("these tests run real Pi, which `make test` installs: %v", err)
	}
	p := &Project{t: t}
	checkout, err := Checkout()
	p.must(err)
	p.World, err = scratch.New("project")
	p.must(err)
	p.Setenv("PATH", binDir(checkout)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	p.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+filepath.Join(p.Root, "race"))
	t.Cleanup(p.cleanUp)
	if format := os.Getenv("PIMUX_FORMAT"); format != "" {
		p.Format(scripted.Format(format))
	}
	return p
}

// Bin returns the path of the pimux binary, which is built once per run.
func (p *Project) Bin() string {
	p.t.Helper()
	bin, err := build()
	p.must(err)
	p.usedBin.Store(true)
	return bin
}

// Setenv sets a variable for the commands and terminals started from now on.
func (p *Project) Setenv(name, value string) { p.Env = append(slices.Clip(p.Env), name+"="+value) }

// WaitFor polls until done reports true. What names the condition in the failure.
func (p *Project) WaitFor(what string, done func() bool) {
	p.t.Helper()
	if !eventually(done) {
		p.t.Fatalf("waited %v for %s", Patience, what)
	}
}

// WaitRequest waits for the nth request, from 1, that matches a name as scripted.Model.On takes it.
func (p *Project) WaitRequest(name string, n int) scripted.Request {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf("model request %d of %s", n, name), func() bool { return len(p.Model.Requests(name)) >= n })
	return p.Model.Requests(name)[n-1]
}

// ServerPID returns the process id of the project's server, or 0 when none runs.
func (p *Project) ServerPID() int {
	p.t.Helper()
	return int(p.Run("server", "status", "--json").Get("pid").Int())
}

// Alive reports whether a process runs. One that has ended but was not yet reaped does not.
func Alive(pid int) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}

func eventually(done func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func (p *Project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v", err)
	}
}

func (p *Project) cleanUp() {
	if p.usedBin.Load() {
		p.stopServer()
	}
	races, _ := filepath.Glob(filepath.Join(p.Root, "race.*"))
	for _, report := range races {
		p.t.Errorf("data race in pimux:\n%s", p.Read(report))
	}
	if p.t.Failed() {
		p.logEvidence()
	}
	// A Pi that was hung up on may write a last file while the folder goes.
	var err error
	if !eventually(func() bool { err = p.Close(); return err == nil }) {
		p.t.Errorf("remove the project: %v", err)
	}
}

func (p *Project) stopServer() {
	pid := p.ServerPID()
	if pid == 0 {
		return
	}
	stop := p.Run("server", "stop")
	if !eventually(func() bool { return !Alive(pid) }) {
		p.t.Errorf("the server outlived %v", stop)
		p.must(syscall.Kill(pid, syscall.SIGKILL))
	}
}

func (p *Project) logEvidence() {
	var requests strings.Builder
	for _, r := range p.Model.Requests("") {
		fmt.Fprintf(&requests, "%s %s, after %s: %.300q\n", r.Arrived.Format("15:04:05.000"), r.Who(), r.Last().Role, r.Last().Text)
	}
	p.t.Logf("model requests:\n%s", tail(requests.String()))
	p.t.Logf("server log:\n%s", tail(p.Read(p.Project().Log())))
}

func tail(text string) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-60):], "\n")
}
