package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pimux/sessions/host"
	"pimux/sessions/view"
)

// A git runs the git program in one folder.
type git struct {
	host  host.Host
	dir   string
	env   []string
	stdin string
	// hooks is the folder of the hooks to run. Without it there are none.
	hooks string
	// most, if not zero, bounds the output.
	most int
	// keepsOpen is a file that stays open for as long as git runs.
	keepsOpen *os.File
}

// steady overrides the settings that hide changes from git, or make it act on its own.
var steady = []string{
	"core.fsmonitor=false", "core.ignoreStat=false", "core.quotePath=false", "core.splitIndex=false",
	"gc.auto=0", "maintenance.auto=false", "rerere.enabled=false", "submodule.recurse=false",
	"diff.relative=false", "diff.suppressBlankEmpty=false", "i18n.commitEncoding=UTF-8",
}

// events are those of githooks(5) that pimux's commands can set off.
var events = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge", "post-checkout",
	"post-index-change", "reference-transaction",
}

// misleading are the variables that point git at another repository, or change how it reads paths.
var misleading = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_DIFF_OPTS",
	"GIT_OBJECT_DIRECTORY", "GIT_CONFIG", "GIT_ATTR_SOURCE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Environ returns a copy of env in which git finds the repository of the folder that it runs in.
func Environ(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(misleading, name) || name == "GIT_EXEC_PATH" && strings.Contains(value, "/"+binName+"/") // another session's
	})
}

func newGit(dir string, env []string) git {
	if env == nil {
		env = os.Environ()
	}
	return git{host: host.Local, dir: dir, env: Environ(env)}.with("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

// reading gives git the items on its standard input, each ended by NUL.
func (g git) reading(items []string) git {
	g.stdin = strings.Join(append(slices.Clone(items), ""), "\x00")
	return g
}

// author returns a git that can commit even when the user has told git no name.
func (g git) author(ctx context.Context) git {
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		if !g.ok(ctx, "var", role+"_IDENT") {
			g = g.with(role+"_NAME=pimux", role+"_EMAIL=pimux@localhost")
		}
	}
	return g
}

// run returns git's output without its last newline, also when git fails.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	out, err := g.output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (g git) output(ctx context.Context, args ...string) (string, error) {
	var flags []string
	for _, setting := range steady {
		flags = append(flags, "-c", setting)
	}
	flags = append(flags, "-c", "core.hooksPath="+cmp.Or(g.hooks, os.DevNull))
	if g.hooks == "" {
		// Else git takes a folder that only looks like a repository for one, and obeys its config.
		flags = append(flags, "-c", "safe.bareRepository=explicit")
		// Hooks that the config defines run whatever core.hooksPath says.
		for _, event := range events {
			flags = append(flags, "-c", "hook."+event+".enabled=false")
		}
	}
	out, err := g.exec(ctx, "git", append(flags, args...)...)
	if err != nil {
		err = fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, err
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

func (g git) ok(ctx context.Context, args ...string) bool { return g.do(ctx, args...) == nil }

// list runs a command whose output is items ended by NUL.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// commit returns the commit that name stands for, or "".
func (g git) commit(ctx context.Context, name string) string {
	out, _ := g.run(ctx, "rev-parse", "-q", "--verify", "--end-of-options", name+"^{commit}")
	return out
}

// path returns where git keeps one of its own files.
func (g git) path(ctx context.Context, name string) (string, error) {
	return g.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", name)
}

func (g git) contains(ctx context.Context, tip, commit string) bool {
	return g.ok(ctx, "merge-base", "--is-ancestor", commit, tip)
}

// some lists the first few names, for a message.
var some = view.Some

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// has searches a list that union has sorted.
func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func literal(names []string) []string {
	var pathspec []string
	for _, name := range names {
		pathspec = append(pathspec, ":(literal)"+name)
	}
	return pathspec
}

// CurrentBranch returns the branch that a folder is on. Outside a repository there is none.
func CurrentBranch(ctx context.Context, dir string) string {
	branch, _ := newGit(dir, nil).run(ctx, "branch", "--show-current")
	return branch
}
