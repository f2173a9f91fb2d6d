// Package demo runs pimux on a scratch repository with a scripted model. The lead and the members are real Pi
// processes with real tools; only their words are written in advance.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"pimux/cmd/internal/scratch"
	"pimux/cmd/internal/scripted"
)

//go:embed shop
var shop embed.FS

// wordTime lets a person follow the members as they write.
const wordTime = 55 * time.Millisecond

// Env is set for the pimux that shows the demo, where a detach ends everything.
const Env = "PIMUX_DEMO"

// Watch opens the UI on the demo, and returns the UI's exit code once the person leaves.
func Watch(ctx context.Context) (int, error) {
	code, err := run(ctx, wordTime, "--", request)
	if err == nil && code == 0 {
		fmt.Println("The demo has ended. For real work, run `pimux` in your own repository.")
	}
	return code, err
}

// Print runs the demo's team at full speed through `pimux run`, and returns that command's exit code.
func Print(ctx context.Context, asJSON bool) (int, error) {
	fmt.Fprintln(os.Stderr, "A demo with a scripted model: real Pi processes work in a scratch repository, and nothing is spent.")
	return run(ctx, 0, "run", fmt.Sprint("--json=", asJSON), goal)
}

// run runs this executable with args in a scratch world, and leaves no process or file behind.
func run(ctx context.Context, pace time.Duration, args ...string) (code int, err error) {
	// Caught until the end, so that a second signal cannot cut the cleanup short.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	w, err := scratch.New("shop-api")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if err := furnish(w); err != nil {
		return 0, err
	}
	for name, script := range map[string]scripted.Script{
		scripted.Lead: lead, "architect": play(architect()), "tester": play(tester()),
		"implementer": play(implementer()), "reviewer": play(reviewer()),
	} {
		w.Model.On(name, lifelike(script, pace))
	}

	w.Env = append(w.Env, Env+"=1")
	cmd := w.Command(self, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })()
	_ = cmd.Wait() // it has reported its own error, and the exit code tells

	if err := stopServer(w, self); err != nil {
		return 0, err
	}
	if !cmd.ProcessState.Exited() {
		return 1, nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func stopServer(w *scratch.World, self string) error {
	cmd := w.Command(self, "server", "stop")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a second Ctrl+C
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("stop the scratch project's server: %w: %s", err, out)
	}
	return nil
}

// furnish fills the repository, and passes on what describes the person's terminal.
func furnish(w *scratch.World) error {
	for _, name := range []string{"TERM", "TERMINFO", "TERMINFO_DIRS", "TERM_PROGRAM", "COLORTERM", "NO_COLOR", "TMUX", "LANG", "LC_ALL", "LC_CTYPE", "TZ"} {
		if value, ok := os.LookupEnv(name); ok {
			w.Env = append(w.Env, name+"="+value)
		}
	}
	// An offline Pi warns in every pane about search tools that it cannot download. The script never searches.
	for _, tool := range []string{"fd", "rg"} {
		if _, err := exec.LookPath(tool); err != nil {
			if err := w.WriteFile(filepath.Join(w.PiDir, "bin", tool), ""); err != nil {
				return err
			}
		}
	}
	files, err := fs.Sub(shop, "shop")
	if err != nil {
		return err
	}
	return errors.Join(os.CopyFS(w.Dir, files), w.Commit("Price a cart"))
}

// lifelike gives replies a pace, and token counts that grow with the conversation.
func lifelike(script scripted.Script, pace time.Duration) scripted.Script {
	const bytesPerToken = 4
	return func(r scripted.Request) scripted.Reply {
		reply := script(r)
		reply.Pace, reply.Delay = pace, 10*pace
		reply.Usage = &scripted.Usage{
			Input:  len(r.Body) / bytesPerToken,
			Output: len(fmt.Sprint(reply.Thinking, reply.Text, reply.Calls)) / bytesPerToken,
		}
		return reply
	}
}
