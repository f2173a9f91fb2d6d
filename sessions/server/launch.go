package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/store"
	"pimux/teams/catalog"
)

// A program is an agent's process, about to start.
type program struct {
	argv, env []string
	dir       string
	// blank says that a member's transcript is empty.
	blank bool
	// with is the Pi that it runs, or that it takes its files from.
	with pi.Launcher
}

// launch returns the work of running an agent's process, which lasts until that has ended.
func (r *runner) launch(tx *Tx, a *agent.Agent) Work {
	wanted, end := context.WithCancel(context.Background())
	r.processes[a] = end
	if a.Phase == agent.Stopping { // taken back in the same transaction
		return func(context.Context) func(*Tx) { return r.exited(a, "", agent.Exited{}) }
	}
	project, plan, token := tx.fleet.project, planProgram(tx, a), r.links.issue(a)
	return func(context.Context) func(*Tx) {
		p, err := plan()
		if err == nil {
			err = r.repair(p.with)
		}
		if err != nil {
			return r.exited(a, token, agent.Exited{Error: err.Error()})
		}
		exits := make(chan panes.Exit, 1)
		env := slices.Concat(p.env, []string{project.PaneEntry(a.ID), api.EnvSocket + "=" + project.Socket(), api.EnvToken + "=" + token})
		pane, err := r.hub.Start(panes.Spec{
			ID: a.ID, Argv: p.argv, Env: env, Dir: p.dir,
			Finishing: pi.ConfigOf(p.argv, env, p.dir).SavingLogin, OnExit: func(exit panes.Exit) { exits <- exit },
		})
		if err != nil {
			return r.exited(a, token, agent.Exited{Error: fmt.Sprintf("cannot start %s: %v", p.argv[0], err)})
		}
		r.loop.Post(func(tx *Tx) { tx.Step(a, agent.Launched{PID: pane.PID(), Blank: p.blank}) })
		defer context.AfterFunc(wanted, pane.Stop)()
		exit := <-exits
		words := lastWords(r.keys.HideError(pane.Text()))
		return r.exited(a, token, agent.Exited{How: exit.String(), Words: words, Locked: strings.Contains(words, pi.Locked)})
	}
}

func (r *runner) exited(a *agent.Agent, token string, event agent.Exited) func(*Tx) {
	return func(tx *Tx) {
		cancel(r.processes, a)
		r.links.revoke(token)
		tx.Step(a, event)
	}
}

// planProgram takes from the fleet all that a launch needs. The function that it returns reads the disk.
func planProgram(tx *Tx, a *agent.Agent) func() (program, error) {
	project := tx.fleet.project
	if l := a.Lead(); l != nil {
		with, file, owner, args := tx.fleet.leadLauncher, l.File, l.Owner, l.Args
		return func() (program, error) {
			file = store.Conversation(file)
			if _, err := os.Stat(file); err != nil {
				file = "" // Pi writes a session only once it has a message
			}
			return program{argv: with.Lead(file, owner, args), env: append(slices.Clip(with.Env), project.Mark(api.LeadPane)), dir: project.Root, with: with.Launcher}, nil
		}
	}
	sess, place := tx.SessionOf(a), tx.Workplace(a)
	with := sess.Launcher
	if a.Script() != nil {
		return func() (program, error) {
			return program{argv: with.Script(), env: place.Environ(), dir: place.Dir(), with: with.Launcher}, nil
		}
	}
	def, journal, inherited := a.Member().Def, sess.journal, tx.MemberArgs(sess.Owner)
	def.Model = cmp.Or(def.Model, sess.ModelToRestore(a.Name))
	fork := sess.Member(a.Name).Fork
	var ours []string
	for _, c := range tx.MemberCommands(a.Member()) {
		ours = append(ours, c.Tool)
	}
	return func() (p program, err error) {
		p = program{dir: place.Dir(), env: place.Environ(), with: with.Launcher}
		if _, err := os.Stat(p.dir); err != nil {
			return p, fmt.Errorf("the working folder is missing; restore it, then resume: %w", err)
		}
		if def.Worktree && place.Trees == nil {
			return p, fmt.Errorf("the file of %s keeps it out of the user's checkout, and it has no worktree: start a session with --worktree", def.Name)
		}
		def.Extensions, err = catalog.TrustedExtensions(project.Root, def.Extensions)
		if err != nil {
			return p, err
		}
		var transcript string
		if journal != nil {
			transcript, err = journal.PrepareTranscript(def.Name, p.dir)
			info, statErr := os.Stat(transcript)
			p.blank = statErr == nil && info.Size() == 0
		}
		if p.blank && fork.File != "" {
			err = store.Fork(transcript, p.dir, fork)
		}
		p.argv = with.Member(def, transcript, ours, pi.InWorktree(inherited(), p.env, project.Root, p.dir))
		return p, err
	}
}

// MemberCommands returns the commands that a member's Pi has as tools.
func (tx *Tx) MemberCommands(m *agent.Member) []*api.Command {
	return slices.DeleteFunc(api.MemberCommands(m.Def), func(c *api.Command) bool {
		return c == api.Message.Command && tx.Settings().Limits.Messages == 0
	})
}

// MemberArgs gives the arguments that members get from the lead. The answer to Pi's trust question
// is among them only if the user gave one: a project may gain something to trust after the lead started.
func (tx *Tx) MemberArgs(owner string) func() []string {
	l, root := tx.LeadFor(owner), tx.fleet.project.Root
	args, join := l.Args, l.Join
	return func() []string {
		inherited := append(pi.Inherited(args, root), pi.Inherited(join.Args, join.Dir)...)
		switch {
		case join.Dir != root: // it has not joined, or has resumed another folder's session
		case !join.Trusted:
			inherited = append(inherited, "--no-approve")
		case join.Asked:
			inherited = append(inherited, "--approve")
		}
		return inherited
	}
}

// lastWords is the end of what a Pi printed, without a stack's frames. One that fails to start says
// why there, and nowhere else.
func lastWords(screen string) string {
	var lines []string
	for line := range strings.Lines(screen) {
		frame := strings.HasPrefix(line, "    at ") || strings.Contains(line, ": 0x")
		if words := strings.TrimSpace(line); words != "" && !frame {
			lines = append(lines, sessions.Clip(words, 300))
		}
	}
	lines = lines[max(0, len(lines)-8):]
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error: ") }); i >= 0 {
		lines = lines[i:] // Node prints source or statistics first
	}
	return strings.Join(lines, "\n")
}
