package rig

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 after a signal

	args []string
	t    T
}

// Run runs pimux in the project, whatever its exit code.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return p.RunInput("", args...)
}

// RunInput is Run with text on standard input.
func (p *Project) RunInput(input string, args ...string) Result {
	p.t.Helper()
	cmd := p.Command(p.Bin(), args...)
	cmd.Stdin = strings.NewReader(input)
	return p.Spawn(cmd)()
}

// Git runs git in the project, which must succeed, and returns its trimmed output.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	return strings.TrimSpace(p.Spawn(p.Command("git", args...))().OK().Stdout)
}

// Spawn starts a command made by Command, and returns the function that waits for its end.
func (p *Project) Spawn(cmd *exec.Cmd) (wait func() Result) {
	p.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	p.must(cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // the exit code tells
	}()
	kill := func() {
		_ = cmd.Process.Kill() // it has usually ended
		<-ended
	}
	p.t.Cleanup(kill)
	return func() Result {
		p.t.Helper()
		select {
		case <-ended:
		case <-time.After(Patience):
			kill()
			p.t.Fatalf("waited %v for %q\nstdout: %s\nstderr: %s", Patience, cmd.Args, &stdout, &stderr)
		}
		return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), cmd.Args, p.t}
	}
}

func (r Result) String() string {
	return fmt.Sprintf("%q: exit %d\nstdout: %s\nstderr: %s", r.args, r.Code, r.Stdout, r.Stderr)
}

// OK fails the test unless the command succeeded.
func (r Result) OK() Result {
	r.t.Helper()
	return r.Exits(0)
}

// Exits fails the test unless the command ended with code and wrote each of words to standard error.
func (r Result) Exits(code int, words ...string) Result {
	r.t.Helper()
	if r.Code != code || !containsAll(r.Stderr, words) {
		r.t.Fatalf("want exit %d with %q on stderr, got %v", code, words, r)
	}
	return r
}

// Get reads a gjson path from the output.
func (r Result) Get(path string) gjson.Result { return gjson.Get(r.Stdout, path) }

// Decode reads the output as JSON into v.
func (r Result) Decode(v any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), v); err != nil {
		r.t.Fatalf("%v in the output of %v", err, r)
	}
}

func containsAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
