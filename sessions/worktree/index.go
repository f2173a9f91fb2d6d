package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// scratch returns a git with an empty index of its own, at the path index.
func (g git) scratch() (scratch git, index string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "pimux-index")
	index = filepath.Join(dir, "index")
	return g.with("GIT_INDEX_FILE=" + index), index, func() { _ = os.RemoveAll(dir) }, err
}

// aside returns a git with a copy of the index, which spares it the reading of unchanged files.
func (g git) aside(ctx context.Context) (scratch git, remove func(), err error) {
	own, err := g.path(ctx, "index")
	if err != nil {
		return g, nil, err
	}
	scratch, index, remove, err := g.scratch()
	if err != nil {
		return g, nil, err
	}
	if _, err := g.exec(ctx, "cp", "-p", own, index); err != nil {
		remove()
		return g, nil, err
	}
	return scratch, remove, nil
}

// overlooked lists the files that git assumes unchanged because core.ignoreStat has it mark all that it
// stages. Without that setting, a mark is somebody's wish to keep a change out of commits.
func (g git) overlooked(ctx context.Context) (names []string, err error) {
	// Unlike run, this leaves the setting as the user has it.
	if on, _ := g.exec(ctx, "git", "config", "--type=bool", "core.ignoreStat"); on != "true\n" {
		return nil, nil
	}
	entries, err := g.list(ctx, "ls-files", "-z", "-v")
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry, "h "); ok {
			names = append(names, name)
		}
	}
	return names, err
}

// heed makes git look at overlooked files again.
func (g git) heed(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return g.reading(names).do(ctx, "update-index", "--no-assume-unchanged", "-z", "--stdin")
}
