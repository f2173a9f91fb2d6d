package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// otherRepositories lists the folders whose files no commit of the worktree would hold: repositories that
// were made inside it, and submodules with changes. Those that seeds and set-up left do not count.
func (g git) otherRepositories(ctx context.Context, r *record) ([]string, error) {
	untracked, err := g.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(untracked, func(name string) bool { return !strings.HasSuffix(name, "/") })
	links, err := g.submodules(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range links {
		if g.filled(name) || g.addedByAccident(ctx, name, r) || g.changedSubmodule(ctx, name) {
			found = append(found, name+"/")
		}
	}
	return slices.DeleteFunc(union(found), func(name string) bool { return r.Given[name] != "" }), nil
}

// submodules lists the index's links to commits of other repositories.
func (g git) submodules(ctx context.Context) (names []string, err error) {
	entries, err := g.list(ctx, "ls-files", "-z", "--stage")
	for _, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000 ") {
			names = append(names, name)
		}
	}
	return names, err
}

func (g git) checkedOut(submodule string) bool {
	return exists(filepath.Join(g.dir, submodule, ".git"))
}

// filled reports whether a submodule that is not checked out holds files, which git does not look at.
func (g git) filled(submodule string) bool {
	files, _ := os.ReadDir(filepath.Join(g.dir, submodule))
	return len(files) > 0 && !g.checkedOut(submodule)
}

func (g git) changedSubmodule(ctx context.Context, name string) bool {
	if !g.checkedOut(name) {
		return false
	}
	g.dir = filepath.Join(g.dir, name)
	dirty, _ := g.dirty(ctx)
	return len(dirty) > 0
}

// addedByAccident reports whether a link is the member's `git add` of a repository that is no submodule.
// It would point to a commit that exists nowhere else.
func (g git) addedByAccident(ctx context.Context, name string, r *record) bool {
	if len(r.Start) > 0 && g.ok(ctx, "rev-parse", "-q", "--verify", r.Start[0]+":"+name) && !g.checkedOut(name) {
		return false // the project has it so
	}
	return !g.ok(ctx, "config", "--file=.gitmodules", "--fixed-value", "--get-regexp", `^submodule\..*\.path$`, name)
}
