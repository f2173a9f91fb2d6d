package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// Ensure makes the member's worktree unless it is there. After a cleanup it comes back at the same
// path, with the member's earlier work.
func (s *Set) Ensure(ctx context.Context, member string) error {
	defer lock(s.top(member))()
	_, err := s.ensure(ctx, member)
	return err
}

func (s *Set) ensure(ctx context.Context, member string) (*record, error) {
	r, err := s.load(member)
	if err != nil {
		return nil, err
	}
	if err := s.installGit(ctx); err != nil {
		return nil, err
	}
	if r.Stage == checkingOut || !s.present(member) {
		r.Lost = cmp.Or(s.lost(ctx, member, r), r.Lost)
		if err := s.checkOut(ctx, member, r); err != nil {
			return nil, fmt.Errorf("cannot make the worktree %s: %w", s.top(member), err)
		}
	}
	if r.Stage == settingUp {
		if err := s.setUp(ctx, member, r); err != nil {
			return nil, fmt.Errorf("cannot set up the worktree %s: %w", s.Dir(member), err)
		}
	}
	// The project's subfolder need not hold a tracked file.
	return r, os.MkdirAll(s.Dir(member), 0o777)
}

func (s *Set) present(member string) bool { return exists(filepath.Join(s.top(member), ".git")) }

// Lost says what went with the member's worktree, as its next Prepare will. It is empty if nothing did.
func (s *Set) Lost(ctx context.Context, member string) string {
	r, err := s.load(member)
	if err != nil {
		return "" // Prepare reports it
	}
	return cmp.Or(s.lost(ctx, member, r), r.Lost)
}

// lost says what went with a worktree in which a task had begun, if somebody other than pimux has removed it.
func (s *Set) lost(ctx context.Context, member string, r *record) string {
	if r.Stage != "" || r.Tip != "" || s.present(member) {
		return ""
	}
	// If the session's whole folder was removed, the record went too, and only the branch tells.
	if r.Task == "" && (len(r.Spans) > 0 || s.repo.commit(ctx, s.ref(member)) == "") {
		return ""
	}
	return fmt.Sprintf("The worktree of %s was removed: every change there since commit %.12s is gone. It starts again from that commit, in %s.",
		member, s.tip(ctx, member, r), s.top(member))
}

func (s *Set) checkOut(ctx context.Context, member string, r *record) error {
	top := s.top(member)
	if r.Stage == checkingOut {
		// Nobody has worked in a checkout that was cut short.
		if err := os.RemoveAll(top); err != nil {
			return err
		}
	} else if entries, _ := os.ReadDir(top); len(entries) > 0 {
		return fmt.Errorf("it holds files, such as %s, and is no worktree: move them away", entries[0].Name())
	}
	r.Stage = checkingOut
	if err := s.save(member, r); err != nil {
		return err
	}
	if err := renameio.WriteFile(filepath.Join(s.dir, projectFile), []byte(s.root), 0o600); err != nil {
		return err
	}
	if err := s.register(ctx, member, r); err != nil {
		return err
	}
	if err := s.git(member).do(ctx, "reset", "-q", "--hard"); err != nil {
		return err
	}
	r.Stage, r.Given, r.Tip, r.Conflicts = settingUp, nil, "", nil
	return s.save(member, r)
}

// register adds an empty worktree. Git fails when it meets another one half added, hence the lock.
func (s *Set) register(ctx context.Context, member string, r *record) error {
	defer lock(s.repo.dir)()
	if s.repo.commit(ctx, s.ref(member)) == "" {
		start := s.tip(ctx, member, r)
		if start != r.Tip {
			s.rewind(ctx, r, start)
			if err := s.keep(ctx, member, start); err != nil {
				return err
			}
		}
		if err := s.repo.do(ctx, "update-ref", s.ref(member), start, ""); err != nil {
			return err
		}
	}
	// Forcing twice replaces git's entry for a folder that is gone, even a locked one.
	return s.repo.do(ctx, "worktree", "add", "-q", "-f", "-f", "--no-checkout", s.top(member), s.Branch(member))
}

// rewind makes a record fit a branch that begins, or begins again, at start.
func (s *Set) rewind(ctx context.Context, r *record, start string) {
	lacks := func(commit string) bool { return !s.repo.contains(ctx, start, commit) }
	r.Spans = slices.DeleteFunc(r.Spans, func(sp span) bool { return slices.ContainsFunc(sp.From, lacks) })
	if len(r.Spans) == 0 {
		r.Spans = []span{{From: []string{start}}}
	}
	r.Spans[len(r.Spans)-1].To = ""
	r.Start, r.Last, r.Seen, r.Pending = []string{start}, start, start, nil
}

func (s *Set) setUp(ctx context.Context, member string, r *record) error {
	if err := seed(s.root, s.Dir(member), s.options.Seed); err != nil {
		return err
	}
	if s.options.Setup != "" {
		shell := s.asMember(newGit(s.Dir(member), s.options.Env)).with("PWD="+s.Dir(member), "PIMUX_PROJECT_DIR="+s.root, "PIMUX_WORKTREE_MEMBER="+member)
		if _, err := shell.exec(ctx, "/bin/sh", "-c", "exec >&2; "+s.options.Setup); err != nil {
			return fmt.Errorf("worktree.setup (%s) failed: %w", s.options.Setup, err)
		}
	}
	untracked, ignored, err := s.git(member).others(ctx)
	if err != nil {
		return err
	}
	foreign, err := s.git(member).otherRepositories(ctx, r)
	if err != nil {
		return err
	}
	r.Stage, r.Given = "", map[string]string{}
	for _, name := range union(untracked, ignored, foreign) {
		r.Given[name] = stamp(s.top(member), name)
	}
	return s.save(member, r)
}
