package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pimux/cmd/internal/scratch"
	"pimux/cmd/internal/scripted"
)

// smokeLimit allows for Pi's first start on a slow machine.
const smokeLimit = 90 * time.Second

// Smoke has the Pi at a path do one task in a scratch world: run a shell command, and finish.
func Smoke(ctx context.Context, pi string) (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	w, err := scratch.New("smoke")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopServer(w, self), w.Close()) }()
	w.Model.On("smoke", scripted.Steps(scripted.Bash("echo ran > proof"), scripted.Finish("ran")))
	team := filepath.Join(".pi", "teams", "smoke")
	if err := errors.Join(
		w.Command(self, "config", "set", "pi", pi).Run(),
		w.WriteFile(filepath.Join(team, "team.json"), `{"assignments": [{"member": "smoke", "task": "Run a command."}]}`),
		w.WriteFile(filepath.Join(team, "members", "smoke.md"), "---\nname: smoke\n---\nYou check that Pi works.\n"),
	); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, smokeLimit)
	defer cancel()
	cmd := w.Command(self, "run", "--json", "--team", "smoke", "Check that Pi works.")
	var problem strings.Builder
	cmd.Stderr = &problem
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	failure := cmd.Wait()
	if ctx.Err() != nil {
		return fmt.Errorf("the task did not end within %s, or the check was stopped", smokeLimit)
	} else if failure != nil {
		return fmt.Errorf("the task failed: %s", strings.TrimPrefix(strings.TrimSpace(problem.String()), "pimux: "))
	}
	if _, err := os.Stat(w.Path("proof")); err != nil {
		return errors.New("the task ended, but Pi's bash tool did not run its command")
	}
	return nil
}
