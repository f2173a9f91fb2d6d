package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"pimux/sessions/secret"
	"pimux/teams"
	"pimux/teams/catalog"
)

const (
	// verifyLimit bounds one verify command, so that a test that hangs cannot hold a task all night.
	verifyLimit = 30 * time.Minute
	// outputLimit is how much of the end of a command's output a model is shown.
	outputLimit = 8 << 10
)

// A commandShell runs the user's commands.
type commandShell struct {
	dir string
	env []string
	// keys are hidden in what the commands print.
	keys *secret.Keys
}

// shell runs commands where the member works, marked as its processes.
func (m *member) shell() commandShell {
	// The member may have written what they run, so they count as an agent, as its own shell does.
	return commandShell{m.dir(), append(m.environ(),
		m.server.project.Mark(m.sess.ID, m.name), "PI_SESSION_ID="+cmp.Or(m.join.Session, m.id)), m.server.keys}
}

// run ends the command, with all that it has started, at the limit.
func (sh commandShell) run(ctx context.Context, limit time.Duration, in io.Reader, out io.Writer, argv ...string) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	hidden := sh.keys.Writer(out)
	defer hidden.Close()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = sh.dir, sh.env, in, hidden, hidden, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left something running
		return nil
	} else if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it was ended after %s", limit)
	}
	return err
}

// output runs a command, and returns the end of what it printed.
func (sh commandShell) output(ctx context.Context, limit time.Duration, argv ...string) (string, error) {
	var output tail
	err := sh.run(ctx, limit, nil, &output, argv...)
	return strings.ToValidUTF8(string(output), ""), err
}

func (sh commandShell) before(ctx context.Context, root string, program teams.Program, trusted func(string, []byte) bool) (string, error) {
	argv := append([]string{filepath.Join(root, program.Argv[0])}, program.Argv[1:]...)
	scripts, _ := catalog.ProjectScripts(root) // one that cannot be read is not trusted
	if text, ok := scripts[argv[0]]; !ok && !program.Optional {
		return "", fmt.Errorf("%s is not a file of at most 1 MiB that one of your workflows names", argv[0])
	} else if !ok {
		return "", nil
	} else if !trusted(argv[0], text) {
		return "", untrusted(argv[0])
	}
	output, err := sh.output(ctx, time.Duration(program.TimeoutMS)*time.Millisecond, argv...)
	if err != nil && !program.Optional {
		return "", fmt.Errorf("%s failed (%w): %s", program.Argv[0], err, output)
	}
	return fmt.Sprintf("Output of %s:\n\n%s", program.Argv[0], output), nil
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-outputLimit):]
	return len(p), nil
}
