package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pimux/sessions"
)

// A Claim is a session that goes on only once the user has trusted it.
type Claim struct {
	Dir   string
	State *sessions.State
	// Refusal says why not even the user's trust lets it go on.
	Refusal error
}

// Orphaned returns the root of the project that this folder is a copy of, if that is no longer there.
// This may be a restored backup, or the original may have been renamed: only the user knows.
func (st Store) Orphaned() (root string, ok bool) {
	if st.original == nil || st.original.inPlace() || !exists(st.original.Sessions) {
		return "", false
	}
	return st.original.Root, true
}

// Claims returns the sessions that came with the checkout, and those of the Orphaned project.
func (st Store) Claims() (claims []Claim) {
	dirs := st.strays()
	if _, ok := st.Orphaned(); ok {
		dirs = append(dirs, sessionDirs(st.original.Sessions)...)
	}
	for _, dir := range dirs {
		id := filepath.Base(dir)
		if st.isOwn(dir) || exists(st.own(id)) && (id != sessions.Outside || continues(st.own(id), dir) || st.tracked(dir)) {
			continue
		}
		state, _, err := replay(dir)
		if isImported(dir) {
			state, err = sessions.New(sessions.Header{ID: id, Goal: "(imported)"}), nil
		}
		if err == nil {
			claims = append(claims, Claim{dir, state, st.refusal(dir)})
		}
	}
	return claims
}

func (st Store) refusal(dir string) error {
	orphaned, _ := st.Orphaned()
	if root, ok := worktreesProject(filepath.Base(dir)); ok && root != st.root && root != orphaned && exists(root) {
		return fmt.Errorf("its worktrees belong to the project in %s", root)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && !entry.Type().IsRegular() {
			return fmt.Errorf("%s is not a plain file, and pimux would write through it", filepath.Join(dir, entry.Name()))
		}
	}
	return err
}

// Trust makes the claims the user's own sessions, and gives this project the place of the Orphaned one.
// What git tracks is copied, so that the checkout stays clean.
func Trust(root string, claims []Claim) error {
	return change(root, func(st Store) error {
		if err := st.enter(); err != nil {
			return err
		}
		from, orphaned := st.Orphaned()
		if orphaned {
			st.project.addFormer(from)
			st.project.Former = slices.Concat(st.project.Former, st.original.Former)
			st.project.Moved = true
			if err := st.project.save(); err != nil {
				return err
			}
		}
		var err error
		for _, claim := range claims {
			if claim.Refusal == nil {
				err = errors.Join(err, st.take(claim.Dir, st.tracked(claim.Dir)))
			}
		}
		st.tidy()
		if err != nil || !orphaned {
			return err
		}
		_ = os.Remove(st.original.Sessions) // it stays if a session was refused
		st.project.Heir = true
		return st.project.save()
	})
}
