package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// A note says which transition git is making in a checkout, and is there only until that has ended.
// Git inherits the lock on it, so a note that can be locked is of a git that has died.
type note struct{ *os.File }

func (g git) notePath() string {
	return filepath.Join(Home(), fmt.Sprintf(".merging-%.8x", sha256.Sum256([]byte(g.dir))))
}

// Recover takes back a merge into the project's checkout that a crash has cut short. Without one it
// runs no program. Whatever else needs the checkout does the same first.
func Recover(ctx context.Context, root string) error {
	top, _ := locate(root)
	defer lock(top)()
	return newGit(top, nil).recover(ctx)
}

func (g git) recover(ctx context.Context) error {
	if !exists(g.notePath()) {
		return nil
	}
	n, err := g.takeNote(ctx)
	if err == nil {
		n.drop()
	}
	return err
}

// takeNote returns the checkout's note, locked, after it has undone what the note told of.
func (g git) takeNote(ctx context.Context) (note, error) {
	if err := os.MkdirAll(Home(), 0o700); err != nil {
		return note{}, err
	}
	file, err := os.OpenFile(g.notePath(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return note{}, err
	}
	n := note{file}
	if err := syscall.Flock(int(n.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return n, errors.Join(fmt.Errorf("an earlier merge is still writing to %s: try again when its git has ended (%w)", g.dir, err), n.Close())
	}
	var t transition
	if gob.NewDecoder(n).Decode(&t) == nil { // git is started only once the note is whole
		if err := g.takeBack(context.WithoutCancel(ctx), n, t); err != nil {
			return n, errors.Join(fmt.Errorf("a merge in %s was cut short, and cannot be taken back: %w", g.dir, err), n.Close())
		}
	}
	return n, errors.Join(n.Truncate(0), os.RemoveAll(n.copies()))
}

// write uses gob because JSON would change a file's name that is not UTF-8.
func (n note) write(t transition) error { return errors.Join(gob.NewEncoder(n).Encode(t), n.Sync()) }

// copies is the folder for the files that the transition replaces.
func (n note) copies() string { return n.Name() + ".old" }

func (n note) drop() {
	_ = errors.Join(os.RemoveAll(n.copies()), os.Remove(n.Name()), n.Close()) // a note that stays finds nothing to undo
}

// takeBack undoes what a dead git wrote, unless it got to the end or the checkout has moved on.
// A file that somebody has changed or staged since stays as it is.
func (g git) takeBack(ctx context.Context, n note, t transition) error {
	if heads, _ := g.heads(ctx); !slices.Equal(heads, []string{t.From}) {
		return nil
	}
	g.unlock(ctx, n)
	checkout, err := os.OpenRoot(g.dir)
	if err != nil {
		return err
	}
	defer checkout.Close()
	g.rewindIndex(ctx, t)
	staged, err := g.list(ctx, "diff-index", "--cached", "--name-only", "-z", t.From, "--")
	if err != nil {
		return err
	}
	staged = union(staged)
	written := func(names []string) []string {
		return slices.DeleteFunc(t.touched(g.dir, names), func(name string) bool { return has(staged, name) })
	}
	replaced := written(t.Replaced)
	g.removeWritten(ctx, checkout, t.To, slices.Concat(written(t.Added), replaced))
	// The copies were not synced, so git writes the old files.
	missing := slices.DeleteFunc(replaced, func(name string) bool { return exists(filepath.Join(g.dir, name)) })
	return g.reading(missing).do(ctx, "checkout-index", "-q", "-u", "-z", "--stdin")
}

// unlock removes the lock files of the dead git. Those that were made long after the note are another's.
func (g git) unlock(ctx context.Context, n note) {
	const soon = 30 * time.Second
	branch, _ := g.run(ctx, "symbolic-ref", "-q", "HEAD")
	noted, err := n.Stat()
	if err != nil {
		return
	}
	for _, name := range []string{"index", "HEAD", "ORIG_HEAD", cmp.Or(branch, "HEAD")} {
		file, _ := g.path(ctx, name)
		if info, err := os.Lstat(file + ".lock"); err == nil && !info.ModTime().Before(noted.ModTime()) && info.ModTime().Sub(noted.ModTime()) < soon {
			_ = os.Remove(file + ".lock") // if it stays, git says what to do
		}
	}
}
