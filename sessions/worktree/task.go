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

// Prepared is the state in which a task finds its worktree.
type Prepared struct {
	// Conflicts lists the files that the member has to resolve, relative to its folder.
	Conflicts []string
	// Reload is set if files changed that Pi reads when it starts.
	Reload bool
}

// Note tells the member about the conflicts. It is empty if there are none.
func (p Prepared) Note() string {
	if len(p.Conflicts) == 0 {
		return ""
	}
	return "The work that this task builds on was merged into your folder, and it conflicts in: " + strings.Join(p.Conflicts, ", ") +
		". Resolve these files first, keeping the intent of both sides and removing every conflict marker. Do not abort the merge."
}

// Prepare makes the member's worktree include the commits before the task starts or goes on.
// Uncommitted work is committed first if there is anything to merge.
func (s *Set) Prepare(ctx context.Context, member, task string, commits []string) (Prepared, error) {
	defer lock(s.top(member))()
	r, err := s.ensure(ctx, member)
	if err != nil {
		return Prepared{}, err
	}
	reload, err := s.prepare(ctx, member, task, commits, r)
	if err != nil {
		return Prepared{}, fmt.Errorf("cannot bring earlier work into %s, whose files are kept: %w", s.top(member), err)
	}
	return Prepared{s.relative(r.Conflicts), reload}, nil
}

func (s *Set) prepare(ctx context.Context, member, task string, commits []string, r *record) (reload bool, err error) {
	g := s.git(member)
	heads, err := g.heads(ctx)
	if err != nil {
		return false, err
	}
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return commit == "" })
	if len(commits) > 1 {
		if commits, err = g.independent(ctx, commits); err != nil {
			return false, err
		}
	}
	for _, commit := range commits {
		if slices.ContainsFunc(heads, func(head string) bool { return g.contains(ctx, head, commit) }) {
			continue
		}
		before, err := s.merge(ctx, member, commit, r)
		if err != nil {
			return false, err
		}
		if heads, err = g.heads(ctx); err != nil {
			return false, err
		}
		if n := len(r.Spans); n > 0 {
			r.Spans[n-1].To = before
		}
		r.Spans, r.Start = append(r.Spans, span{From: heads}), heads
		changed, err := g.list(ctx, "diff-index", "--cached", "--name-only", "-z", before)
		if err = errors.Join(err, s.save(member, r)); err != nil {
			return false, err
		}
		reload = reload || slices.ContainsFunc(changed, func(name string) bool { return piReads(s.prefix, name) })
	}
	if r.Task != task {
		r.Task, r.Start = task, heads
	}
	return reload, s.noteConflicts(ctx, member, r)
}

// merge merges one commit, leaving a conflict in the files. It returns the commit it merged into.
func (s *Set) merge(ctx context.Context, member, commit string, r *record) (before string, err error) {
	g := s.git(member).author(ctx)
	if err := errors.Join(s.noteConflicts(ctx, member, r), s.onBranch(ctx, member)); err != nil {
		return "", err
	}
	if before, err = g.commitAll(ctx, r, "Save unfinished work of "+member); err != nil {
		return "", err
	}
	// An untouched copy from a seed or from set-up gives way to the same file from the commit.
	added, _ := g.list(ctx, "diff-tree", "-r", "--name-only", "-z", "--diff-filter=A", before, commit)
	for _, name := range added {
		if r.untouched(g.dir, name) {
			_ = os.Remove(filepath.Join(g.dir, name)) // if it stays, git says so
		}
	}
	var unmerged []string
	var unfinished error // such as a signer's
	if err := g.wholly(ctx, before, commit, func() error {
		err := g.do(ctx, "merge", "-q", "--ff", "--commit", "--no-edit", "--no-log", "--no-autostash", "--no-verify-signatures",
			"--no-overwrite-ignore", "--strategy=ort", "-m", "Merge earlier work for "+member, commit)
		// Once git has recorded the merge, its files stand.
		after := context.WithoutCancel(ctx)
		if heads, _ := g.heads(after); slices.Equal(heads, []string{before}) {
			return err
		}
		if unmerged, _ = g.unmerged(after); len(unmerged) == 0 {
			unfinished = err
		}
		return nil
	}); err != nil || unfinished != nil {
		return "", errors.Join(err, unfinished)
	}
	return before, s.markUnmarked(member, r, unmerged, before, commit)
}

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
	if marked := s.marked(member, r.Conflicts); len(marked) > 0 {
		return Committed{}, &ConflictError{s.relative(marked)}
	}
	if slices.Contains(r.Conflicts, filepath.Join(s.prefix, unmarkedFile)) {
		if err := os.RemoveAll(filepath.Join(s.Dir(member), unmarkedFile)); err != nil {
			return Committed{}, err
		}
	}
	g := s.git(member)
	hooked := g.author(ctx)
	hooked.hooks = true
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
	plain.hooks = false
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

// relative turns paths from the repository's top into paths from the project's folder.
func (s *Set) relative(names []string) []string {
	var out []string
	for _, name := range names {
		rel, _ := filepath.Rel("/"+s.prefix, "/"+name)
		out = append(out, rel)
	}
	return out
}
