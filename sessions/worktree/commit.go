package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Committed is the end of a task's work.
type Committed struct {
	// Commit holds the task's work and all that it built on.
	Commit  string
	Changed bool
}

// A NotReadyError says what the member has to put right before its work can be committed.
type NotReadyError struct{ Advice string }

func (e *NotReadyError) Error() string { return e.Advice }

// Commit commits what the member has done, with the user's hooks and signer. It returns a *NotReadyError
// for work that would be committed wrong or in part. After any error the files are as the member left them.
func (s *Set) Commit(ctx context.Context, member, message string) (Committed, error) {
	defer lock(s.top(member))()
	done, err := s.commit(ctx, member, message)
	if _, notReady := errors.AsType[*NotReadyError](err); err != nil && !notReady {
		err = fmt.Errorf("cannot commit the work in %s, whose files are kept: %w", s.top(member), err)
	}
	return done, err
}

// Accept returns the commit that holds all the work of a task that has ended, for the user to approve.
// It commits what the task, or somebody after it, has left in the worktree.
func (s *Set) Accept(ctx context.Context, w Work, message string) (string, error) {
	pending, err := s.uncommitted(ctx, w.Member, []Work{w})
	if err != nil {
		return "", err
	}
	if len(pending[w.Task]) > 0 {
		if err := s.Ensure(ctx, w.Member); err != nil { // only the branch may be left
			return "", err
		}
		done, err := s.Commit(ctx, w.Member, message)
		return done.Commit, err
	}
	r, err := s.load(w.Member)
	if err != nil {
		return "", err
	}
	for _, c := range slices.Backward(r.Commits) {
		if c.Task == w.Task {
			return c.Commit, nil
		}
	}
	return w.Commit, nil
}

// checkReady finds what keeps the worktree from being committed as the member means it.
func (s *Set) checkReady(ctx context.Context, member string, r *record) error {
	g := s.git(member)
	if err := s.noteConflicts(ctx, member, r); err != nil {
		return err
	}
	if err := s.returnStash(ctx, member, r); err != nil {
		return err
	}
	if what, err := g.underWay(ctx); err != nil {
		return err
	} else if what == "rebase" {
		return &NotReadyError{"a rebase is under way in the worktree: resolve its conflicts and continue it, or abort it"}
	}
	if err := s.onBranch(ctx, member); err != nil {
		return err
	}
	marked, err := s.newlyMarked(ctx, member, r)
	if err != nil {
		return err
	}
	if marked = union(marked, s.marked(ctx, member, r.Conflicts)); len(marked) > 0 {
		return conflictError(s.relative(marked))
	}
	foreign, err := g.otherRepositories(ctx, r)
	if len(foreign) > 0 {
		return &NotReadyError{"no commit can hold the files in " + some(s.relative(foreign)) + ", which belong to another git repository. " +
			"To make a folder part of the work, delete its .git, and `git rm --cached` the folder if you have added it. " +
			"Otherwise delete or ignore it. In a submodule, commit the changes there or undo them"}
	}
	return err
}

func (s *Set) commit(ctx context.Context, member, message string) (Committed, error) {
	if !s.present(member) {
		return Committed{}, errors.New("the worktree is gone")
	}
	r, err := s.load(member)
	if err != nil {
		return Committed{}, err
	}
	if err := s.checkReady(ctx, member, r); err != nil {
		return Committed{}, err
	}
	if slices.Contains(r.Conflicts, filepath.Join(s.prefix, unmarkedFile)) {
		if err := os.RemoveAll(filepath.Join(s.Dir(member), unmarkedFile)); err != nil {
			return Committed{}, err
		}
	}
	g := s.git(member)
	hooked := s.asMember(g.author(ctx))
	if hooked.hooks, err = s.hooks(ctx, member); err != nil {
		return Committed{}, err
	}
	commit, err := hooked.commitAll(ctx, r, message)
	if err != nil {
		return Committed{}, err
	}
	if len(r.Start) == 0 {
		r.Start = []string{s.base}
	}
	for _, start := range r.Start[1:] {
		if !g.contains(ctx, commit, start) {
			return Committed{}, fmt.Errorf("%s aborted the merge of %.12s, which its task builds on", member, start)
		}
	}
	r.Conflicts = nil
	if commit, err = s.rejoin(ctx, member, r, commit); err != nil {
		return Committed{}, err
	}
	if err := s.recordCommit(ctx, member, r, commit); err != nil {
		return Committed{}, err
	}
	return Committed{commit, !g.same(ctx, r.Start[0], commit)}, s.save(member, r)
}

