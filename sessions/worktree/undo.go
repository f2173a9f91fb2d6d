package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// wholly runs a change of the checkout from one commit towards another, and if that fails puts the
// files back. Git leaves them half written when a filter fails or the disk fills, and could not
// write the old ones then either, so they come from copies.
func (g git) wholly(ctx context.Context, from, to string, change func() error) error {
	changes, err := g.list(ctx, "diff-tree", "-r", "--name-status", "-z", "--ignore-submodules", from, to)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pimux-undo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	copies, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer copies.Close()
	checkout, err := os.OpenRoot(g.dir)
	if err != nil {
		return err
	}
	defer checkout.Close()

	var added, saved []string
	stamps := map[string]string{}
	for pair := range slices.Chunk(changes, 2) {
		status, name := pair[0], pair[1]
		if stamps[name] = stamp(g.dir, name); status == "A" {
			added = append(added, name)
		} else if err := copyAll(checkout, copies, name); err == nil {
			saved = append(saved, name)
		} else if !errors.Is(err, fs.ErrNotExist) { // a sparse checkout lacks some
			return err
		}
	}
	if err = change(); err == nil {
		return nil
	}
	untouched := func(name string) bool { return stamp(g.dir, name) == stamps[name] }
	added, saved = slices.DeleteFunc(added, untouched), slices.DeleteFunc(saved, untouched)
	for _, name := range slices.Concat(added, saved) {
		for name != "." && checkout.Remove(name) == nil { // and the folders that this empties
			name = path.Dir(name)
		}
	}
	for _, name := range saved {
		if failed := copyAll(copies, checkout, name); failed != nil {
			err = fmt.Errorf("%w\n%s could not be put back, so `git restore` it: %w", err, name, failed)
		}
	}
	return err
}
