package worktree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A State says what a member's worktree and branch hold that exists nowhere else.
type State struct {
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
func (st State) String() string {
	var what []string
	if st.Commits == 1 {
		what = append(what, "1 unmerged commit on "+st.Branch)
	} else if st.Commits > 1 {
		what = append(what, strconv.Itoa(st.Commits)+" unmerged commits on "+st.Branch)
	}
	if len(st.Files) > 0 {
		what = append(what, "uncommitted "+some(st.Files))
	}
	if st.Error != "" {
		what = append(what, st.Error)
	}
	text := st.Member + ": " + cmp.Or(strings.Join(what, "; "), "nothing to merge")
	if st.Path != "" {
		text += " (in " + st.Path + ")"
	}
	return text
}

// Merged reports whether removing the worktree and the branch would lose nothing.
func (st State) Merged() bool { return st.Commits == 0 && len(st.Files) == 0 && st.Error == "" }

// States describes every member's worktree.
func (s *Set) States(ctx context.Context) ([]State, error) {
	members, err := s.Members(ctx)
	states := []State{}
	for _, member := range members {
		states = append(states, s.examine(ctx, member))
	}
	return states, err
}

// Clean removes the worktrees and branches that are merged, or with force all of them. It returns
// those that stay, and those whose work it discarded. No member may be at work.
func (s *Set) Clean(ctx context.Context, force bool) (kept, discarded []State) {
	members, _ := s.Members(ctx) // without a repository, examine says so for each folder
	for _, member := range members {
		unlock := lock(s.top(member))
		if st := s.examine(ctx, member); !st.Merged() && !force {
			kept = append(kept, st)
		} else if err := s.remove(ctx, member, !st.Merged()); err != nil {
			st.Error = err.Error()
			kept = append(kept, st)
		} else if !st.Merged() {
			discarded = append(discarded, st)
		}
		unlock()
	}
	if force {
		_ = os.Remove(s.recordPath(shownFile)) // later work under the same names has not been seen
	}
	return kept, discarded
}

// Shown notes that the user is shown these states, and reports whether they were the last time too.
// It is on disk because the server may exit between the question and the answer.
func (s *Set) Shown(states []State) (before bool, err error) {
	list, err := json.Marshal(states)
	if err != nil {
		return false, err
	}
	if last, _ := os.ReadFile(s.recordPath(shownFile)); bytes.Equal(last, list) {
		return true, nil
	}
	return false, errors.Join(os.MkdirAll(s.recordPath(""), 0o700), os.WriteFile(s.recordPath(shownFile), list, 0o600))
}

const shownFile = ".shown"

// Forget removes the records of a session that is deleted. Call it only after Clean has kept nothing.
func (s *Set) Forget() error {
	err := os.RemoveAll(s.recordPath(""))
	_ = os.Remove(filepath.Join(s.dir, projectFile))
	_ = os.Remove(s.dir) // it stays if anything else is in it
	return err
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
	return slices.DeleteFunc(union(dirty, ignored, hidden), func(name string) bool { return r.untouched(g.dir, name) }), err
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
		_ = s.repo.do(ctx, "worktree", "unlock", s.top(member)) // most are not locked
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
