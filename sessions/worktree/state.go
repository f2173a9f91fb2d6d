package worktree

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pimux/sessions/view"
)

// A State says what a member's worktree and branch hold that exists nowhere else.
type State = view.Worktree

// States describes every member's worktree.
func (s *Set) States(ctx context.Context) ([]State, error) {
	members, err := s.Members(ctx)
	states := []State{}
	for _, member := range members {
		states = append(states, s.examine(ctx, member))
	}
	return states, err
}

func (s *Set) examine(ctx context.Context, member string) State {
	st := State{Member: member, Branch: s.Branch(member)}
	tips := []string{s.repo.commit(ctx, s.ref(member))}
	r, err := s.load(member)
	if exists(s.top(member)) {
		st.Path = s.top(member)
	}
	switch {
	case err != nil || st.Path == "" || r.Stage == checkingOut:
	case !s.present(member):
		err = errors.New("the folder is no longer a git worktree")
	default:
		tips = append(tips, s.git(member).commit(ctx, "HEAD"))
		st.Files, err = s.git(member).unsaved(ctx, r)
	}
	for _, tip := range tips {
		count, countErr := s.unmergedCommits(ctx, tip)
		st.Commits, err = max(st.Commits, count), errors.Join(err, countErr)
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		st.Error = err.Error()
	}
	return st
}

func (s *Set) unmergedCommits(ctx context.Context, tip string) (int, error) {
	if tip == "" {
		return 0, nil
	}
	base := cmp.Or(s.base, "HEAD")
	out, err := s.repo.run(ctx, "rev-list", "--count", tip, "--not", base, "--exclude="+branchPrefix+"*", "--branches", "--")
	if err != nil || out == "0" {
		return 0, err
	}
	// After a squash or a cherry-pick, merging the commits would change nothing.
	branch, _ := s.repo.run(ctx, "branch", "--show-current")
	if branch != "" && !strings.HasPrefix(branch, branchPrefix) && !s.repo.same(ctx, base, tip) && s.absorbed(ctx, tip) {
		return 0, nil
	}
	return strconv.Atoi(out)
}

// absorbed reports whether the user's branch has all the changes of a commit.
func (s *Set) absorbed(ctx context.Context, commit string) bool {
	head := s.repo.commit(ctx, "HEAD")
	merged, err := s.mergedWork(ctx, head, nil)
	if err != nil {
		return false
	}
	onto, err := s.onto(ctx, head, merged)
	return err == nil && s.repo.addsNothing(ctx, onto, commit)
}

// unsaved lists the files that removing the worktree would lose.
func (g git) unsaved(ctx context.Context, r *record) ([]string, error) {
	dirty, err := g.dirty(ctx)
	if err != nil {
		return nil, err
	}
	_, ignored, err := g.others(ctx)
	if err != nil {
		return nil, err
	}
	hidden, err := g.differing(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	submodules, err := g.submodules(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range submodules {
		if g.filled(name) {
			hidden = append(hidden, name+"/")
		}
	}
	modules, err := g.path(ctx, "modules")
	if err == nil && exists(modules) {
		err = errors.New("its submodules may have commits of their own")
	}
	if err == nil && g.hasStash(ctx) {
		err = errors.New("it has a stash of its own, which `git stash list` shows in the member's shell")
	}
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return cache(filepath.Join(g.dir, name)) })
	return slices.DeleteFunc(union(dirty, ignored, hidden), func(name string) bool { return r.untouched(g.dir, name) }), err
}

// differing lists the files that are there and not as in a tree. It reads them all, since the index
// can be told to overlook some.
func (g git) differing(ctx context.Context, tree string) ([]string, error) {
	scratch, _, remove, err := g.scratch()
	if err != nil {
		return nil, err
	}
	defer remove()
	if err := scratch.do(ctx, "read-tree", tree); err != nil {
		return nil, err
	}
	if err := scratch.do(ctx, "update-index", "-q", "--refresh"); err != nil {
		return nil, err
	}
	return scratch.list(ctx, "diff-files", "--name-only", "-z", "--diff-filter=d", "--ignore-submodules")
}

// cache reports whether an ignored path is one that tools make again. See https://bford.info/cachedir.
func cache(name string) bool {
	return slices.Contains([]string{"node_modules", "__pycache__", ".DS_Store"}, path.Base(name)) ||
		isFile(filepath.Join(name, "CACHEDIR.TAG"))
}
