package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"pimux/sessions/host"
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
	stdout, stderr := &head{most: cmp.Or(g.most, maxOutput)}, &host.Tail{Size: maxWords}
	err := g.host.Run(ctx, host.Command{
		Argv: append([]string{name}, args...), Dir: g.dir, Env: g.env,
		Stdin: strings.NewReader(g.stdin), Stdout: stdout, Stderr: stderr, Limit: patience, Lock: g.keepsOpen,
	})
	output := stdout.text.String()
	if len(output) > stdout.most {
		return output, errLong
	}
	if exit, ok := errors.AsType[*host.ExitError](err); ok {
		if stderr.String() == "" {
			_, _ = io.WriteString(stderr, output) // a Tail takes everything
		}
		err = &failure{exit.Code, cmp.Or(stderr.String(), exit.Error())}
	}
	return output, err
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
