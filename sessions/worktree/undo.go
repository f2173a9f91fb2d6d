package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A transition is a change of a checkout's files from one commit to another commit or tree.
type transition struct {
	From, To string
	// Added and Replaced are the paths that change. Replaced includes those that go.
	Added, Replaced []string
	// Stamps are the paths' before the change.
	Stamps map[string]string
}

func (g git) transition(ctx context.Context, from, to string) (transition, error) {
	t := transition{From: from, To: to, Stamps: map[string]string{}}
	changes, err := g.list(ctx, "diff-tree", "-r", "--name-status", "-z", "--ignore-submodules", from, to)
	if err != nil {
		return t, err
	}
	for pair := range slices.Chunk(changes, 2) {
		status, name := pair[0], pair[1]
		t.Stamps[name] = stamp(g.dir, name)
		if status == "A" {
			t.Added = append(t.Added, name)
		} else {
			t.Replaced = append(t.Replaced, name)
		}
	}
	return t, nil
}

// touched returns those of the names that have changed in dir since the transition began.
func (t transition) touched(dir string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return stamp(dir, name) == t.Stamps[name] })
}

// inTheWay lists the untracked and ignored files whose place the added paths need. Git's own
// --no-overwrite-ignore holds only for a fast-forward.
func (g git) inTheWay(ctx context.Context, added []string) ([]string, error) {
	var taken []string
	for _, name := range added {
		for at := name; at != "."; at = path.Dir(at) {
			if info, err := os.Lstat(filepath.Join(g.dir, at)); err == nil {
				if at == name || !info.IsDir() {
					taken = append(taken, at)
				}
				break
			}
		}
	}
	if len(taken) == 0 {
		return nil, nil
	}
	return g.list(ctx, slices.Concat([]string{"ls-files", "-z", "--others", "--"}, literal(union(taken)))...)
}

// wholly runs a change of the checkout from one commit towards another, and if that fails puts the
// files back. Git leaves them half written when a filter fails or the disk fills, and could not
// write the old ones then either, so they come from copies. If this process dies, the next call puts them back.
func (g git) wholly(ctx context.Context, from, to string, change func(git) error) error {
	n, err := g.takeNote(ctx)
	if err != nil {
		return err
	}
	defer n.drop()
	t, err := g.transition(ctx, from, to)
	if err != nil {
		return err
	}
	if others, err := g.inTheWay(ctx, t.Added); err != nil {
		return err
	} else if len(others) > 0 {
		return fmt.Errorf("the merge would overwrite %s, which git does not track: move that away first", some(others))
	}
	checkout, copies, closeBoth, err := openRoots(g.dir, n.copies())
	if err != nil {
		return err
	}
	defer closeBoth()
	for _, name := range t.Replaced {
		if err := copyAll(checkout, copies, name); err != nil && !errors.Is(err, fs.ErrNotExist) { // a sparse checkout lacks some
			return err
		}
	}
	if err := n.write(t); err != nil {
		return err
	}
	writer := g
	writer.keepsOpen = n.File
	if err = change(writer); err == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if f, failed := errors.AsType[*failure](err); failed && f.killed() {
		g.unlock(ctx, n)
	}
	g.rewindIndex(ctx, t)
	replaced := t.touched(g.dir, t.Replaced)
	if kept := g.removeWritten(ctx, checkout, t.To, slices.Concat(t.touched(g.dir, t.Added), replaced)); len(kept) > 0 {
		err = fmt.Errorf("%w\n%s changed meanwhile, and pimux has left that as it is", err, some(kept))
	}
	for _, name := range replaced {
		if failed := copyAll(copies, checkout, name); failed != nil && !errors.Is(failed, fs.ErrNotExist) {
			err = fmt.Errorf("%w\n%s could not be put back, so `git restore` it: %w", err, name, failed)
		}
	}
	return err
}

// rewindIndex takes the transition out of the index, which git writes before it moves the branch.
// It changes nothing if git did not get that far.
func (g git) rewindIndex(ctx context.Context, t transition) {
	_ = g.do(ctx, "read-tree", "-m", "-i", t.To, t.From)
}

// removeWritten removes the files that are exactly as a tree has them, with the folders that this empties,
// and returns the others. Part of a file may be what git got to write or what the user has left of it.
func (g git) removeWritten(ctx context.Context, checkout *os.Root, tree string, names []string) (kept []string) {
	for _, name := range names {
		if info, err := checkout.Lstat(name); err != nil || info.IsDir() {
			continue
		}
		if !g.holds(ctx, tree, name) {
			kept = append(kept, name)
			continue
		}
		for name != "." && checkout.Remove(name) == nil {
			name = path.Dir(name)
		}
	}
	return kept
}