// rejoin makes the branch contain what it did before the member amended, rebased or reset it, and returns
// its tip. The member's own earlier commits stay as history only, so that what it has dropped stays dropped.
// The work of others is merged again.
func (s *Set) rejoin(ctx context.Context, member string, r *record, tip string) (_ string, err error) {
	g := s.git(member)
	if last := cmp.Or(r.Last, s.base); !g.contains(ctx, tip, last) {
		if tip, err = g.author(ctx).commitTree(ctx, tip+"^{tree}", "Replace the earlier work of "+member, tip, last); err != nil {
			return "", err
		}
		if err := g.do(ctx, "reset", "-q", "--soft", tip); err != nil {
			return "", err
		}
	}
	if !slices.ContainsFunc(r.Needs, func(need string) bool { return !g.contains(ctx, tip, need) }) {
		return tip, nil
	}
	heads, _, err := s.takeIn(ctx, member, r.Needs, r)
	if err = errors.Join(err, s.noteConflicts(ctx, member, r)); err != nil {
		return "", err
	}
	if len(r.Conflicts) > 0 {
		return "", conflictError(s.relative(r.Conflicts))
	}
	return heads[0], nil
}

// commitAll commits the worktree, unless that would record nothing, and returns HEAD.
func (g git) commitAll(ctx context.Context, r *record, message string) (string, error) {
	plain := g
	plain.hooks = ""
	heads, err := plain.heads(ctx)
	if err != nil {
		return "", err
	}
	tree, err := plain.stage(ctx, r)
	if err != nil || len(heads) == 1 && plain.same(ctx, heads[0], tree) {
		return heads[0], err
	}
	g.stdin = strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), "")
	err = g.do(ctx, "commit", "-q", "--cleanup=whitespace", "--allow-empty-message", "--file=-")
	ctx = context.WithoutCancel(ctx)
	head := plain.commit(ctx, "HEAD")
	if err == nil && len(heads) == 1 && plain.same(ctx, heads[0], head) {
		err = errors.New("a git hook took the changes out of the commit")
	}
	if err != nil {
		// A hook may have stashed, reset or rewritten the files.
		return "", errors.Join(err, plain.do(ctx, "read-tree", "--reset", "-u", tree))
	}
	return head, nil
}

// onBranch puts a member that has gone on from its branch under another name back on it.
func (s *Set) onBranch(ctx context.Context, member string) error {
	g, ref := s.git(member), s.ref(member)
	if current, _ := g.run(ctx, "symbolic-ref", "-q", "HEAD"); current == ref {
		return nil
	}
	if g.commit(ctx, ref) != "" && !g.contains(ctx, "HEAD", ref) {
		return &NotReadyError{fmt.Sprintf("the worktree %s has left the branch %s: switch back to it, and bring the work along", s.top(member), s.Branch(member))}
	}
	if err := g.do(ctx, "update-ref", ref, "HEAD"); err != nil {
		return err
	}
	return g.do(ctx, "symbolic-ref", "HEAD", ref)
}

// hooks finds the user's hooks for a member's commit. A folder of the checkout that git does not track,
// as husky's, is missing from a worktree, and git would run none.
func (s *Set) hooks(ctx context.Context, member string) (string, error) {
	dir, err := s.git(member).hooksDir(ctx)
	if err != nil || exists(dir) {
		return dir, err
	}
	return s.repo.hooksDir(ctx)
}

func (g git) hooksDir(ctx context.Context) (string, error) {
	// Unlike run, this leaves core.hooksPath as the user has it.
	dir, err := g.exec(ctx, "git", "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return strings.TrimSuffix(dir, "\n"), err
}
