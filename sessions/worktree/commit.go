package worktree

import (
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

// Commit commits what the member has done, with the user's hooks and signer. It returns a
// *ConflictError while conflict markers remain. After any error the files are as the member left them.
func (s *Set) Commit(ctx context.Context, member, message string) (Committed, error) {
	defer lock(s.top(member))()
	done, err := s.commit(ctx, member, message)
	if _, conflict := errors.AsType[*ConflictError](err); err != nil && !conflict {
		err = fmt.Errorf("cannot commit the work in %s, whose files are kept: %w", s.top(member), err)
	}
	return done, err
}

func (s *Set) commit(ctx context.Context, member, message string) (Committed, error) {
	if !s.present(member) {
		return Committed{}, errors.New("the worktree is gone")
	}
	r, err := s.load(member)
	if err != nil {
		return Committed{}, err
	}
	if err := errors.Join(s.noteConflicts(ctx, member, r), s.onBranch(ctx, member)); err != nil {
		return Committed{}, err
	}
	if marked := s.marked(ctx, member, r.Conflicts); len(marked) > 0 {
		return Committed{}, &ConflictError{s.relative(marked)}
	}
	if slices.Contains(r.Conflicts, filepath.Join(s.prefix, unmarkedFile)) {
		if err := os.RemoveAll(filepath.Join(s.Dir(member), unmarkedFile)); err != nil {
			return Committed{}, err
		}
	}
	g := s.git(member)
	hooked := g.author(ctx)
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
	return Committed{commit, !g.same(ctx, r.Start[0], commit)}, s.save(member, r)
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
		return fmt.Errorf("it has left the branch %s: switch back to it there", s.Branch(member))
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
