package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"pimux/sessions"
	"pimux/sessions/reserve"
	"pimux/sessions/worktree"
	"pimux/teams"
	"pimux/teams/graph"
)

// This file holds the slow work before and after a task: git, and the user's commands.

const (
	// verifyLimit bounds one verify command, so that a test that hangs cannot hold a task all night.
	verifyLimit = 30 * time.Minute
	// outputLimit is how much of the end of a command's output a model is shown.
	outputLimit = 8 << 10
)

// A chore is slow work for a member, done beside the loop. A member has one at a time.
type chore struct {
	name   string
	run    string // the run that it is for, if any
	cancel context.CancelFunc
}

// startChore runs work, and then on the loop what that returns, unless the chore was cancelled.
func (m *member) startChore(name string, work func(context.Context) func()) {
	ctx, cancel := context.WithCancel(m.server.ctx)
	m.chore, m.litter = &chore{name, m.currentRun(), cancel}, true
	m.server.chores++
	m.server.touch()
	go func() {
		defer cancel()
		then := work(ctx)
		m.server.post(func() {
			m.server.chores--
			m.server.touch()
			wanted := ctx.Err() == nil && (m.chore.run == "" || m.chore.run == m.currentRun())
			if m.chore, m.sess.dirty = nil, true; wanted {
				then()
			}
		})
	}()
}

// worktrees returns the session's worktrees. What they run is marked as the member's, so that it
// does not outlive a cancel or a crash.
func (m *member) worktrees() *worktree.Set {
	s, sess := m.server, m.sess
	options := s.settings.Worktree
	options.Env = append(slices.Clone(sess.launch.env), s.project.Mark(sess.ID, m.name))
	return worktree.Open(s.project.Root, sess.ID, sess.Base, options)
}

func (m *member) dir() string {
	if !m.sess.Isolated(m.name) {
		return m.server.project.Root
	}
	return m.worktrees().Dir(m.name)
}

func (m *member) place() reserve.Place {
	place := reserve.Place{Dir: m.dir(), Home: getenv(m.sess.launch.env, "HOME")}
	if m.sess.Isolated(m.name) {
		place.Alias = "/\x00" + m.sess.ID
	}
	return place
}

// mayEdit says why a member must not change a file, or returns "".
func (m *member) mayEdit(file reserve.Pattern) string {
	if !m.onTask() {
		return sessions.ErrNoTask.Error()
	}
	if rel, err := filepath.Rel(m.server.project.Root, file.Path); m.sess.Isolated(m.name) && filepath.IsAbs(file.Text) && err == nil && filepath.IsLocal(rel) {
		return fmt.Sprintf("%s is in the user's checkout. Your copy is %s.", file.Path, filepath.Join(m.dir(), rel))
	}
	m.touch()
	return ""
}

func (m *member) touch() {
	m.sess.Touch(m.name)
	_ = m.server.commit(m.sess) // the session shows the problem
}

// ensureFolder makes the worktree for a Pi that starts without a task to prepare.
func (m *member) ensureFolder(then func()) {
	if !m.sess.Isolated(m.name) {
		then()
		return
	}
	trees := m.worktrees()
	m.startChore("preparing its worktree", func(ctx context.Context) func() {
		if err := trees.Ensure(ctx, m.name); err != nil {
			return func() { m.unusable = err.Error() } // its task tries again, and reports it
		}
		return then
	})
}

// prepare brings the member's folder to where its task starts from, and reports whether that is done.
func (m *member) prepare(t *graph.Task) bool {
	sess, run := m.sess, m.currentRun()
	program, hasProgram := sess.Rules.Before[t.ID]
	if m.prepared == run || !sess.Isolated(m.name) && !hasProgram {
		m.prepared = run
		return true
	}
	if m.chore != nil || sess.sweeps > 0 || m.alive && m.report.Running {
		return false
	}
	id, trees, shell, isolated := t.ID, m.worktrees(), m.shell(), sess.Isolated(m.name)
	root, trusted, commits := m.server.project.Root, m.server.settings.Trusted, upstreamCommits(sess, t)
	m.startChore("preparing", func(ctx context.Context) func() {
		var prepared worktree.Prepared
		var err error
		if isolated {
			prepared, err = trees.Prepare(ctx, m.name, id, commits)
		}
		note := prepared.Note()
		if err == nil && hasProgram {
			var output string
			output, err = shell.before(ctx, root, program, trusted)
			note = strings.TrimSpace(note + "\n\n" + output)
		}
		return func() {
			if err != nil {
				sess.Fail(m.name, err.Error(), time.Now())
				return
			}
			if m.prepared = run; note != "" {
				sess.Inform(m.name, note, time.Now())
			}
			if prepared.Reload {
				m.stop()
			}
		}
	})
	return false
}

