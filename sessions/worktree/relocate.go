package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// prefixFile, in a session's folder of worktrees, holds the path that the project had in its repository
// before it was moved there. The members' commits and conversations still have that path.
const prefixFile = ".prefix"

// Relocate makes a session's worktrees work again after their project has moved to root. The caller
// vouches that it is the same project. If nothing has moved, this reads one file and runs no program.
// It can be repeated after a crash.
func Relocate(ctx context.Context, root, sessionID string) error {
	dir := filepath.Join(Home(), sessionID)
	old, err := os.ReadFile(filepath.Join(dir, projectFile))
	if errors.Is(err, fs.ErrNotExist) || string(old) == root {
		return nil
	}
	if err == nil {
		err = Open(root, sessionID, "", Options{}).relocate(ctx, string(old))
	}
	if err != nil {
		return fmt.Errorf("the worktrees in %s cannot follow the project to %s: %w", dir, root, err)
	}
	return nil
}

func (s *Set) relocate(ctx context.Context, oldRoot string) error {
	defer lock(s.repo.dir)()
	entries, err := s.repo.path(ctx, "worktrees")
	if err != nil {
		return err
	}
	members, err := s.Members(ctx)
	if err != nil {
		return err
	}
	for _, member := range members {
		if err := relink(s.top(member), entries); err != nil {
			return err
		}
	}
	if oldTop, oldPrefix := locate(oldRoot); oldTop != s.repo.dir {
		oldRepo := git{dir: strings.TrimSuffix(oldRoot, "/"+s.prefix)}
		_ = os.Rename(oldRepo.notePath(), s.repo.notePath()) // there is one only after a crash in a merge
	} else if note := filepath.Join(s.dir, prefixFile); !exists(note) {
		if err := renameio.WriteFile(note, []byte(oldPrefix), 0o600); err != nil {
			return err
		}
	}
	return renameio.WriteFile(filepath.Join(s.dir, projectFile), []byte(s.root), 0o600)
}

// relink joins the worktree at top to its entry in a repository's folder of entries; see gitrepository-layout(5).
// `git worktree repair` would also rewrite the user's own worktrees, and would stay with a copy at the old path.
func relink(top, entries string) error {
	link := filepath.Join(top, ".git")
	if !isFile(link) {
		return nil
	}
	text, err := os.ReadFile(link)
	if err != nil {
		return err
	}
	entry := filepath.Join(entries, filepath.Base(strings.TrimSpace(string(text))))
	back, _ := os.ReadFile(filepath.Join(entry, "gitdir"))
	// Either link is relative with worktree.useRelativePaths, so only the ends are compared.
	if !strings.HasSuffix(strings.TrimSpace(string(back)), strings.TrimPrefix(link, Home())) {
		return fmt.Errorf("that repository does not know the worktree %s", top)
	}
	if err := renameio.WriteFile(filepath.Join(entry, "gitdir"), []byte(link+"\n"), 0o644); err != nil {
		return err
	}
	return renameio.WriteFile(link, []byte("gitdir: "+entry+"\n"), 0o644)
}
