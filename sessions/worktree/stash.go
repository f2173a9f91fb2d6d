package worktree

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// Git has one stash for all the worktrees of a repository, and no setting that changes this. So a member's
// `git` is a script, which gives each worktree a stash of its own and passes on everything else.
//
//go:embed git.sh
var gitScript string

// binDir holds the script, and commandsDir links to git's own commands, with the script among them. Git puts
// that folder first on the PATH of its aliases, hooks and subcommands.
func (s *Set) binDir() string      { return filepath.Join(s.dir, binName) }
func (s *Set) commandsDir() string { return filepath.Join(s.binDir(), "commands") }

const (
	binName = ".bin"
	// stashDir, in a worktree's git folder, is the repository that has its stash.
	stashDir = "pimux-stash"
)

// Environ is the environment for what runs in a member's worktree.
func (s *Set) Environ(env []string) []string {
	env = Environ(env)
	path := s.binDir() + string(filepath.ListSeparator) + searchPath(env)
	env = slices.DeleteFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "PATH=") || strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	return append(env, "PATH="+path, "GIT_EXEC_PATH="+s.commandsDir())
}

// asMember returns a git whose hooks, or a shell whose commands, find the member's git.
func (s *Set) asMember(g git) git {
	g.env = s.Environ(g.env)
	return g
}

func searchPath(env []string) string {
	for _, entry := range slices.Backward(env) {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			return path
		}
	}
	return os.Getenv("PATH")
}

// findGit passes over the scripts of sessions, since pimux may have been called from a member's shell.
func findGit(env []string) (string, error) {
	for _, dir := range slices.Concat(filepath.SplitList(searchPath(env)), filepath.SplitList(os.Getenv("PATH"))) {
		name := filepath.Join(dir, "git")
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && filepath.IsAbs(dir) && !strings.HasPrefix(dir, Home()+"/") {
			return name, nil
		}
	}
	return "", errors.New("there is no git on the PATH")
}

// installGit writes the script and the links, unless they are up to date.
func (s *Set) installGit(ctx context.Context) error {
	defer lock(s.binDir())()
	program, err := findGit(s.repo.env)
	if err != nil {
		return err
	}
	commands, err := s.repo.exec(ctx, program, "--exec-path")
	if err != nil {
		return err
	}
	commands = strings.TrimSuffix(commands, "\n")
	entries, err := os.ReadDir(commands)
	if err != nil {
		return err
	}
	repository, err := s.repo.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\n# For the %d commands in %q.\ngit=%s repository=%s worktrees=%s kept=%s folder=%s\n%s", len(entries), commands,
		quote(program), quote(repository), quote(s.dir), quote(keptPrefix+s.id+"/stashes"), stashDir, gitScript)
	name := filepath.Join(s.binDir(), "git")
	if installed, _ := os.ReadFile(name); string(installed) == script {
		return nil
	}
	if err := os.MkdirAll(s.commandsDir(), 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		// Called by its own name, the command would not pass through the script.
		if entry.Name() != "git" && entry.Name() != "git-stash" {
			err = errors.Join(err, link(filepath.Join(commands, entry.Name()), filepath.Join(s.commandsDir(), entry.Name())))
		}
	}
	if err := errors.Join(err, link(name, filepath.Join(s.commandsDir(), "git"))); err != nil {
		return err
	}
	return renameio.WriteFile(name, []byte(script), 0o700)
}

// link makes a symbolic link. One that is there is replaced in one step, since other members may be using it.
func link(target, name string) error {
	err := os.Symlink(target, name)
	if errors.Is(err, fs.ErrExist) {
		return renameio.Symlink(target, name)
	}
	return err
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (g git) hasStash(ctx context.Context) bool {
	dir, err := g.path(ctx, stashDir)
	return err == nil && exists(dir) && g.ok(ctx, "--git-dir="+dir, "rev-parse", "-q", "--verify", "refs/stash")
}