// upstreamCommits lists the work of all that a task depends on. Its direct dependencies are not
// enough: one further up may have been revised since, or have been passed on by a task that never ran.
func upstreamCommits(sess *session, t *graph.Task) (commits []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(t.DependsOn); len(queue) > 0; queue = queue[1:] {
		if dep := sess.Graph.Get(queue[0]); !seen[dep.ID] {
			seen[dep.ID], commits, queue = true, append(commits, dep.Commit), append(queue, dep.DependsOn...)
		}
	}
	return commits
}

// beforeShell returns what to do, beside the loop, before a member's shell command. In a shared
// checkout the first one of a task notes how the tree was, to tell later whether anything changed.
func (m *member) beforeShell() func(context.Context) {
	m.touch()
	t := m.sess.Graph.Active(m.name)
	if t == nil || m.sess.Isolated(m.name) || m.edited || m.shelled || !m.sess.Writes(t) {
		return nil
	}
	m.shelled = true
	dir := m.dir()
	return func(ctx context.Context) {
		before, _ := worktree.Fingerprint(ctx, dir) // outside git there is none, and nothing is flagged
		m.server.post(func() { m.fingerprint = before })
	}
}

// examine finds out for itself what a task that is Closing has done.
func (m *member) examine(t *graph.Task) {
	sess := m.sess
	commands, before := sess.VerifyCommands(t), m.fingerprint
	fresh := t.TouchedIn == 0 || t.TouchedIn == t.Starts // else it may have done its work in an earlier run
	found := sessions.Findings{Unchanged: !m.edited && fresh && (!m.shelled || before != ""), Feedback: m.feedback}
	m.feedback = ""
	compare := found.Unchanged && m.shelled
	conclude := func() { sess.Examined(m.name, found, m.server.settings.Limits, time.Now()) }
	if !sess.Isolated(m.name) && len(commands) == 0 && !compare || found.Feedback != "" {
		conclude()
		return
	}
	trees, shell, isolated, first := m.worktrees(), m.shell(), sess.Isolated(m.name), fresh && t.Commit == ""
	message := fmt.Sprintf("%s: %s", t.ID, sessions.Clip(sessions.OneLine(t.Progress.Report.Summary), 200))
	m.startChore(cmp.Or(strings.Join(commands, "; "), "committing"), func(ctx context.Context) func() {
		if isolated {
			committed, err := trees.Commit(ctx, m.name, message)
			if _, marked := errors.AsType[*worktree.ConflictError](err); marked {
				found.Feedback = err.Error()
			} else if err != nil {
				found.Error = err.Error()
			}
			if found.Commit, found.Unchanged = committed.Commit, !committed.Changed && first; err != nil {
				return conclude
			}
		} else if compare {
			after, _ := worktree.Fingerprint(ctx, shell.dir)
			found.Unchanged = after == before
		}
		for _, command := range commands {
			if output, err := shell.run(ctx, verifyLimit, "sh", "-c", command); err != nil {
				found.Feedback = fmt.Sprintf("pimux ran `%s`, and it failed (%v):\n\n%s", command, err, output)
				break
			}
			found.Verified = append(found.Verified, command)
		}
		return func() {
			for _, command := range found.Verified {
				m.note(sessions.EventTest, command+" (verified by pimux)")
			}
			conclude()
		}
	})
}

// A commandShell runs the user's commands where a member works, marked as the member's processes.
type commandShell struct {
	dir string
	env []string
}

func (m *member) shell() commandShell {
	// The member may have written what they run, so they count as an agent, as its own shell does.
	return commandShell{m.dir(), append(slices.Clone(m.sess.launch.env),
		m.server.project.Mark(m.sess.ID, m.name), "PI_SESSION_ID="+cmp.Or(m.join.Session, m.id))}
}

func (sh commandShell) run(ctx context.Context, limit time.Duration, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var output tail
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = sh.dir, sh.env, &output, &output, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no end after %s", limit)
	} else if errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left something running
		err = nil
	}
	return strings.ToValidUTF8(string(output), ""), err
}

func (sh commandShell) before(ctx context.Context, root string, program teams.Program, trusted func(string, []byte) bool) (string, error) {
	argv := append([]string{filepath.Join(root, program.Argv[0])}, program.Argv[1:]...)
	scripts, _ := teams.ProjectScripts(root) // one that cannot be read is not trusted
	if text, ok := scripts[argv[0]]; !ok && !program.Optional {
		return "", fmt.Errorf("%s is not a file of at most 1 MiB that one of your workflows names", argv[0])
	} else if !ok {
		return "", nil
	} else if !trusted(argv[0], text) {
		return "", untrusted(argv[0])
	}
	output, err := sh.run(ctx, time.Duration(program.TimeoutMS)*time.Millisecond, argv...)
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
