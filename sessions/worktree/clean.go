package worktree

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Kept is a member's work that exists nowhere else.
type Kept struct {
	Member string `json:"member"`
	// Path is empty if only the branch is left.
	Path   string `json:"path,omitempty"`
	Branch string `json:"branch"`
	// Commits counts those that none of the user's branches has.
	Commits int `json:"unmerged_commits"`
	// Files lists the uncommitted, untracked and ignored ones.
	Files []string `json:"files,omitempty"`
	// Error says why the worktree could not be examined or removed.
	Error string `json:"error,omitempty"`
}

// String describes the work on one line.
func (k Kept) String() string {
	var what []string
	if k.Commits == 1 {
		what = append(what, "1 unmerged commit on "+k.Branch)
	} else if k.Commits > 1 {
		what = append(what, strconv.Itoa(k.Commits)+" unmerged commits on "+k.Branch)
	}
	if len(k.Files) > 0 {
		what = append(what, "uncommitted "+some(k.Files))
	}
	if k.Error != "" {
		what = append(what, k.Error)
	}
	text := k.Member + ": " + strings.Join(what, "; ")
	if k.Path != "" {
		text += " (in " + k.Path + ")"
	}
	return text
}

func (k Kept) empty() bool { return k.Commits == 0 && len(k.Files) == 0 && k.Error == "" }

// Unmerged lists the work that only a forced Clean removes.
func (s *Set) Unmerged(ctx context.Context) ([]Kept, error) {
	return s.each(ctx, func(member string) Kept { return s.examine(ctx, member) })
}

// Clean removes the worktrees and branches that hold nothing of their own, or with force all of
// them, and returns the others. No member may be at work.
func (s *Set) Clean(ctx context.Context, force bool) ([]Kept, error) {
	return s.each(ctx, func(member string) Kept {
		k := s.examine(ctx, member)
		if k.empty() || force {
			if err := s.remove(ctx, member, !k.empty()); err != nil {
				k.Error = err.Error()
				return k
			}
			return Kept{}
		}
		return k
	})
}

// Forget removes the records of a session that is deleted, if Clean has left nothing of it.
func (s *Set) Forget() error {
	entries, _ := os.ReadDir(s.dir)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }) {
		return nil
	}
	return os.RemoveAll(s.dir)
}

func (s *Set) each(ctx context.Context, visit func(member string) Kept) ([]Kept, error) {
	members, err := s.Members(ctx)
	if err != nil {
		return nil, err
	}
	var kept []Kept
	for _, member := range members {
		unlock := lock(s.top(member))
		if k := visit(member); !k.empty() {
			kept = append(kept, k)
		}
		unlock()
	}
	return kept, ctx.Err()
}

func (s *Set) examine(ctx context.Context, member string) Kept {
	k := Kept{Member: member, Branch: s.Branch(member)}
	tips := []string{s.repo.commit(ctx, s.ref(member))}
	r, err := s.load(member)
	if exists(s.top(member)) {
		k.Path = s.top(member)
	}
	switch {
	case err != nil || k.Path == "" || r.Stage == checkingOut:
	case !s.present(member):
		err = errors.New("the folder is no longer a git worktree")
	default:
		tips = append(tips, s.git(member).commit(ctx, "HEAD"))
		k.Files, err = s.git(member).unsaved(ctx, r)
	}
	for _, tip := range tips {
		count, countErr := s.unmergedCommits(ctx, tip)
		k.Commits, err = max(k.Commits, count), errors.Join(err, countErr)
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		k.Error = err.Error()
	}
	return k
}

func (s *Set) unmergedCommits(ctx context.Context, tip string) (int, error) {
	if tip == "" {
		return 0, nil
	}
	out, err := s.repo.run(ctx, "rev-list", "--count", tip, "--not", s.base, "--exclude="+branchPrefix+"*", "--branches")
	if err != nil || out == "0" {
		return 0, err
	}
	// After a squash or a cherry-pick, merging the commits would change nothing.
	tree, conflicts, err := s.repo.mergeTrees(ctx, "HEAD", tip)
	if branch, _ := s.repo.run(ctx, "branch", "--show-current"); err == nil && len(conflicts) == 0 &&
		branch != "" && !strings.HasPrefix(branch, branchPrefix) && s.repo.same(ctx, tree, "HEAD") && !s.repo.same(ctx, s.base, tip) {
		return 0, nil
	}
	return strconv.Atoi(out)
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
	hidden, err := g.hidden(ctx)
	if err != nil {
		return nil, err
	}
	modules, err := g.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "modules")
	if err == nil && exists(modules) {
		err = errors.New("its submodules may have commits of their own")
	}
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return cache(filepath.Join(g.dir, name)) })
	return slices.DeleteFunc(union(dirty, ignored, hidden), func(name string) bool {
		return r.Given[name] != "" && r.Given[name] == stamp(g.dir, name)
	}), err
}

// hidden lists the changed files by reading them all, since the index can be told to overlook some.
func (g git) hidden(ctx context.Context) ([]string, error) {
	scratch, _, remove, err := g.scratch()
	if err != nil {
		return nil, err
	}
	defer remove()
	if err := scratch.do(ctx, "read-tree", "HEAD"); err != nil {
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

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// remove takes away the member's worktree and branch. If that discards work, the member starts anew
// next time.
func (s *Set) remove(ctx context.Context, member string, discard bool) error {
	defer lock(s.repo.dir)()
	r, tip := new(record), s.repo.commit(ctx, s.ref(member))
	if !discard {
		var err error
		if r, err = s.load(member); err != nil {
			return err
		}
		if tip != "" {
			r.Tip = tip
		}
	}
	if err := s.save(member, r); err != nil {
		return err
	}
	if discard || r.Stage == checkingOut {
		if err := os.RemoveAll(s.top(member)); err != nil {
			return err
		}
	}
	// Git wants force for the files that seeds and set-up left. It does not know every missing folder.
	if err := s.repo.do(ctx, "worktree", "remove", "--force", s.top(member)); err != nil && exists(s.top(member)) {
		return err
	}
	if tip == "" {
		return nil
	}
	// Unlike update-ref, this refuses a branch that the user has checked out.
	return s.repo.do(ctx, "branch", "-D", s.Branch(member))
}
