package worktree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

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
func (s *Set) Forget(ctx context.Context) error {
	g := s.repo
	// The repository may be gone.
	if deletions, _ := g.run(ctx, "for-each-ref", "--format=delete %(refname)", keptPrefix+s.id); deletions != "" {
		g.stdin = deletions + "\n"
		if err := g.do(ctx, "update-ref", "--stdin"); err != nil {
			return err
		}
	}
	err := errors.Join(os.RemoveAll(s.recordPath("")), os.RemoveAll(s.binDir()))
	_ = os.Remove(filepath.Join(s.dir, projectFile))
	_ = os.Remove(filepath.Join(s.dir, prefixFile))
	_ = os.Remove(s.dir) // it stays if anything else is in it
	return err
}

// remove takes away the member's worktree and branch. If that discards work, the member starts anew
// next time.
func (s *Set) remove(ctx context.Context, member string, discard bool) error {
	defer lock(s.repo.dir)()
	r, tip := new(record), s.repo.commit(ctx, s.ref(member))
	var err error
	if discard {
		for _, ref := range []string{s.keptRef(member), s.seenRef(member)} {
			_ = s.repo.do(ctx, "update-ref", "-d", ref) // the repository may be gone
		}
	} else if r, err = s.load(member); err == nil && tip != "" {
		r.Tip = tip
		if s.repo.contains(ctx, tip, cmp.Or(r.Last, tip)) {
			err = s.keep(ctx, member, tip)
		}
	}
	if err != nil {
		return err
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
