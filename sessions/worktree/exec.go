package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// patience bounds one program, so that a hook or a signer that waits for a person cannot hang a task.
	patience = 10 * time.Minute
	// maxOutput bounds what is kept of a program's results, and maxWords of its complaints.
	maxOutput = 256 << 20
	maxWords  = 2000
)

var errLong = errors.New("its output is too long")

// A failure is a program's bad exit, told in the program's own words.
type failure struct {
	code  int
	words string
}

func (f *failure) Error() string { return f.words }
func (f *failure) killed() bool  { return f.code < 0 }

// exec runs a program without a terminal, in git's folder and environment. With errLong it returns
// the start of the output.
func (g git) exec(ctx context.Context, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no result after %v", patience))
	defer cancel()
	stdout, stderr := &head{most: cmp.Or(g.most, maxOutput)}, new(tail)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = g.dir, g.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(g.stdin), stdout, stderr
	if g.keepsOpen != nil {
		cmd.ExtraFiles = []*os.File{g.keepsOpen}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// On SIGTERM git removes its lock files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case stdout.text.Len() > stdout.most:
		err = errLong
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook may leave a program running
		err = nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case exited:
		err = &failure{exit.ExitCode(), cmp.Or(stderr.String(), tail(stdout.text.String()).String(), exit.Error())}
	}
	return stdout.text.String(), err
}

// A head takes output until it has more than most bytes. The program then finds its pipe closed.
type head struct {
	text strings.Builder
	most int
}

func (h *head) Write(p []byte) (int, error) {
	if h.text.Len() > h.most {
		return 0, errLong
	}
	return h.text.Write(p)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append((*t)[max(0, len(*t)-maxWords):], p...)
	return len(p), nil
}

func (t tail) String() string {
	text := string(bytes.TrimSpace(t))
	if len(text) > maxWords {
		text = "…" + text[len(text)-maxWords:]
	}
	return strings.ToValidUTF8(text, "")
}
